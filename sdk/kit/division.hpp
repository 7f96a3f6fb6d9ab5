#pragma once

#include <bit>
#include <cstdint>

#include "crosscast/sdk/detail/arithmetic.hpp"

namespace crosscast::kit {

using sdk::detail::divide_up;

/// A GPU has no instruction that divides. For x and a divisor below 2^31, the quotient is
/// `(mul_hi(x, multiplier) + x) >> shift`.
struct Reciprocal {
  explicit constexpr Reciprocal(std::uint64_t divisor)
      : shift(static_cast<std::uint32_t>(std::bit_width(divisor - 1))),
        multiplier(static_cast<std::uint32_t>(
            (((std::uint64_t{1} << shift) - divisor) << 32) / divisor + 1)) {}

  std::uint32_t shift;
  std::uint32_t multiplier;
};

}  // namespace crosscast::kit
