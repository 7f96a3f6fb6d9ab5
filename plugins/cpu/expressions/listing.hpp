#pragma once

#include <string>

#include "expressions/pass.hpp"

namespace crosscast::cpu {

/// A pass for people to read: its blocks, then a line for each step.
std::string listing(const Pass& pass);

}  // namespace crosscast::cpu
