// A copy runs tile by tile, and a tile in one of these ways:
//   fill       every source element is the same one: convert it once, and repeat it
//   direct     both sides' rows are contiguous: convert from one to the other
//   gathered   the source's are not: move the tile into scratch space, transposing it if need be
//   scattered  the destination's are not: convert into scratch space, and move that out
#include "copy.hpp"

#include <algorithm>
#include <array>
#include <atomic>
#include <cstring>
#include <limits>
#include <mutex>
#include <optional>
#include <span>

#include "boxes.hpp"
#include "float_environment.hpp"
#include "tiling.hpp"

namespace crosscast::cpu {
namespace {

/// A call for each row costs more than packing rows together, up to this many elements.
constexpr std::int64_t short_row = 32;

/// The bytes of scratch space that a thread has for each side of a tile.
constexpr std::int64_t tile_buffer_size = 32 << 10;
/// The most elements that a large copy takes at a time, in which the Converter interleaves runs.
constexpr std::int64_t long_run = 1 << 18;

/// A tile of no more bytes than this is over before the hardware's prefetcher has seen a pattern.
constexpr std::int64_t small_tile = 4 << 10;

Cut cut_for(const xc_copy& copy, Stores stores) {
  const xc_layout& layout = *copy.layout;
  const std::int64_t last = layout.rank - 1;
  const std::int64_t source_size = sdk::format_of(copy.source->dtype).size();
  const std::int64_t destination_size = sdk::format_of(copy.destination->dtype).size();
  const std::int64_t size = std::max(source_size, destination_size);
  Cut cut{.area = tile_buffer_size / size, .row_axis = densest_axis(layout, copy.source->strides)};

  if (cut.row_axis == last && layout.extents[last] > cut.area &&
      copy.source->strides[last] == source_size &&
      copy.destination->strides[last] == destination_size) {
    // Contiguous rows need no scratch space.
    cut.area = std::clamp(position_count(layout) / 8 & -cache_line, cut.area, long_run);
  } else if (stores != Stores::cached) {
    // Short turns of reading and of writing overlap.
    cut.area /= 4;
  }
  if (stores != Stores::cached) cut.skew = skew_for(*copy.destination, destination_size);
  return cut;
}

/// A tile, and where its elements are on both sides.
struct CopyTile : Tile {
  SourceGrid source;
  DestinationGrid destination;
};

/// Room for one side of a tile.
struct Scratch {
  alignas(cache_line) std::array<std::byte, tile_buffer_size> bytes;
};

/// Whether a contiguous loop can work on this side where it is.
template <class Byte>
bool is_usable(const Grid<Byte>& grid, const Tile& tile, std::int64_t size) {
  return tile.is_packed(grid, size) || (grid.column_stride == size && tile.columns > short_row);
}

/// Asks for a tile's worth of contiguous rows or columns, `shift` bytes on from these.
template <class Byte>
void prefetch_grid(const Grid<Byte>& grid, std::int64_t shift, const Tile& tile,
                   std::int64_t size) {
  if (grid.column_stride == size) {
    for (std::int64_t row = 0; row < tile.rows; ++row)
      prefetch(grid.at(row, 0) + shift, tile.columns * size);
  } else if (grid.row_stride == size) {
    for (std::int64_t column = 0; column < tile.columns; ++column)
      prefetch(grid.at(0, column) + shift, tile.rows * size);
  }
}

/// The failing element with the smallest index that any thread has found.
class FirstMisfit {
 public:
  FirstMisfit(const Converter& converter, xc_misfit& report)
      : converter_(converter), report_(report) {}

  bool found() const { return index_ != none; }
  /// Whether the tile can be skipped, since the copy has already failed before it.
  bool precedes(const Tile& tile) const {
    return index_.load(std::memory_order_relaxed) < tile.lowest_index();
  }

  void search(const CopyTile& tile) {
    const std::scoped_lock lock(mutex_);
    tile.search([&](std::int64_t row, std::int64_t column, std::int64_t index) {
      if (index >= index_) return false;
      if (converter_.fits(tile.source.at(row, column))) return true;
      index_ = report_.index = index;
      std::memcpy(report_.value, tile.source.at(row, column), converter_.source_size());
      return false;
    });
  }

 private:
  static constexpr std::int64_t none = std::numeric_limits<std::int64_t>::max();

  const Converter& converter_;
  xc_misfit& report_;
  std::mutex mutex_;
  std::atomic<std::int64_t> index_ = none;
};

class Job {
 public:
  Job(const Copier& copier, const xc_copy& copy)
      : copier_(copier),
        copy_(copy),
        source_size_(copier.converter.source_size()),
        destination_size_(copier.converter.destination_size()),
        is_fill_(std::ranges::all_of(std::span(copy.source->strides, copy.layout->rank),
                                     [](std::int64_t stride) { return stride == 0; })),
        traffic_(position_count(*copy.layout) *
                 (destination_size_ + (is_fill_ ? 0 : source_size_))),
        stores_(copier.resources.stores_for(traffic_)),
        tiling_(*copy.layout, cut_for(copy, stores_)),
        misfit_(copier.converter, *copy.misfit) {}

  xc_status run() {
    copier_.resources.share(tiling_.size(), traffic_, [this](std::int64_t begin, std::int64_t end) {
      run_tiles(begin, end);
    });
    return misfit_.found() ? XC_DOES_NOT_FIT : XC_OK;
  }

 private:
  void run_tiles(std::int64_t begin, std::int64_t end) {
    const bool looks_ahead =
        stores_ != Stores::cached && !is_fill_ &&
        tiling_.largest().size() * std::max(source_size_, destination_size_) <= small_tile;
    std::optional<CopyTile> last;
    Scratch gathered;
    Scratch converted;
    tiling_.for_each(begin, end, [&](const Tile& positions) {
      if (misfit_.precedes(positions)) return;
      const CopyTile tile{positions, positions.grid<const std::byte>(*copy_.source),
                          positions.grid<std::byte>(*copy_.destination)};
      if (looks_ahead) {
        // Most often, the next tile is as far from this one as this one is from the last.
        if (last) {
          prefetch_grid(tile.source, tile.source.first - last->source.first, tile, source_size_);
          prefetch_grid(tile.destination, tile.destination.first - last->destination.first, tile,
                        destination_size_);
        }
        last = tile;
      }
      if (!(is_fill_ ? fill(tile) : convert(tile, gathered, converted))) misfit_.search(tile);
    });
    if (stores_ == Stores::streamed) finish_streaming();
  }

  bool convert(const CopyTile& tile, Scratch& gathered, Scratch& converted) const {
    const Converter& converter = copier_.converter;
    const bool scatters = !is_usable(tile.destination, tile, destination_size_);
    const bool gathers = !is_usable(tile.source, tile, source_size_);
    if (converter.is_identity() && (scatters || (gathers && stores_ == Stores::cached))) {
      copier_.move_source(tile.source, tile.destination, tile.rows, tile.columns);
      return true;
    }

    SourceGrid source = tile.source;
    if (gathers) {
      const DestinationGrid packed{gathered.bytes.data(), tile.columns * source_size_,
                                   source_size_};
      copier_.move_source(source, packed, tile.rows, tile.columns);
      source = {packed.first, packed.row_stride, packed.column_stride};
    }
    if (!scatters) return convert_rows(source, tile.destination, tile, stores_);

    const DestinationGrid packed{converted.bytes.data(), tile.columns * destination_size_,
                                 destination_size_};
    const bool fit = convert_rows(source, packed, tile, Stores::cached);
    copier_.move_destination({packed.first, packed.row_stride, packed.column_stride},
                             tile.destination, tile.rows, tile.columns);
    return fit;
  }

  /// Requires contiguous rows on both sides.
  bool convert_rows(const SourceGrid& source, const DestinationGrid& destination,
                    const CopyTile& tile, Stores stores) const {
    const bool as_one =
        tile.is_packed(source, source_size_) && tile.is_packed(destination, destination_size_);
    const std::int64_t length = as_one ? tile.rows * tile.columns : tile.columns;
    // What follows a short row is not the rest of its line of memory, but the rows below it.
    const bool looks_down =
        !as_one && stores == Stores::prefetched && length * destination_size_ <= prefetch_distance;
    const std::int64_t below = divide_up(prefetch_distance, length * destination_size_);
    if (looks_down) stores = Stores::cached;
    bool fit = true;
    for (std::int64_t row = 0; row < (as_one ? 1 : tile.rows); ++row) {
      if (looks_down) {
        prefetch(destination.at(row + below, 0), length * destination_size_);
        if (source.first == tile.source.first)
          prefetch(source.at(row + below, 0), length * source_size_);
      }
      fit = copier_.converter.convert(source.at(row, 0), destination.at(row, 0), length, stores) &&
            fit;
    }
    return fit;
  }

  bool fill(const CopyTile& tile) const {
    std::array<std::byte, sizeof(std::uint64_t)> element;
    if (!copier_.converter.convert(tile.source.first, element.data(), 1)) return false;
    const SourceGrid repeated{element.data(), 0, 0};
    if (!is_usable(tile.destination, tile, destination_size_)) {
      copier_.move_destination(repeated, tile.destination, tile.rows, tile.columns);
      return true;
    }

    const bool as_one = tile.is_packed(tile.destination, destination_size_);
    const std::int64_t length = as_one ? tile.rows * tile.columns : tile.columns;
    const bool is_byte_fill = std::count(element.begin(), element.begin() + destination_size_,
                                         element[0]) == destination_size_;
    alignas(cache_line) std::array<std::byte, 1024> pattern;
    const std::int64_t period =
        std::min<std::int64_t>(length, std::ssize(pattern) / destination_size_);
    copier_.move_destination(repeated, {pattern.data(), 0, destination_size_}, 1, period);
    for (std::int64_t row = 0; row < (as_one ? 1 : tile.rows); ++row) {
      if (is_byte_fill && stores_ != Stores::streamed) {
        std::memset(tile.destination.at(row, 0), static_cast<int>(element[0]),
                    length * destination_size_);
        continue;
      }
      for (std::int64_t done = 0; done < length; done += period) {
        copier_.identity.convert(pattern.data(), tile.destination.at(row, done),
                                 std::min(period, length - done), stores_);
      }
    }
    return true;
  }

  const Copier& copier_;
  const xc_copy& copy_;
  std::int64_t source_size_;
  std::int64_t destination_size_;
  bool is_fill_;
  std::int64_t traffic_;
  Stores stores_;
  Tiling tiling_;
  FirstMisfit misfit_;
};

}  // namespace

Copier::Copier(const Resources& shared, xc_dtype from, xc_dtype to, xc_mode mode)
    : resources(shared),
      converter(shared.target, from, to, mode),
      identity(shared.target, to, to, mode),
      move_source(move_kernel(shared.target, converter.source_size())),
      move_destination(move_kernel(shared.target, converter.destination_size())) {}

xc_status Copier::run(const xc_copy& copy) const {
  const DefaultFloatEnvironment environment;
  const xc_operand& source = *copy.source;
  const xc_operand& destination = *copy.destination;
  const std::int64_t count = copy.layout->extents[0];
  // Two kinds of copy need no tiles, unless they fail and the culprit must be found: a small
  // contiguous one, and a large permutation.
  if (copy.layout->rank == 1 && source.strides[0] == converter.source_size() &&
      destination.strides[0] == converter.destination_size() &&
      count * (source.strides[0] + destination.strides[0]) < resources.parallel_threshold() &&
      converter.convert(static_cast<const std::byte*>(source.handle) + source.offset,
                        static_cast<std::byte*>(destination.handle) + destination.offset, count)) {
    return XC_OK;
  }
  if (needs_boxes(*this, copy) && copy_in_boxes(*this, copy)) return XC_OK;
  return Job(*this, copy).run();
}

}  // namespace crosscast::cpu
