#include "blocks.hpp"

#include <algorithm>
#include <bit>
#include <cstdlib>

namespace crosscast::cpu {
namespace {

/// The largest power of two whose square is at most `area`.
std::int64_t side_of(std::int64_t area) {
  return std::int64_t{1} << (std::bit_width(static_cast<std::uint64_t>(area)) - 1) / 2;
}

Tiling tiling_for(const xc_layout& layout, const BlockSize& size, std::int64_t row_axis) {
  const std::int64_t last = layout.rank - 1;
  AxisValues shape;
  AxisValues order;
  for (std::int64_t k = 0; k <= last; ++k) {
    shape[k] = 1;
    order[k] = last - k;
  }

  const bool is_square = size.row_axis != last;
  const std::int64_t fewest_rows =
      is_square ? std::min(layout.extents[row_axis], side_of(size.area)) : 1;
  // Whole cache lines of columns, so that neighbouring blocks share few.
  shape[last] =
      std::min(layout.extents[last], std::max(size.area / fewest_rows & -cache_line, cache_line));
  if (row_axis >= 0) {
    // Likewise for short rows that are packed together.
    const std::int64_t rows = size.area / shape[last];
    shape[row_axis] = rows > cache_line ? rows & -cache_line : rows;
    std::rotate(&order[1], &order[last - row_axis], &order[last - row_axis + 1]);
  }
  if (size.grouped_by != nullptr) {
    std::ranges::stable_partition(std::span(order).first(layout.rank),
                                  [&](std::int64_t axis) { return size.grouped_by[axis] == 0; });
  }
  return {extents_of(layout), shape, std::span(order).first(layout.rank), size.skew};
}

}  // namespace

std::int64_t densest_axis(const xc_layout& layout, const std::int64_t* strides) {
  std::int64_t densest = layout.rank - 1;
  for (std::int64_t k = densest; k-- > 0;) {
    if (strides[k] != 0 && std::abs(strides[k]) < std::abs(strides[densest])) densest = k;
  }
  return densest;
}

Blocks::Blocks(const xc_layout& layout, const BlockSize& size)
    : layout_(layout),
      row_axis_(std::min(size.row_axis, layout.rank - 2)),
      tiling_(tiling_for(layout, size, row_axis_)),
      largest_(tiling_.largest()) {}

}  // namespace crosscast::cpu
