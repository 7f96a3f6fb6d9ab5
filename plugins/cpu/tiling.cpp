#include "tiling.hpp"

#include <algorithm>
#include <bit>
#include <cstdlib>

#include "crosscast/sdk/dtype_table.hpp"

namespace crosscast::cpu {
namespace {

std::int64_t divide_up(std::int64_t a, std::int64_t b) { return (a + b - 1) / b; }

/// The largest power of two whose square is at most `area`.
std::int64_t side_of(std::int64_t area) {
  return std::int64_t{1} << (std::bit_width(static_cast<std::uint64_t>(area)) - 1) / 2;
}

}  // namespace

Tiling::Tiling(const xc_copy& copy, std::int64_t run_length)
    : source_(static_cast<const std::byte*>(copy.source->handle) + copy.source->offset),
      destination_(static_cast<std::byte*>(copy.destination->handle) + copy.destination->offset),
      index_origin_(copy.layout->index_origin) {
  const xc_layout& layout = *copy.layout;
  for (std::int64_t k = layout.rank; k-- > 0;) {
    axes_[rank_++] = {layout.extents[k], 1, copy.source->strides[k], copy.destination->strides[k],
                      layout.index_strides[k]};
  }
  if (rank_ == 1) axes_[rank_++] = {1, 1, 0, 0, 0};

  Axis* densest = axes_.data();
  for (Axis* axis = densest + 1; axis != axes_.data() + rank_; ++axis) {
    const std::int64_t stride = std::abs(axis->source_stride);
    if (stride != 0 && stride < std::abs(densest->source_stride)) densest = axis;
  }
  const bool transposes = densest != axes_.data();
  if (transposes) std::rotate(axes_.data() + 1, densest, densest + 1);

  Axis& columns = axes_[0];
  Axis& rows = axes_[1];
  const std::int64_t source_size = sdk::format_of(copy.source->dtype).size();
  const std::int64_t destination_size = sdk::format_of(copy.destination->dtype).size();
  std::int64_t area = tile_buffer_size / std::max(source_size, destination_size);
  if (!transposes && columns.extent > area && columns.source_stride == source_size &&
      columns.destination_stride == destination_size) {
    area = std::max(area, run_length);
  }
  const std::int64_t fewest_rows = transposes ? std::min(rows.extent, side_of(area)) : 1;
  // Whole cache lines of columns, so that neighbouring tiles share few.
  columns.stretch = std::min(columns.extent, area / fewest_rows & -cache_line);
  rows.stretch = std::min(rows.extent, area / columns.stretch);

  for (std::size_t k = 0; k < rank_; ++k) size_ *= divide_up(axes_[k].extent, axes_[k].stretch);
}

void Tiling::seek(Position& position, std::int64_t number) const {
  for (std::size_t k = 0; k < rank_; ++k) {
    const std::int64_t tiles = divide_up(axes_[k].extent, axes_[k].stretch);
    position[k] = number % tiles * axes_[k].stretch;
    number /= tiles;
  }
}

void Tiling::step(Position& position) const {
  for (std::size_t k = 0; k < rank_; ++k) {
    position[k] += axes_[k].stretch;
    if (position[k] < axes_[k].extent) return;
    position[k] = 0;
  }
}

Tile Tiling::tile_at(const Position& position) const {
  const Axis& columns = axes_[0];
  const Axis& rows = axes_[1];
  Tile tile{.source = {source_, rows.source_stride, columns.source_stride},
            .destination = {destination_, rows.destination_stride, columns.destination_stride},
            .rows = std::min(rows.stretch, rows.extent - position[1]),
            .columns = std::min(columns.stretch, columns.extent - position[0]),
            .first_index = index_origin_,
            .row_index_stride = rows.index_stride,
            .column_index_stride = columns.index_stride};
  for (std::size_t k = 0; k < rank_; ++k) {
    tile.source.first += position[k] * axes_[k].source_stride;
    tile.destination.first += position[k] * axes_[k].destination_stride;
    tile.first_index += position[k] * axes_[k].index_stride;
  }
  return tile;
}

}  // namespace crosscast::cpu
