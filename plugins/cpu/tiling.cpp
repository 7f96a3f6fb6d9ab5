#include "tiling.hpp"

#include <algorithm>
#include <bit>
#include <cstdlib>
#include <functional>
#include <numeric>

namespace crosscast::cpu {
namespace {

/// The largest power of two whose square is at most `area`.
std::int64_t side_of(std::int64_t area) {
  return std::int64_t{1} << (std::bit_width(static_cast<std::uint64_t>(area)) - 1) / 2;
}

}  // namespace

std::int64_t position_count(const xc_layout& layout) {
  return std::reduce(layout.extents, layout.extents + layout.rank, std::int64_t{1},
                     std::multiplies());
}

std::int64_t densest_axis(const xc_layout& layout, const std::int64_t* strides) {
  std::int64_t densest = layout.rank - 1;
  for (std::int64_t k = densest; k-- > 0;) {
    if (strides[k] != 0 && std::abs(strides[k]) < std::abs(strides[densest])) densest = k;
  }
  return densest;
}

Tiling::Tiling(const xc_layout& layout, const Cut& cut) : layout_(layout) {
  const std::int64_t last = layout.rank - 1;
  for (std::int64_t k = 0; k <= last; ++k) axes_[last - k] = {k, layout.extents[k], 1, 0};

  std::int64_t fewest_rows = 1;
  if (cut.row_axis != last) {
    Axis* chosen = &axes_[last - cut.row_axis];
    fewest_rows = std::min(chosen->extent, side_of(cut.area));
    std::rotate(&axes_[1], chosen, chosen + 1);
  }
  // Whole cache lines of columns, so that neighbouring tiles share few.
  Axis& columns = axes_[0];
  columns.stretch =
      std::min(columns.extent, std::max(cut.area / fewest_rows & -cache_line, cache_line));
  if (columns.stretch < columns.extent) columns.skew = cut.skew;
  if (last > 0) {
    // Likewise for short rows that are packed together.
    const std::int64_t rows = cut.area / columns.stretch;
    axes_[1].stretch = std::min(axes_[1].extent, rows > cache_line ? rows & -cache_line : rows);
  }

  for (const Axis& axis : axes()) size_ *= axis.tiles();
}

Tile Tiling::largest() const {
  static constexpr Position origin{};
  Tile tile = tile_at(origin);
  tile.columns = axes_[0].stretch;
  return tile;
}

std::int64_t Tiling::Axis::end_of_tile(std::int64_t start) const {
  return std::min(extent, start == 0 ? stretch - skew : start + stretch);
}

void Tiling::seek(Position& corner, std::int64_t number) const {
  for (const Axis& axis : axes()) {
    const std::int64_t tiles = axis.tiles();
    corner[axis.number] = std::max<std::int64_t>(number % tiles * axis.stretch - axis.skew, 0);
    number /= tiles;
  }
}

void Tiling::step(Position& corner) const {
  for (const Axis& axis : axes()) {
    std::int64_t& start = corner[axis.number];
    start = axis.end_of_tile(start);
    if (start < axis.extent) return;
    start = 0;
  }
}

Tile Tiling::tile_at(const Position& corner) const {
  const auto length = [&](const Axis& axis) {
    return axis.end_of_tile(corner[axis.number]) - corner[axis.number];
  };
  const bool has_rows = layout_.rank > 1;
  return {.layout = &layout_,
          .corner = corner.data(),
          .row_axis = has_rows ? axes_[1].number : -1,
          .rows = has_rows ? length(axes_[1]) : 1,
          .columns = length(axes_[0])};
}

}  // namespace crosscast::cpu
