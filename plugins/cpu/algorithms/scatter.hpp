#pragma once

#include <memory>

#include "crosscast/abi_algorithms.h"
#include "expressions/blocked_program.hpp"

namespace crosscast::cpu {

/// See xc_scatter. The program's results are the places and the values. `function` is the loop of
/// XC_COMBINE_FUNCTION.
xc_status scatter(const BlockedProgram& blocked, const xc_scatter& request,
                  std::unique_ptr<PacedLoop> function);

}  // namespace crosscast::cpu
