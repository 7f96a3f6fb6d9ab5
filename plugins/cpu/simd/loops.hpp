// The loops of operators and built-ins, as one SIMD target builds them.
//
// A loop takes any count, and touches nothing past it. Its arguments are aligned for their dtypes,
// may equal one another, and do not overlap the result. It requires the default floating-point
// environment. No value's result depends on its position or its neighbours.
#pragma once

#include <cstdint>
#include <string_view>

#include "crosscast/abi_expressions.h"

namespace crosscast::cpu {

/// The loop that gives result number `result` of an operation, with `element` as its T. Null if the
/// table has no such operation that works lane by lane.
xc_host_loop find_loop(std::int64_t target, std::string_view operation, xc_dtype element,
                       int result);

/// The same for the transcendental functions that SLEEF has on this target, and else null.
xc_host_loop find_math_loop(std::int64_t target, std::string_view operation, xc_dtype element);

}  // namespace crosscast::cpu
