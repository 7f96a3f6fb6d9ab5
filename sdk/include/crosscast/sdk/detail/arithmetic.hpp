#pragma once

#include <cstdint>

namespace crosscast::sdk::detail {

/// How many pieces of `size` it takes to hold `count`, which is not negative.
constexpr std::int64_t divide_up(std::int64_t count, std::int64_t size) {
  return count == 0 ? 0 : (count - 1) / size + 1;
}

}  // namespace crosscast::sdk::detail
