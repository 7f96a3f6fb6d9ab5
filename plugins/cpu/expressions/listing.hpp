#pragma once

#include <string>

#include "expressions/blocked_program.hpp"

namespace crosscast::cpu {

/// A pass for people to read: its blocks, then a line for each step.
std::string listing(const BlockedProgram& blocked);

}  // namespace crosscast::cpu
