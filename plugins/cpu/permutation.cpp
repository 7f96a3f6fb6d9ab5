// Memory is fast only in runs of many cache lines, and a permutation's runs lie along different
// axes on its two sides. So it goes tile by tile, where a tile takes enough of each axis to hold
// long runs of both. It is gathered into scratch space in the source's order, and converted from
// there in the destination's.
#include "permutation.hpp"

#include <algorithm>
#include <array>
#include <atomic>
#include <cstdlib>
#include <iterator>
#include <span>
#include <vector>

#include "blocks.hpp"
#include "buffer.hpp"
#include "elements.hpp"

namespace crosscast::cpu {
namespace {

/// Bytes on each side: a stride, or an offset.
struct Distance {
  std::int64_t source = 0;
  std::int64_t destination = 0;
  std::int64_t scratch = 0;

  Distance plus(const Distance& stride, std::int64_t steps) const {
    return {source + steps * stride.source, destination + steps * stride.destination,
            scratch + steps * stride.scratch};
  }
};
using DistanceMember = std::int64_t Distance::*;

/// Numbers of axes, innermost first.
using AxisOrder = std::vector<std::int64_t>;
using SomeAxes = std::span<const std::int64_t>;

std::int64_t size_along(const Tile& tile, SomeAxes axes) {
  std::int64_t size = 1;
  for (const std::int64_t axis : axes) size *= tile.extents[axis];
  return size;
}

/// What all the tiles of a copy share.
struct Permutation {
  Permutation(const xc_copy& copy, const Converter& converter, std::int64_t volume)
      : extents(extents_of(*copy.layout)) {
    for (std::int64_t k = 0; k < std::ssize(extents); ++k) {
      written.insert(written.begin(), k);
      strides.push_back({copy.source->strides[k], copy.destination->strides[k]});
    }
    read = written;
    std::ranges::sort(read, {}, [this](std::int64_t k) {
      // An axis that broadcasts the source comes last.
      return static_cast<std::uint64_t>(std::abs(strides[k].source) - 1);
    });
    choose_tile_shape(volume);
    read_run = run_along(read, &Distance::source);
    written_run = run_along(written, &Distance::destination);
    lay_out_scratch(converter.source_size());
    std::ranges::copy_if(read, std::back_inserter(gathered),
                         [this](std::int64_t k) { return k != read[0] && k != written[0]; });
  }

  /// Gives the offsets of every position of a tile on some axes.
  void list(const Tile& tile, SomeAxes along, std::vector<Distance>& offsets) const {
    Distance corner;
    for (int k = 0; k < tile.rank; ++k) corner = corner.plus(strides[k], tile.corner[k]);
    offsets.resize(size_along(tile, along));
    offsets[0] = {corner.source, corner.destination, /*scratch=*/0};
    std::int64_t known = 1;
    for (const std::int64_t k : along) {
      for (std::int64_t next = known; next < known * tile.extents[k]; ++next) {
        offsets[next] = offsets[next - known].plus(strides[k], 1);
      }
      known *= tile.extents[k];
    }
  }

  std::span<const std::int64_t> extents;
  std::vector<Distance> strides;
  AxisValues tile_shape;
  AxisOrder read;
  AxisOrder written;
  AxisOrder gathered;  ///< As `read`, without the two densest, which the move kernel transposes.
  /// How many of each order's first axes make one run.
  std::size_t read_run;
  std::size_t written_run;
  std::int64_t scratch_size = 0;

 private:
  /// Doubles the shorter of the two runs for as long as the tile stays within so many elements.
  void choose_tile_shape(std::int64_t volume) {
    struct Run {
      std::int64_t bytes;
      std::int64_t open_axis = -1;  ///< The first that the tile does not take in full.
    };
    const auto measure = [this](const AxisOrder& order, DistanceMember side) {
      Run run{std::abs(strides[order[0]].*side)};
      for (auto axis = order.begin(); axis != order.end() && run.open_axis < 0; ++axis) {
        run.bytes *= tile_shape[*axis];
        if (tile_shape[*axis] < extents[*axis]) run.open_axis = *axis;
      }
      return run;
    };
    tile_shape.fill(1);
    for (std::int64_t size = 1;;) {
      const Run from = measure(read, &Distance::source);
      const Run to = measure(written, &Distance::destination);
      const std::int64_t axis = from.bytes < to.bytes ? from.open_axis : to.open_axis;
      if (axis < 0 || 2 * size > volume) return;
      size /= tile_shape[axis];
      tile_shape[axis] = std::min(2 * tile_shape[axis], extents[axis]);
      size *= tile_shape[axis];
    }
  }

  std::size_t run_along(const AxisOrder& order, DistanceMember side) const {
    std::size_t count = 1;
    for (; count < order.size(); ++count) {
      const std::int64_t inner = order[count - 1];
      if (tile_shape[inner] < extents[inner] ||
          strides[order[count]].*side != extents[inner] * strides[inner].*side) {
        break;
      }
    }
    return count;
  }

  /// Runs lie an odd number of cache lines apart, so that they do not crowd into a few sets.
  void lay_out_scratch(std::int64_t element_size) {
    scratch_size = element_size;
    for (std::size_t k = 0; k < written.size(); ++k) {
      const std::int64_t axis = written[k];
      if (k >= written_run && tile_shape[axis] > 1 && scratch_size >= cache_line) {
        scratch_size = (divide_up(scratch_size, cache_line) | 1) * cache_line;
      }
      strides[axis].scratch = scratch_size;
      scratch_size *= tile_shape[axis];
    }
  }
};

/// One thread's work.
class Permuter {
 public:
  Permuter(const Copier& copier, const xc_copy& copy, const Permutation& plan, Stores stores)
      : copier_(copier),
        plan_(plan),
        stores_(stores),
        source_(first_byte(*copy.source)),
        destination_(first_byte(*copy.destination)),
        scratch_(plan.scratch_size, 1) {}

  void gather(const Tile& tile) {
    const Distance& rows = plan_.strides[plan_.read[0]];
    const Distance& columns = plan_.strides[plan_.written[0]];
    const std::int64_t row_count = tile.extents[plan_.read[0]];
    const std::int64_t column_count = tile.extents[plan_.written[0]];
    plan_.list(tile, plan_.gathered, offsets_);
    for (const Distance& offset : offsets_) {
      copier_.move_source({source_ + offset.source, rows.source, columns.source},
                          {scratch_.data() + offset.scratch, rows.scratch, columns.scratch},
                          row_count, column_count);
    }
  }

  /// Meanwhile it asks for the next tile's source, so that memory is read and written at once.
  bool write(const Tile& tile, const Tile& next) {
    const SomeAxes written = plan_.written;
    const SomeAxes read = plan_.read;
    plan_.list(tile, written.subspan(plan_.written_run), offsets_);
    if (stores_ != Stores::cached) plan_.list(next, read.subspan(plan_.read_run), wanted_);
    const std::int64_t length = size_along(tile, written.first(plan_.written_run));
    const std::int64_t bytes = length * copier_.converter.destination_size();
    const std::int64_t span =
        size_along(next, read.first(plan_.read_run)) * plan_.strides[read[0]].source;

    bool fit = true;
    std::size_t asked = 0;
    for (std::size_t run = 0; run < offsets_.size(); ++run) {
      for (; asked * offsets_.size() < (run + 1) * wanted_.size(); ++asked) {
        prefetch(source_ + wanted_[asked].source + std::min<std::int64_t>(span, 0), std::abs(span));
      }
      if (run + runs_ahead < offsets_.size()) {
        prepare(destination_ + offsets_[run + runs_ahead].destination, bytes);
      }
      fit &= copier_.converter.convert(scratch_.data() + offsets_[run].scratch,
                                       destination_ + offsets_[run].destination, length,
                                       stores_ == Stores::streamed ? stores_ : Stores::cached);
    }
    return fit;
  }

 private:
  static constexpr std::size_t runs_ahead = 4;

  /// Asks for the lines of a run of the destination that will not be streamed.
  void prepare(const std::byte* run, std::int64_t size) const {
    if (stores_ != Stores::streamed || size < shortest_streamed_run) return prefetch(run, size);
    for (const std::byte* end : {run, run + size}) {
      if (reinterpret_cast<std::uintptr_t>(end) % cache_line != 0) prefetch(end, 1);
    }
  }

  const Copier& copier_;
  const Permutation& plan_;
  Stores stores_;
  const std::byte* source_;
  std::byte* destination_;
  Buffer scratch_;
  std::vector<Distance> offsets_;
  std::vector<Distance> wanted_;
};

}  // namespace

bool is_large_permutation(const Copier& copier, const xc_copy& copy) {
  constexpr std::int64_t shortest_axis = 8;
  const xc_layout& layout = *copy.layout;
  const std::int64_t last = layout.rank - 1;
  const std::int64_t densest = densest_axis(layout, copy.source->strides);
  if (densest == last || std::min(layout.extents[densest], layout.extents[last]) < shortest_axis ||
      std::abs(copy.source->strides[densest]) > cache_line ||
      copy.destination->strides[last] != copier.converter.destination_size()) {
    return false;
  }
  // Within the caches, a block will do, unless its rows all compete for a few of their sets.
  constexpr std::int64_t crowding_stride = 32 * cache_line;
  const std::int64_t traffic = traffic_of(copier.converter, layout);
  return copier.resources.stores_for(traffic) != Stores::cached ||
         (traffic >= 2 * copier.resources.core_cache &&
          copy.destination->strides[densest] % crowding_stride == 0);
}

bool permute(const Copier& copier, const xc_copy& copy) {
  const Converter& converter = copier.converter;
  // The scratch space and the next tile must stay in a core's cache, though they fill it unevenly.
  const Permutation plan(copy, converter,
                         copier.resources.core_cache / 8 / converter.source_size());
  const std::int64_t traffic = traffic_of(converter, *copy.layout);
  const Stores stores = copier.resources.stores_for(traffic);
  const Tiling tiles(plan.extents, plan.tile_shape, plan.read);
  std::atomic<bool> fit = true;
  copier.resources.parallel_for(tiles.size(), traffic, [&](std::int64_t begin, std::int64_t end) {
    Permuter permuter(copier, copy, plan, stores);
    for (std::int64_t number = begin; number < end && fit; ++number) {
      copier.resources.stop_if_interrupted();
      const Tile tile = tiles[number];
      permuter.gather(tile);
      if (!permuter.write(tile, tiles[number + 1])) fit = false;
    }
    if (stores == Stores::streamed) finish_streaming();
  });
  return fit;
}

}  // namespace crosscast::cpu
