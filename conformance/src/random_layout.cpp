#include "random_layout.hpp"

#include <algorithm>
#include <numeric>
#include <vector>

namespace crosscast::conformance {

Dims random_shape(Random& random, std::int64_t max_size) {
  const std::int64_t rank = random.pick({0, 1, 1, 1, 2, 2, 2, 2, 3, 3, 3, 4, 4, 5, 7, 12});
  std::vector<std::int64_t> extents;
  std::int64_t room = max_size;
  for (std::int64_t axis = 0; axis < rank; ++axis) {
    const std::int64_t longest = rank > 4 ? 3 : random.pick({1, 4, 9, 70, 300, max_size});
    extents.push_back(random.between(1, std::min(longest, room)));
    room /= extents.back();
  }
  if (rank > 0 && random.one_in(40)) extents.back() = 0;
  random.shuffle(extents);
  return extents;
}

SlicedLayout random_layout(Random& random, const Dims& shape) {
  SlicedLayout layout{.axes = {}, .start = random.one_in(2) ? 0 : random.between(1, 67)};
  for (const std::int64_t extent : shape) layout.axes.push_back({extent});
  if (random.one_in(6)) return layout;

  // Gaps multiply from axis to axis, so they stop once the block is mostly empty.
  const std::int64_t sparse_size = 4 * layout.block_size();
  for (auto axis = layout.axes.rbegin(); axis != layout.axes.rend(); ++axis) {
    if (layout.block_size() < sparse_size) {
      axis->step = random.pick({1, 1, 1, 1, 1, 2, 3, 5});
      axis->padding = random.pick({0, 0, 0, 1, 3});
    }
    if (random.one_in(4)) axis->step = -axis->step;
  }
  if (random.one_in(2)) {
    layout.order.resize(shape.size());
    std::iota(layout.order.begin(), layout.order.end(), 0);
    random.shuffle(layout.order);
  }
  return layout;
}

SlicedLayout random_source_layout(Random& random, const Dims& shape) {
  SlicedLayout layout = random_layout(random, shape);
  for (SlicedAxis& axis : layout.axes) {
    if (random.one_in(8)) axis.step = 0;
  }
  return layout;
}

BufferPlacement random_host_placement(Random& random) {
  return {.is_host = true,
          .misalignment = random.one_in(2) ? 0 : random.between(1, 7),
          .gap = random.pick({0, 0, 0, 0, 1, 3})};
}

}  // namespace crosscast::conformance
