// A copy runs block by block, and a block in one of these ways:
//   fill       every source element is the same one: convert it once, and repeat it
//   direct     both sides' rows are contiguous: convert from one to the other
//   gathered   the source's are not: move the block into scratch space, transposing it if need be
//   scattered  the destination's are not: convert into scratch space, and move that out
#include "copy.hpp"

#include <algorithm>
#include <array>
#include <cstdlib>
#include <cstring>
#include <optional>
#include <span>

#include "blocks.hpp"
#include "crosscast/sdk/detail/first_failure.hpp"
#include "elements.hpp"
#include "float_environment.hpp"
#include "permutation.hpp"
#include "transposition.hpp"

namespace crosscast::cpu {
namespace {

/// A call for each row costs more than packing rows together, up to this many elements.
constexpr std::int64_t short_row = 32;

/// The bytes of scratch space that a thread has for each side of a block.
constexpr std::int64_t block_buffer_size = 32 << 10;
/// The most elements that a large copy takes at a time, in which the Converter interleaves runs.
constexpr std::int64_t long_run = 1 << 18;

/// A block of no more bytes than this is over before the hardware's prefetcher has seen a pattern.
constexpr std::int64_t small_block = 4 << 10;

BlockSize block_size_for(const xc_copy& copy, Stores stores) {
  const xc_layout& layout = *copy.layout;
  const std::int64_t last = layout.rank - 1;
  const std::int64_t source_size = sdk::format_of(copy.source->dtype).size();
  const std::int64_t destination_size = sdk::format_of(copy.destination->dtype).size();
  const std::int64_t size = std::max(source_size, destination_size);
  BlockSize wanted{.area = block_buffer_size / size,
                   .row_axis = densest_axis(layout, copy.source->strides)};

  if (wanted.row_axis == last && layout.extents[last] > wanted.area &&
      copy.source->strides[last] == source_size &&
      copy.destination->strides[last] == destination_size) {
    // Contiguous rows need no scratch space.
    wanted.area = std::clamp(position_count(layout) / 8 & -cache_line, wanted.area, long_run);
  } else if (stores != Stores::cached && wanted.row_axis != last) {
    // Short turns of reading and of writing overlap.
    wanted.area /= 4;
  }
  if (stores != Stores::cached) wanted.skew = skew_for(*copy.destination, destination_size);
  return wanted;
}

/// The gaps between a source's elements pass through the caches too.
std::int64_t bytes_read_for_each(const xc_copy& copy, std::int64_t size) {
  const std::int64_t* strides = copy.source->strides;
  return std::clamp(std::abs(strides[densest_axis(*copy.layout, strides)]), size,
                    std::max(size, cache_line));
}

/// A block, and where its elements are on both sides.
struct CopyBlock : Block {
  SourceGrid source;
  DestinationGrid destination;
};

/// Room for one side of a block.
struct Scratch {
  alignas(cache_line) std::array<std::byte, block_buffer_size> bytes;
};

/// Whether a contiguous loop can work on this side where it is.
template <class Byte>
bool is_usable(const Grid<Byte>& grid, const Block& block, std::int64_t size) {
  return block.is_packed(grid, size) || (grid.column_stride == size && block.columns > short_row);
}

/// Asks for a block's worth of contiguous rows or columns, `shift` bytes on from these.
template <class Byte>
void prefetch_grid(const Grid<Byte>& grid, std::int64_t shift, const Block& block,
                   std::int64_t size) {
  if (grid.column_stride == size) {
    for (std::int64_t row = 0; row < block.rows; ++row)
      prefetch(grid.at(row, 0) + shift, block.columns * size);
  } else if (grid.row_stride == size) {
    for (std::int64_t column = 0; column < block.columns; ++column)
      prefetch(grid.at(0, column) + shift, block.rows * size);
  }
}

class BlockedCopy {
 public:
  BlockedCopy(const Copier& copier, const xc_copy& copy)
      : copier_(copier),
        copy_(copy),
        source_size_(copier.converter.source_size()),
        destination_size_(copier.converter.destination_size()),
        is_fill_(!copier.converter.is_stochastic() &&
                 std::ranges::all_of(std::span(copy.source->strides, copy.layout->rank),
                                     [](std::int64_t stride) { return stride == 0; })),
        traffic_(position_count(*copy.layout) *
                 (destination_size_ + (is_fill_ ? 0 : bytes_read_for_each(copy, source_size_)))),
        stores_(copier.resources.stores_for(traffic_)),
        blocks_(*copy.layout, block_size_for(copy, stores_)) {}

  xc_status run() {
    copier_.resources.parallel_for(
        blocks_.size(), traffic_,
        [this](std::int64_t begin, std::int64_t end) { run_blocks(begin, end); });
    const std::optional<xc_misfit>& misfit = failure_.get();
    if (!misfit) return XC_OK;
    report(*misfit, *copy_.misfit);
    return XC_DOES_NOT_FIT;
  }

 private:
  void run_blocks(std::int64_t begin, std::int64_t end) {
    const bool looks_ahead =
        stores_ != Stores::cached && !is_fill_ &&
        blocks_.largest().size() * std::max(source_size_, destination_size_) <= small_block;
    std::optional<CopyBlock> last;
    Scratch gathered;
    Scratch converted;
    InterruptPoll poll(copier_.resources, 16);
    blocks_.for_each(begin, end, [&](const Block& positions) {
      poll();
      if (failure_.found() && !failure_.could_be_at(positions.lowest_index())) return;
      const CopyBlock block{positions, positions.grid<const std::byte>(*copy_.source),
                            positions.grid<std::byte>(*copy_.destination)};
      if (looks_ahead) {
        // Most often, the next block is as far from this one as this one is from the last.
        if (last) {
          prefetch_grid(block.source, block.source.first - last->source.first, block, source_size_);
          prefetch_grid(block.destination, block.destination.first - last->destination.first, block,
                        destination_size_);
        }
        last = block;
      }
      if (!(is_fill_ ? fill(block) : convert(block, gathered, converted))) find_misfit(block);
    });
    if (stores_ == Stores::streamed) finish_streaming();
  }

  /// An older host's xc_copy has no seed, but it asks for no rounding either.
  Draws draws_at(std::int64_t index, std::int64_t stride = 1) const {
    if (!copier_.converter.is_stochastic()) return {};
    return {copy_.seed, copy_.first_draw + index, stride};
  }

  void find_misfit(const CopyBlock& block) {
    block.search([&](std::int64_t row, std::int64_t column, std::int64_t index) {
      if (!failure_.could_be_at(index)) return false;
      const std::byte* element = block.source.at(row, column);
      if (copier_.converter.fits(element, draws_at(index))) return true;
      failure_.report(index, misfit_at(index, element, source_size_));
      return false;
    });
  }

  /// Gathers and converts a few cache lines by turns, so that reads and writes are both always
  /// under way.
  bool convert_in_pieces(const CopyBlock& block, Scratch& gathered) const {
    constexpr std::int64_t piece = 512;
    // Short rows take a shuffle, which must be worked out again for each piece.
    constexpr std::int64_t piece_of_rows = 4 << 10;
    const std::int64_t rows = std::max(piece_of_rows / (block.columns * source_size_) & -cache_line,
                                       block.columns > short_row ? 1 : cache_line);
    const std::int64_t columns = block.rows == 1 ? piece : block.columns;
    bool fit = true;
    for (std::int64_t row = 0; row < block.rows; row += rows) {
      for (std::int64_t column = 0; column < block.columns; column += columns) {
        const std::int64_t height = std::min(rows, block.rows - row);
        const std::int64_t width = std::min(columns, block.columns - column);
        copier_.move_source(
            {block.source.at(row, column), block.source.row_stride, block.source.column_stride},
            {gathered.bytes.data(), width * source_size_, source_size_}, height, width);
        fit &= copier_.converter.convert(gathered.bytes.data(), block.destination.at(row, column),
                                         height * width, stores_);
      }
    }
    return fit;
  }

  bool convert(const CopyBlock& block, Scratch& gathered, Scratch& converted) const {
    const Converter& converter = copier_.converter;
    const bool scatters = !is_usable(block.destination, block, destination_size_);
    const bool gathers = !is_usable(block.source, block, source_size_);
    if (converter.is_identity() && (scatters || (gathers && stores_ == Stores::cached))) {
      copier_.move_source(block.source, block.destination, block.rows, block.columns);
      return true;
    }

    if (gathers && stores_ != Stores::cached &&
        block.is_packed(block.destination, destination_size_) && !converter.is_stochastic())
      return convert_in_pieces(block, gathered);

    SourceGrid source = block.source;
    if (gathers) {
      const DestinationGrid packed{gathered.bytes.data(), block.columns * source_size_,
                                   source_size_};
      copier_.move_source(source, packed, block.rows, block.columns);
      source = {packed.first, packed.row_stride, packed.column_stride};
    }
    if (!scatters) return convert_rows(source, block.destination, block, stores_);

    const DestinationGrid packed{converted.bytes.data(), block.columns * destination_size_,
                                 destination_size_};
    const bool fit = convert_rows(source, packed, block, Stores::cached);
    copier_.move_destination({packed.first, packed.row_stride, packed.column_stride},
                             block.destination, block.rows, block.columns);
    return fit;
  }

  /// Requires contiguous rows on both sides.
  bool convert_rows(const SourceGrid& source, const DestinationGrid& destination,
                    const CopyBlock& block, Stores stores) const {
    const AffineIndex index = block.affine(copy_.layout->index_origin, copy_.layout->index_strides);
    const bool as_one =
        block.is_packed(source, source_size_) && block.is_packed(destination, destination_size_) &&
        (!copier_.converter.is_stochastic() || block.is_packed(index, index.column_stride));
    const std::int64_t length = as_one ? block.rows * block.columns : block.columns;
    // What follows a short row is not the rest of its line of memory, but the rows below it.
    const bool looks_down =
        !as_one && stores == Stores::prefetched && length * destination_size_ <= prefetch_distance;
    const std::int64_t below = divide_up(prefetch_distance, length * destination_size_);
    if (looks_down) stores = Stores::cached;
    bool fit = true;
    for (std::int64_t row = 0; row < (as_one ? 1 : block.rows); ++row) {
      if (looks_down) {
        prefetch(destination.at(row + below, 0), length * destination_size_);
        if (source.first == block.source.first)
          prefetch(source.at(row + below, 0), length * source_size_);
      }
      fit = copier_.converter.convert(source.at(row, 0), destination.at(row, 0), length, stores,
                                      draws_at(index.at(row, 0), index.column_stride)) &&
            fit;
    }
    return fit;
  }

  bool fill(const CopyBlock& block) const {
    std::array<std::byte, XC_MAX_ELEMENT_SIZE> element;
    if (!copier_.converter.convert(block.source.first, element.data(), 1)) return false;
    const SourceGrid broadcast{element.data(), 0, 0};
    if (!is_usable(block.destination, block, destination_size_)) {
      copier_.move_destination(broadcast, block.destination, block.rows, block.columns);
      return true;
    }

    const bool as_one = block.is_packed(block.destination, destination_size_);
    const std::int64_t length = as_one ? block.rows * block.columns : block.columns;
    const bool is_byte_fill = std::count(element.begin(), element.begin() + destination_size_,
                                         element[0]) == destination_size_;
    alignas(cache_line) std::array<std::byte, 1024> pattern;
    const std::int64_t period =
        std::min<std::int64_t>(length, std::ssize(pattern) / destination_size_);
    copier_.move_destination(broadcast, {pattern.data(), 0, destination_size_}, 1, period);
    for (std::int64_t row = 0; row < (as_one ? 1 : block.rows); ++row) {
      if (is_byte_fill && stores_ != Stores::streamed) {
        std::memset(block.destination.at(row, 0), static_cast<int>(element[0]),
                    length * destination_size_);
        continue;
      }
      for (std::int64_t done = 0; done < length; done += period) {
        copier_.identity.convert(pattern.data(), block.destination.at(row, done),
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
  Blocks blocks_;
  sdk::detail::FirstFailure<xc_misfit> failure_;
};

}  // namespace

Copier::Copier(const Resources& shared, xc_dtype from, xc_dtype to, xc_mode mode,
               xc_rounding rounding)
    : resources(shared),
      converter(shared.target, from, to, mode, rounding),
      identity(shared.target, to, to, mode),
      move_source(shared.target, converter.source_size()),
      move_destination(shared.target, converter.destination_size()) {}

xc_status Copier::run(const xc_copy& copy) const {
  const DefaultFloatEnvironment environment;
  if (converter.is_stochastic()) return BlockedCopy(*this, copy).run();
  const xc_operand& source = *copy.source;
  const xc_operand& destination = *copy.destination;
  const std::int64_t count = copy.layout->extents[0];
  // Two kinds of copy need no blocks, unless they fail and the culprit must be found: a small
  // contiguous one, and a large permutation.
  if (copy.layout->rank == 1 && source.strides[0] == converter.source_size() &&
      destination.strides[0] == converter.destination_size() &&
      count * (source.strides[0] + destination.strides[0]) < resources.parallel_threshold() &&
      converter.convert(first_byte(source), first_byte(destination), count)) {
    return XC_OK;
  }
  if (is_large_transposition(*this, copy)
          ? transpose(*this, copy)
          : is_large_permutation(*this, copy) && permute(*this, copy))
    return XC_OK;
  return BlockedCopy(*this, copy).run();
}

}  // namespace crosscast::cpu
