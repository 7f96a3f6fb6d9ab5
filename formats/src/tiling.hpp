// Cuts an array that is too large for memory into boxes, each of which lies in long runs whether
// the array is stored in row-major or in column-major order. With one axis they are plain chunks.
#pragma once

#include <cstdint>
#include <functional>

#include "crosscast/dims.hpp"

namespace crosscast::formats {

Dims reversed(Dims dims);

/// A box within an array.
struct Tile {
  Dims shape;  ///< Of the whole array.
  Dims start;
  Dims extents;

  /// Where the element at an index within the tile comes in the array's row-major order.
  /// Axes that the index leaves off at its end count as zero.
  std::int64_t position_of(const Dims& index) const;
  std::int64_t first_position() const;

  /// The same box with the axes reversed: its row-major order is this one's column-major order.
  Tile transposed() const { return {reversed(shape), reversed(start), reversed(extents)}; }

  /// Visits, in order, each stretch of the tile that is unbroken in the array's row-major order.
  void for_each_run(
      const std::function<void(std::int64_t position, std::int64_t length)>& visit) const;
};

/// Tiles that cover an array once, in the order of their first positions.
class Tiling {
 public:
  /// Requires at least one axis, no extent of zero, and room for at least one element.
  Tiling(const Dims& shape, std::int64_t max_elements);

  std::int64_t size() const { return element_count(grid_); }
  Tile operator[](std::int64_t number) const;

 private:
  Dims shape_;
  Dims extents_;  ///< Of a tile that no edge cuts short.
  Dims grid_;     ///< Tiles along each axis.
};

}  // namespace crosscast::formats
