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

/// The same for the float32 functions that are made of the elementary ones, and else null.
xc_host_loop find_composed_loop(std::int64_t target, std::string_view operation);

/// For the integer operations that are quicker when their second argument is one value for all
/// positions, a loop that takes just that value. Whether there is one does not depend on the
/// target.
xc_host_loop find_uniform_loop(std::int64_t target, std::string_view operation, xc_dtype element);

/// For dividing integers of up to 32 bits, which vectors can do as floats, and else null.
xc_host_loop find_division_loop(std::int64_t target, std::string_view operation, xc_dtype element);

}  // namespace crosscast::cpu
