#pragma once

#include <cstddef>

#include "algorithms/combiner.hpp"
#include "expressions/blocked_program.hpp"

namespace crosscast::cpu {

/// Combines the values of a pass's last node. Returns XC_OK or XC_DOES_NOT_FIT.
xc_status reduce(const BlockedProgram& blocked, const Combiner& combiner, std::byte* result);

}  // namespace crosscast::cpu
