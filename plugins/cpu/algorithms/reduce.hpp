#pragma once

#include "algorithms/combiner.hpp"
#include "expressions/blocked_program.hpp"

namespace crosscast::cpu {

// See xc_axis_reduction. Each requires blocks that are grouped by the destination's strides, and
// returns XC_OK or XC_DOES_NOT_FIT.

xc_status reduce(const BlockedProgram& blocked, const Combiner& combiner,
                 const xc_operand& destination);

/// Throws XC_DECLINED unless the positions run forward along one axis.
xc_status find_extremes(const BlockedProgram& blocked, const xc_axis_reduction& request);

/// Throws XC_DECLINED for float64 unless the innermost axis is reduced.
xc_status sum_squared_deviations(const BlockedProgram& blocked, const xc_operand& destination);

}  // namespace crosscast::cpu
