// The rules of docs/numerics.md, stated apart from the library's own so that the two can disagree.
//
// An element is its bits, in the low end of a uint64_t. Every dtype must be a real built-in one.
#pragma once

#include <cstdint>
#include <optional>

#include "crosscast/dtype.hpp"
#include "crosscast/mode.hpp"
#include "crosscast/rounding.hpp"

namespace crosscast::conformance {

/// What becomes of one value in each mode. An absent result means that the mode refuses the value.
struct Conversion {
  std::optional<std::uint64_t> exact;
  std::optional<std::uint64_t> checked;
  std::uint64_t saturate;
  std::uint64_t unchecked;

  std::optional<std::uint64_t> in(Mode mode) const;
};

/// Uses integer arithmetic only, so the floating-point environment cannot affect it.
Conversion reference_conversion(DType from, DType to, std::uint64_t bits);

/// With a chosen rounding, for the element at a row-major index. Its floating-point operations are
/// all exact.
Conversion reference_rounded(DType from, DType to, std::uint64_t bits, const Rounding& rounding,
                             std::int64_t index = 0);

/// XC_MODE_ROUND_TO_ODD, for a destination that is a float.
std::uint64_t reference_round_to_odd(DType from, DType to, std::uint64_t bits);

/// Whether a conversion may give `actual` where the reference gives `expected`: they are the same
/// bits, or both are NaN and the dtypes differ.
bool is_acceptable(DType from, DType to, std::uint64_t expected, std::uint64_t actual);

}  // namespace crosscast::conformance
