// The reference and the value sets for whole elements, which may be complex.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "bits.hpp"
#include "crosscast/conformance/depth.hpp"
#include "crosscast/mode.hpp"
#include "crosscast/rounding.hpp"

namespace crosscast::conformance {

/// Absent if the mode refuses the element.
std::optional<Bits> reference_element(DType from, DType to, Bits element, Mode mode,
                                      const Rounding& rounding = {}, std::int64_t index = 0);

/// As `is_acceptable`, for each part.
bool is_acceptable_element(DType from, DType to, Bits expected, Bits actual);

/// As `boundary_values` and `source_values`. A complex source has each of them as a real part with
/// no imaginary one, and some beside other parts.
std::vector<Bits> boundary_elements(DType from, DType to);
std::vector<Bits> source_elements(DType from, DType to, Depth depth, std::uint64_t seed);

}  // namespace crosscast::conformance
