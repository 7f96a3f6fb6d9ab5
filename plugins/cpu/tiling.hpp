#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "crosscast/abi.h"
#include "simd/kernels.hpp"

namespace crosscast::cpu {

/// The bytes of scratch space that a thread has for each side of a tile.
inline constexpr std::int64_t tile_buffer_size = 32 << 10;

/// A rectangle of a copy's elements.
struct Tile {
  SourceGrid source;
  DestinationGrid destination;
  std::int64_t rows;
  std::int64_t columns;
  std::int64_t first_index;
  std::int64_t row_index_stride;
  std::int64_t column_index_stride;

  std::int64_t index_at(std::int64_t row, std::int64_t column) const {
    return first_index + row * row_index_stride + column * column_index_stride;
  }
  std::int64_t lowest_index() const {
    return index_at(row_index_stride < 0 ? rows - 1 : 0, column_index_stride < 0 ? columns - 1 : 0);
  }
};

/// A copy of any rank, cut into tiles that fit the scratch space.
///
/// A tile's columns run along the destination's innermost axis. Its rows run along the source's,
/// if that is another, so that a transpose reads and writes whole cache lines; and else along the
/// next axis out, so that short rows are handled many at a time.
class Tiling {
 public:
  /// Contiguous rows need no scratch space, and are cut into runs of `run_length` elements.
  Tiling(const xc_copy& copy, std::int64_t run_length);

  std::int64_t size() const { return size_; }

  /// Calls `visit` on the tiles numbered from `begin` up to `end`.
  template <class Visit>
  void for_each(std::int64_t begin, std::int64_t end, const Visit& visit) const {
    Position position;
    seek(position, begin);
    for (std::int64_t number = begin; number < end; ++number, step(position)) {
      visit(tile_at(position));
    }
  }

 private:
  struct Axis {
    std::int64_t extent;
    std::int64_t stretch;  ///< How much of it a tile takes.
    std::int64_t source_stride;
    std::int64_t destination_stride;
    std::int64_t index_stride;
  };
  using Position = std::array<std::int64_t, XC_MAX_RANK + 2>;

  void seek(Position& position, std::int64_t number) const;
  void step(Position& position) const;
  Tile tile_at(const Position& position) const;

  const std::byte* source_;
  std::byte* destination_;
  std::int64_t index_origin_;
  std::array<Axis, XC_MAX_RANK + 2> axes_;  ///< The columns, the rows, then outward.
  std::size_t rank_ = 0;
  std::int64_t size_ = 1;
};

}  // namespace crosscast::cpu
