#include "work/tiling.hpp"

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <numeric>

namespace crosscast::formats {
namespace {

/// Lengthens a tile's column-major runs as far as `max_elements` in all allows.
Dims grow_leading_axes(Dims extents, const Dims& shape, std::int64_t max_elements) {
  for (std::size_t axis = 0; axis < shape.size(); ++axis) {
    const std::int64_t others = element_count(extents) / extents[axis];
    extents[axis] = std::min(shape[axis], max_elements / others);
    if (extents[axis] < shape[axis]) break;
  }
  return extents;
}

Dims tile_extents(const Dims& shape, std::int64_t max_elements) {
  Dims extents = shape;
  std::ranges::fill(extents, 1);
  // The two orders share the budget evenly, and either takes what the other cannot use.
  const auto side = static_cast<std::int64_t>(std::sqrt(static_cast<double>(max_elements)));
  extents = grow_leading_axes(extents, shape, side);
  extents = reversed(grow_leading_axes(reversed(extents), reversed(shape), max_elements));
  return grow_leading_axes(extents, shape, max_elements);
}

}  // namespace

Dims reversed(Dims dims) {
  std::ranges::reverse(dims);
  return dims;
}

IterationSpace in_both_orders(const Dims& shape) {
  IterationSpace space(shape, 2);
  space.pack(row_major, 1);
  std::int64_t stride = 1;
  for (int axis = 0; axis < space.rank(); stride *= shape[axis++]) {
    space.stride(column_major, axis) = stride;
  }
  return space;
}

sdk::detail::Tiling tiles_of(const IterationSpace& space, std::int64_t max_elements) {
  sdk::detail::AxisValues shape{};
  std::ranges::copy(tile_extents(space.extents(), max_elements), shape.begin());
  return {space.extents(), shape};
}

std::int64_t position_of(const IterationSpace& tile, const Dims& index) {
  return std::inner_product(index.begin(), index.end(), tile.strides(row_major).begin(),
                            tile.offset(row_major));
}

void for_each_run(IterationSpace tile, Order order,
                  const std::function<void(std::int64_t position, std::int64_t length)>& visit) {
  tile.clear_operand(order == row_major ? column_major : row_major);
  tile.simplify(order);
  const int last = tile.rank() - 1;
  const std::int64_t length = tile.stride(order, last) == 1 ? tile.extent(last) : 1;
  const sdk::detail::Tiling runs(tile.extents(),
                                 sdk::detail::innermost_tile_shape(tile.extents(), length));
  runs.for_each(0, runs.size(),
                [&](const sdk::detail::Tile& run) { visit(tile.lowest(order, run), length); });
}

}  // namespace crosscast::formats
