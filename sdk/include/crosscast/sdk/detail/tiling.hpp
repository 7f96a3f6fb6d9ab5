// The one way in which positions are cut into tiles. Each user chooses its own tile shape.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <span>

#include "crosscast/abi.h"
#include "crosscast/sdk/detail/arithmetic.hpp"

namespace crosscast::sdk::detail {

/// A number for each axis. There is room for one more than an array has, for an element's parts.
using AxisValues = std::array<std::int64_t, XC_MAX_RANK + 1>;

/// A range of positions on each axis.
struct Tile {
  int rank;
  AxisValues corner;  ///< Its first position.
  AxisValues extents;

  std::int64_t size() const { return product({extents.data(), static_cast<std::size_t>(rank)}); }

  /// How far these strides go from position zero to the tile's corner.
  std::int64_t offset(const std::int64_t* strides) const {
    std::int64_t distance = 0;
    for (int axis = 0; axis < rank; ++axis) distance += corner[axis] * strides[axis];
    return distance;
  }

  /// The least distance that they go to any position of the tile.
  std::int64_t lowest_offset(const std::int64_t* strides) const {
    std::int64_t distance = offset(strides);
    for (int axis = 0; axis < rank; ++axis) {
      distance += (extents[axis] - 1) * std::min<std::int64_t>(strides[axis], 0);
    }
    return distance;
  }
};

/// The largest tile shape of at most `capacity` positions that fills the inner axes first. If there
/// are strides, an axis on which they are zero is taken whole and costs nothing, since it stays on
/// one element: that of a broadcast input, or of a reduction's output.
inline AxisValues innermost_tile_shape(std::span<const std::int64_t> extents, std::int64_t capacity,
                                       const std::int64_t* strides = nullptr) {
  AxisValues shape{};
  for (std::size_t axis = extents.size(); axis-- > 0;) {
    const bool is_free = strides != nullptr && strides[axis] == 0;
    shape[axis] = is_free ? extents[axis] : std::min(extents[axis], capacity);
    if (!is_free) capacity /= shape[axis];
  }
  return shape;
}

/// Numbered tiles that cover some extents once. Those at an axis's far end may be shorter.
class Tiling {
 public:
  /// `order` lists every axis, starting with the one along which consecutive tiles lie; by default
  /// the tiles come in row-major order. The first tile along that axis is shorter by `skew`, which
  /// moves the others' bounds onto aligned addresses. Requires extents and a shape above zero.
  Tiling(std::span<const std::int64_t> extents, const AxisValues& tile_shape,
         std::span<const std::int64_t> order = {}, std::int64_t skew = 0)
      : rank_(static_cast<int>(extents.size())) {
    for (int k = 0; k < rank_; ++k) {
      const std::int64_t axis = order.empty() ? rank_ - 1 - k : order[k];
      const std::int64_t tile_extent = std::min(tile_shape[axis], extents[axis]);
      const bool is_skewed = k == 0 && tile_extent < extents[axis];
      axes_[k] = {axis, extents[axis], tile_extent, is_skewed ? skew : 0};
      size_ *= axes_[k].tile_count();
    }
  }

  std::int64_t size() const { return size_; }

  /// The shape that no tile exceeds, at position zero.
  Tile largest() const {
    Tile tile;
    tile.rank = rank_;
    for (const TiledAxis& axis : axes()) {
      tile.corner[axis.number] = 0;
      tile.extents[axis.number] = axis.tile_extent;
    }
    return tile;
  }

  /// Numbers past the last tile's wrap round.
  Tile operator[](std::int64_t number) const {
    Tile tile;
    tile.rank = rank_;
    for (const TiledAxis& axis : axes()) {
      const std::int64_t count = axis.tile_count();
      axis.place(tile, std::max<std::int64_t>(number % count * axis.tile_extent - axis.skew, 0));
      number /= count;
    }
    return tile;
  }

  /// Calls `visit` on the tiles numbered from `begin` up to `end`, with no division between them.
  template <class Visit>
  void for_each(std::int64_t begin, std::int64_t end, const Visit& visit) const {
    Tile tile = (*this)[begin];
    for (std::int64_t number = begin; number < end; ++number, move_to_next(tile)) {
      visit(static_cast<const Tile&>(tile));
    }
  }

 private:
  struct TiledAxis {
    std::int64_t number;
    std::int64_t extent;
    std::int64_t tile_extent;
    std::int64_t skew;

    std::int64_t tile_count() const { return divide_up(extent + skew, tile_extent); }
    void place(Tile& tile, std::int64_t start) const {
      tile.corner[number] = start;
      tile.extents[number] = std::min(extent - start, tile_extent - (start == 0 ? skew : 0));
    }
  };

  std::span<const TiledAxis> axes() const { return std::span(axes_).first(rank_); }

  void move_to_next(Tile& tile) const {
    for (const TiledAxis& axis : axes()) {
      const std::int64_t end = tile.corner[axis.number] + tile.extents[axis.number];
      if (end < axis.extent) return axis.place(tile, end);
      axis.place(tile, 0);
    }
  }

  int rank_;
  std::array<TiledAxis, std::tuple_size_v<AxisValues>> axes_;  ///< In the order of the numbering.
  std::int64_t size_ = 1;
};

}  // namespace crosscast::sdk::detail
