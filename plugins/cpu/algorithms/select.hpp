#pragma once

#include "crosscast/abi_algorithms.h"
#include "expressions/blocked_program.hpp"

namespace crosscast::cpu {

/// See xc_selection.
xc_status select(const xc_selection& request, const Resources& resources,
                 const Program::FindFunction& find_function);

}  // namespace crosscast::cpu
