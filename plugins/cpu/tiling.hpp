#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>

#include "crosscast/abi.h"
#include "crosscast/sdk/detail/arithmetic.hpp"
#include "simd/kernels.hpp"

namespace crosscast::cpu {

using sdk::detail::divide_up;

std::int64_t position_count(const xc_layout& layout);

/// The axis along which these strides are shortest, of those that move at all. It is the last axis
/// unless the operand is transposed.
std::int64_t densest_axis(const xc_layout& layout, const std::int64_t* strides);

/// A number that changes by strides over a rectangle: an offset, or an index.
struct Ramp {
  std::int64_t first;
  std::int64_t row_stride;
  std::int64_t column_stride;

  std::int64_t at(std::int64_t row, std::int64_t column) const {
    return first + row * row_stride + column * column_stride;
  }
};

/// A rectangle of a layout's positions. Its columns run along the last axis.
struct Tile {
  const xc_layout* layout;
  const std::int64_t* corner;  ///< Its first position.
  std::int64_t row_axis;       ///< Negative if the layout has only one axis.
  std::int64_t rows;
  std::int64_t columns;

  std::int64_t size() const { return rows * columns; }

  Ramp ramp(std::int64_t origin, const std::int64_t* strides) const {
    for (std::int64_t k = 0; k < layout->rank; ++k) origin += corner[k] * strides[k];
    return {origin, row_axis < 0 ? 0 : strides[row_axis], strides[layout->rank - 1]};
  }
  template <class Byte>
  Grid<Byte> grid(const xc_operand& operand) const {
    const Ramp offsets = ramp(operand.offset, operand.strides);
    return {static_cast<Byte*>(operand.handle) + offsets.first, offsets.row_stride,
            offsets.column_stride};
  }
  /// Whether the whole tile is one contiguous run of an operand's elements.
  template <class Strides>
  bool is_packed(const Strides& strides, std::int64_t element_size) const {
    return strides.column_stride == element_size &&
           (rows == 1 || strides.row_stride == columns * element_size);
  }

  Ramp indices() const { return ramp(layout->index_origin, layout->index_strides); }

  std::int64_t lowest_index() const {
    const Ramp index = indices();
    return index.at(index.row_stride < 0 ? rows - 1 : 0, index.column_stride < 0 ? columns - 1 : 0);
  }

  /// Calls `visit(row, column, index)` along each row from its lowest index up, and goes on to the
  /// next row when that returns false.
  template <class Visit>
  void search(const Visit& visit) const {
    const Ramp index = indices();
    for (std::int64_t i = 0; i < rows; ++i) {
      const std::int64_t row = index.row_stride < 0 ? rows - 1 - i : i;
      for (std::int64_t j = 0; j < columns; ++j) {
        const std::int64_t column = index.column_stride < 0 ? columns - 1 - j : j;
        if (!visit(row, column, index.at(row, column))) break;
      }
    }
  }
};

/// How to cut a layout into tiles.
struct Cut {
  /// The most positions in a tile, at least `cache_line`.
  std::int64_t area;
  /// The axis that rows run along. The last axis stands for the one before it, so that short rows
  /// are handled many at a time. Any other makes the tiles square, so that a transpose reads and
  /// writes whole cache lines.
  std::int64_t row_axis;
  /// The first tile of each row is narrower by this many columns, fewer than `cache_line`.
  std::int64_t skew = 0;
};

inline std::uintptr_t address_of(const xc_operand& operand) {
  return reinterpret_cast<std::uintptr_t>(operand.handle) + operand.offset;
}

/// The skew at which tiles start at an output's cache lines, so that all of it can be streamed.
inline std::int64_t skew_for(const xc_operand& output, std::int64_t element_size) {
  return static_cast<std::int64_t>(address_of(output) % cache_line) / element_size;
}

/// A layout of any rank, cut into numbered tiles.
class Tiling {
 public:
  using Position = std::array<std::int64_t, XC_MAX_RANK>;

  Tiling(const xc_layout& layout, const Cut& cut);

  std::int64_t size() const { return size_; }
  /// The shape that no tile exceeds, at the layout's first position.
  Tile largest() const;

  /// Calls `visit` on the tiles numbered from `begin` up to `end`.
  template <class Visit>
  void for_each(std::int64_t begin, std::int64_t end, const Visit& visit) const {
    Position corner;
    seek(corner, begin);
    for (std::int64_t number = begin; number < end; ++number, step(corner)) visit(tile_at(corner));
  }

 private:
  struct Axis {
    std::int64_t number;
    std::int64_t extent;
    std::int64_t stretch;  ///< How much of it a tile takes.
    std::int64_t skew;

    std::int64_t tiles() const { return divide_up(extent + skew, stretch); }
    std::int64_t end_of_tile(std::int64_t start) const;
  };

  std::span<const Axis> axes() const { return std::span(axes_).first(layout_.rank); }
  void seek(Position& corner, std::int64_t number) const;
  void step(Position& corner) const;
  Tile tile_at(const Position& corner) const;

  const xc_layout& layout_;
  std::array<Axis, XC_MAX_RANK> axes_;  ///< The columns, the rows, then outward.
  std::int64_t size_ = 1;
};

}  // namespace crosscast::cpu
