#pragma once

#include <cstdint>

#include "crosscast/view/detail/failure.hpp"
#include "crosscast/view/detail/integers.hpp"

namespace crosscast::detail::typed {

/// The indices that a slice picks from one axis.
struct Selection {
  std::int64_t first = 0;  ///< Zero if it picks none.
  std::int64_t count = 0;
};

/// Python's start:stop:step. Negative bounds count from the end, and bounds past it are clipped.
CROSSCAST_HOST_DEVICE constexpr Selection select(std::int64_t extent, std::int64_t start,
                                                 std::int64_t stop, std::int64_t step) {
  if (step == 0) fail("cannot slice with a step of zero");
  const std::int64_t direction = step > 0 ? 1 : -1;
  const std::int64_t lowest = step > 0 ? 0 : -1;
  const auto clip = [=](std::int64_t bound) {
    return bound < 0 ? greater(bound + extent, lowest) : lesser(bound, extent + lowest);
  };
  const std::int64_t distance = clip(stop) - clip(start);
  if (distance * direction <= 0) return {};
  return {clip(start), (distance - direction) / step + 1};
}

}  // namespace crosscast::detail::typed
