// The source values that put a conversion to the test, as distinct bit patterns in ascending order.
#pragma once

#include <cstdint>
#include <vector>

#include "crosscast/conformance/depth.hpp"
#include "crosscast/dtype.hpp"

namespace crosscast::conformance {

/// A few dozen values, on both sides of each point where the rules change: zero and one, the limits
/// of both dtypes, the thresholds of overflow, underflow and lost digits, infinities and NaNs.
std::vector<std::uint64_t> boundary_values(DType from, DType to);

/// Every bit pattern of a source of one or two bytes. For a wider one: the boundary values, the
/// powers of two, the destination's ties with the values that lie just off them, NaN payloads and
/// random values.
std::vector<std::uint64_t> source_values(DType from, DType to, Depth depth = Depth::standard,
                                         std::uint64_t seed = 0);

}  // namespace crosscast::conformance
