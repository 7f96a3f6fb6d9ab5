// As in HPTT, by Springer, Su and Bientinesi (2017), a large matrix goes in bands of a few dozen
// source rows, which the prefetcher can follow side by side. A strip is one cache line of each. It
// is transposed in registers, and each of its rows is converted straight to the destination.
//
// Only whole cache lines can be streamed, and each row of the destination may start anywhere in
// one. So a band reads a little of the next, and each row is written from the first line that
// starts in this band up to the first that starts in the next.
#include "transposition.hpp"

#include <algorithm>
#include <array>
#include <atomic>
#include <bit>
#include <tuple>

#include "blocks.hpp"

namespace crosscast::cpu {
namespace {

/// The bytes that a band gives each row of the destination. With fewer, memory is slow to take
/// them.
constexpr std::int64_t band_bytes = 4 * cache_line;
constexpr std::int64_t narrowest_band = 32;
/// The most strips in a task.
constexpr std::int64_t longest_band = 512;

}  // namespace

std::int64_t band_width(const Converter& converter) {
  return std::max(narrowest_band, band_bytes / converter.destination_size());
}

bool transpose_band(const Copier& copier, const Band& band, Stores stores) {
  const auto& [converter, source, destination] =
      std::tie(copier.converter, band.source, band.destination);
  const std::int64_t size = converter.destination_size();
  const int size_shift = std::countr_zero(static_cast<std::uint64_t>(size));
  const std::int64_t line = cache_line / size;
  const bool streams = stores == Stores::streamed;
  const std::int64_t columns = std::min(band.columns + (streams ? line : 0), band.columns_left);
  const bool rows_start_lines =
      destination.row_stride % cache_line == 0 && to_next_line(destination.first) == 0;
  const std::int64_t strip_height = cache_line / converter.source_size();

  alignas(cache_line) std::array<std::byte, (band_bytes + cache_line) * cache_line> scratch;
  const DestinationGrid strip{scratch.data(),
                              (band_width(converter) + line) * converter.source_size(),
                              converter.source_size()};
  bool fit = true;
  for (std::int64_t top = 0; top < band.rows; top += strip_height) {
    const std::int64_t rows = std::min(strip_height, band.rows - top);
    copier.move_source({source.at(top, 0), source.row_stride, source.column_stride}, strip, rows,
                       rows_start_lines ? band.columns : columns);
    for (std::int64_t row = 0; row < rows; ++row) {
      const std::int64_t shift =
          streams ? to_next_line(destination.at(top + row, 0)) >> size_shift : 0;
      const std::int64_t begin = band.is_first ? 0 : shift;
      const std::int64_t end = std::min(band.columns + shift, columns);
      if (begin >= end) continue;
      if (!streams) prefetch(destination.at(top + row + strip_height, 0), end * size);
      fit &= converter.convert(strip.at(row, begin), destination.at(top + row, begin), end - begin,
                               streams ? stores : Stores::cached);
    }
  }
  return fit;
}

bool is_large_transposition(const Copier& copier, const xc_copy& copy) {
  constexpr std::int64_t shortest_side = 512;
  const xc_layout& layout = *copy.layout;
  const std::int64_t last = layout.rank - 1;
  const std::int64_t densest = densest_axis(layout, copy.source->strides);
  return densest != last &&
         std::min(layout.extents[densest], layout.extents[last]) >= shortest_side &&
         copy.source->strides[densest] == copier.converter.source_size() &&
         copy.destination->strides[last] == copier.converter.destination_size() &&
         traffic_of(copier.converter, layout) >= 2 * copier.resources.core_cache;
}

bool transpose(const Copier& copier, const xc_copy& copy) {
  const xc_layout& layout = *copy.layout;
  const std::int64_t row_axis = densest_axis(layout, copy.source->strides);
  const std::int64_t last = layout.rank - 1;
  AxisValues shape;
  shape.fill(1);
  shape[row_axis] = longest_band * cache_line / copier.converter.source_size();
  shape[last] = band_width(copier.converter);
  const Tiling bands(extents_of(layout), shape);
  const std::int64_t traffic = traffic_of(copier.converter, layout);
  const Stores stores = copier.resources.stores_for(traffic);

  std::atomic<bool> fit = true;
  copier.resources.parallel_for(bands.size(), traffic, [&](std::int64_t begin, std::int64_t end) {
    bands.for_each(begin, end, [&](const Tile& tile) {
      copier.resources.stop_if_interrupted();
      const Block block{&layout, &tile, row_axis, tile.extents[row_axis], tile.extents[last]};
      const Band band{block.grid<const std::byte>(*copy.source),
                      block.grid<std::byte>(*copy.destination),
                      block.rows,
                      block.columns,
                      tile.corner[last] == 0,
                      layout.extents[last] - tile.corner[last]};
      if (fit && !transpose_band(copier, band, stores)) fit = false;
    });
    if (stores == Stores::streamed) finish_streaming();
  });
  return fit;
}

}  // namespace crosscast::cpu
