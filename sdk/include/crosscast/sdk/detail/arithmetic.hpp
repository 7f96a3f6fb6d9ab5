#pragma once

#include <cstdint>
#include <span>

namespace crosscast::sdk::detail {

/// How many pieces of `size` it takes to hold `count`, which is not negative.
constexpr std::int64_t divide_up(std::int64_t count, std::int64_t size) {
  return count == 0 ? 0 : (count - 1) / size + 1;
}

/// Requires a result that fits.
constexpr std::int64_t product(std::span<const std::int64_t> factors) {
  std::int64_t result = 1;
  for (const std::int64_t factor : factors) result *= factor;
  return result;
}

}  // namespace crosscast::sdk::detail
