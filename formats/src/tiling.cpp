#include "tiling.hpp"

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <span>

namespace crosscast::formats {
namespace {

/// Lengthens a box's column-major runs as far as `max_elements` in all allows.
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

std::int64_t Tile::position_of(const Dims& index) const {
  std::int64_t position = 0;
  for (std::size_t axis = 0; axis < shape.size(); ++axis) {
    position = position * shape[axis] + start[axis] + (axis < index.size() ? index[axis] : 0);
  }
  return position;
}

std::int64_t Tile::first_position() const { return position_of({}); }

void Tile::for_each_run(
    const std::function<void(std::int64_t position, std::int64_t length)>& visit) const {
  // A run takes in the trailing axes that the tile spans whole, and one more.
  std::size_t run_axis = shape.size() - 1;
  while (run_axis > 0 && extents[run_axis] == shape[run_axis]) --run_axis;
  const Dims outer = std::span(extents.data(), run_axis);

  const std::int64_t runs = element_count(outer);
  const std::int64_t length = element_count(extents) / runs;
  for (std::int64_t run = 0; run < runs; ++run) visit(position_of(unravel(run, outer)), length);
}

Tiling::Tiling(const Dims& shape, std::int64_t max_elements)
    : shape_(shape), extents_(tile_extents(shape, max_elements)) {
  for (std::size_t axis = 0; axis < shape.size(); ++axis) {
    grid_.push_back((shape[axis] + extents_[axis] - 1) / extents_[axis]);
  }
}

Tile Tiling::operator[](std::int64_t number) const {
  Tile tile{shape_, unravel(number, grid_), extents_};
  for (std::size_t axis = 0; axis < shape_.size(); ++axis) {
    tile.start[axis] *= extents_[axis];
    tile.extents[axis] = std::min(extents_[axis], shape_[axis] - tile.start[axis]);
  }
  return tile;
}

}  // namespace crosscast::formats
