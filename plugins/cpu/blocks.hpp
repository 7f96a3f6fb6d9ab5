// The CPU's tiles, called blocks: rectangles of rows and columns, which its inner loops take.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "crosscast/abi.h"
#include "crosscast/sdk/detail/tiling.hpp"
#include "simd/kernels.hpp"

namespace crosscast::cpu {

using sdk::detail::AxisValues;
using sdk::detail::divide_up;
using sdk::detail::Tile;
using sdk::detail::Tiling;

inline std::span<const std::int64_t> extents_of(const xc_layout& layout) {
  return {layout.extents, static_cast<std::size_t>(layout.rank)};
}

inline std::int64_t position_count(const xc_layout& layout) {
  return sdk::detail::product(extents_of(layout));
}

/// The axis along which these strides are shortest, of those that move at all. It is the last axis
/// unless the operand is transposed.
std::int64_t densest_axis(const xc_layout& layout, const std::int64_t* strides);

/// A number that changes by strides over a block: an offset, or a row-major index.
struct AffineIndex {
  std::int64_t first;
  std::int64_t row_stride;
  std::int64_t column_stride;

  std::int64_t at(std::int64_t row, std::int64_t column) const {
    return first + row * row_stride + column * column_stride;
  }
};

/// A tile that extends along two axes at most. Its columns run along the last axis.
struct Block {
  const xc_layout* layout;
  const Tile* tile;
  std::int64_t row_axis;  ///< Negative if the layout has only one axis.
  std::int64_t rows;
  std::int64_t columns;

  std::int64_t size() const { return rows * columns; }

  AffineIndex affine(std::int64_t origin, const std::int64_t* strides) const {
    return {origin + tile->offset(strides), row_axis < 0 ? 0 : strides[row_axis],
            strides[layout->rank - 1]};
  }
  template <class Byte>
  Grid<Byte> grid(const xc_operand& operand) const {
    const AffineIndex offsets = affine(operand.offset, operand.strides);
    return {static_cast<Byte*>(operand.handle) + offsets.first, offsets.row_stride,
            offsets.column_stride};
  }
  /// Whether the whole block is one contiguous run of an operand's elements.
  template <class Strides>
  bool is_packed(const Strides& strides, std::int64_t element_size) const {
    return strides.column_stride == element_size &&
           (rows == 1 || strides.row_stride == columns * element_size);
  }

  std::int64_t lowest_index() const {
    return layout->index_origin + tile->lowest_offset(layout->index_strides);
  }

  /// Calls `visit(row, column, index)` along each row from its lowest index up, and goes on to the
  /// next row when that returns false.
  template <class Visit>
  void search(const Visit& visit) const {
    const AffineIndex index = affine(layout->index_origin, layout->index_strides);
    for (std::int64_t i = 0; i < rows; ++i) {
      const std::int64_t row = index.row_stride < 0 ? rows - 1 - i : i;
      for (std::int64_t j = 0; j < columns; ++j) {
        const std::int64_t column = index.column_stride < 0 ? columns - 1 - j : j;
        if (!visit(row, column, index.at(row, column))) break;
      }
    }
  }
};

/// What a loop asks of its blocks.
struct BlockSize {
  /// The most positions in a block, at least `cache_line`.
  std::int64_t area;
  /// The axis that rows run along. The last axis stands for the one before it, so that short rows
  /// are handled many at a time. Any other makes the blocks square, so that a transpose reads and
  /// writes whole cache lines.
  std::int64_t row_axis;
  /// The first block of each row is narrower by this many columns, fewer than `cache_line`.
  std::int64_t skew = 0;
  /// If these strides are given, the blocks that they put in one place are numbered in a row.
  const std::int64_t* grouped_by = nullptr;
};

inline std::uintptr_t address_of(const xc_operand& operand) {
  return reinterpret_cast<std::uintptr_t>(operand.handle) + operand.offset;
}

/// The skew at which blocks start at an output's cache lines, so that all of it can be streamed.
inline std::int64_t skew_for(const xc_operand& output, std::int64_t element_size) {
  return static_cast<std::int64_t>(address_of(output) % cache_line) / element_size;
}

/// A layout of any rank, cut into numbered blocks: along the columns, the rows, and then outward.
class Blocks {
 public:
  Blocks(const xc_layout& layout, const BlockSize& size);

  std::int64_t size() const { return tiling_.size(); }
  /// The shape that no block exceeds, at the layout's first position.
  Block largest() const { return block_of(largest_); }

  /// Calls `visit` on the blocks numbered from `begin` up to `end`.
  template <class Visit>
  void for_each(std::int64_t begin, std::int64_t end, const Visit& visit) const {
    tiling_.for_each(begin, end, [&](const Tile& tile) { visit(block_of(tile)); });
  }

 private:
  Block block_of(const Tile& tile) const {
    return {&layout_, &tile, row_axis_, row_axis_ < 0 ? 1 : tile.extents[row_axis_],
            tile.extents[tile.rank - 1]};
  }

  const xc_layout& layout_;
  std::int64_t row_axis_;
  Tiling tiling_;
  Tile largest_;
};

}  // namespace crosscast::cpu
