// Loops that move elements without converting them.
#include "simd/targets.hpp"

#include <hwy/cache_control.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <cstring>
#include <utility>

#include "simd/kernels.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "simd/move.cpp"
#include <hwy/foreach_target.h>

#include "simd/lanes-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace crosscast::cpu::HWY_NAMESPACE {
namespace {

template <class T>
constexpr auto size_of = static_cast<std::int64_t>(sizeof(T));

/// The elements that are moved between one round of prefetching and the next.
template <class T>
constexpr std::int64_t piece_length = 4 * cache_line / size_of<T>;

/// The strides are template arguments where they are known, so that the compiler vectorises.
template <class T, class SourceStride, class DestinationStride>
HWY_INLINE void move_line(const std::byte* HWY_RESTRICT source, SourceStride source_stride,
                          std::byte* HWY_RESTRICT destination, DestinationStride destination_stride,
                          std::int64_t count) {
  for (std::int64_t i = 0; i < count; ++i) {
    T element;
    std::memcpy(&element, source + i * source_stride, sizeof(T));
    std::memcpy(destination + i * destination_stride, &element, sizeof(T));
  }
}

template <class T, class SourceStride, class DestinationStride>
HWY_INLINE void move_rows(const SourceGrid& source, SourceStride source_stride,
                          const DestinationGrid& destination, DestinationStride destination_stride,
                          std::int64_t rows, std::int64_t columns) {
  const std::int64_t stride = source_stride;
  const std::int64_t gap = std::abs(stride);
  // The source is asked for a piece at a time: further along a long row, or in a row below.
  const bool is_dense = gap > 0 && gap <= cache_line;
  const std::int64_t piece = is_dense ? piece_length<T> : columns;
  const std::int64_t span = std::max<std::int64_t>(columns * gap, 1);
  constexpr std::int64_t distance = 2 * prefetch_distance;
  const std::int64_t ahead =
      !is_dense || span > distance || rows == 1
          ? (stride < 0 ? -distance - piece * gap : distance)
          : (distance / span + 1) * source.row_stride - (stride < 0 ? span : 0);
  for (std::int64_t row = 0; row < rows; ++row) {
    for (std::int64_t done = 0; done < columns; done += piece) {
      const std::int64_t count = std::min(piece, columns - done);
      const bool wraps = span > distance && row + 1 < rows && done * gap + distance >= span;
      const std::int64_t to_next_row = wraps ? source.row_stride - columns * stride : 0;
      if (is_dense) prefetch(source.at(row, done) + ahead + to_next_row, count * gap);
      move_line<T>(source.at(row, done), source_stride, destination.at(row, done),
                   destination_stride, count);
    }
  }
}

/// From a few planes, each contiguous, to packed rows.
template <class T, std::int64_t Planes>
void interleave(const SourceGrid& source, std::byte* HWY_RESTRICT destination, std::int64_t rows) {
  constexpr std::int64_t piece = piece_length<T>;
  const std::byte* HWY_RESTRICT first = source.first;
  const std::int64_t plane_stride = source.column_stride;
  for (std::int64_t done = 0; done < rows; done += piece) {
    for (std::int64_t plane = 0; plane < Planes; ++plane) {
      prefetch(source.at(done, plane) + prefetch_distance / 2, piece * size_of<T>);
    }
    for (std::int64_t row = done, end = std::min(done + piece, rows); row < end; ++row) {
      for (std::int64_t plane = 0; plane < Planes; ++plane) {
        T element;
        std::memcpy(&element, first + plane * plane_stride + row * size_of<T>, sizeof(T));
        std::memcpy(destination + (row * Planes + plane) * size_of<T>, &element, sizeof(T));
      }
    }
  }
}

/// A stride of so many elements.
template <class T, std::int64_t Elements>
constexpr std::integral_constant<std::int64_t, Elements * size_of<T>> every{};

template <class T>
void move_elements(SourceGrid source, DestinationGrid destination, std::int64_t rows,
                   std::int64_t columns) {
  constexpr std::int64_t short_row = 8;
  if (columns < short_row && rows > columns) {
    std::swap(source.row_stride, source.column_stride);
    std::swap(destination.row_stride, destination.column_stride);
    std::swap(rows, columns);
  }
  if (destination.column_stride == size_of<T>) {
    // Broadcasts, reversals, and one channel out of two, three or four.
    switch (source.column_stride) {
      case every<T, -1>:
        return move_rows<T>(source, every<T, -1>, destination, every<T, 1>, rows, columns);
      case every<T, 0>:
        return move_rows<T>(source, every<T, 0>, destination, every<T, 1>, rows, columns);
      case every<T, 1>:
        return move_rows<T>(source, every<T, 1>, destination, every<T, 1>, rows, columns);
      case every<T, 2>:
        return move_rows<T>(source, every<T, 2>, destination, every<T, 1>, rows, columns);
      case every<T, 3>:
        return move_rows<T>(source, every<T, 3>, destination, every<T, 1>, rows, columns);
      case every<T, 4>:
        return move_rows<T>(source, every<T, 4>, destination, every<T, 1>, rows, columns);
      default:
        break;
    }
  }
  move_rows<T>(source, source.column_stride, destination, destination.column_stride, rows, columns);
}

#if HWY_TARGET != HWY_SCALAR

/// Shuffles are cheapest within blocks of this many bytes.
constexpr std::int64_t block_size = 16;

/// Packs rows that are so short and so close that one shuffle of a vector takes one or several.
/// Gives how many it did: none if they are not, and never those whose vector would pass the end.
template <class D>
std::int64_t shuffle_rows(D lanes, const SourceGrid& source, std::byte* destination,
                          std::int64_t rows, std::int64_t columns, std::int64_t size) {
  constexpr std::int64_t fewest_rows = 64;  // Fewer do not repay working out the shuffle.
  using Pick = hn::TFromD<D>;
  constexpr std::int64_t unit = size_of<Pick>;
  constexpr std::int64_t width = hn::MaxLanes(D()) * unit;
  const std::int64_t lowest = std::min<std::int64_t>((columns - 1) * source.column_stride, 0);
  const std::int64_t span = (columns - 1) * std::abs(source.column_stride) + size;
  const std::int64_t packed = columns * size;
  const std::int64_t stride = source.row_stride;
  if (stride <= 0 || stride > cache_line || std::max(span, packed) > width || rows < fewest_rows ||
      (size | stride | source.column_stride) % unit != 0) {
    return 0;
  }

  const std::int64_t together = std::min((width - span) / stride + 1, width / packed);
  std::array<Pick, width / unit> picks{};
  auto pick = picks.begin();
  for (std::int64_t row = 0; row < together; ++row) {
    for (std::int64_t column = 0; column < columns; ++column) {
      const std::int64_t first = (row * stride + column * source.column_stride - lowest) / unit;
      for (std::int64_t k = 0; k < size / unit; ++k) *pick++ = static_cast<Pick>(first + k);
    }
  }
  const auto order = hn::LoadU(lanes, picks.data());
  const std::int64_t safe_rows = rows - width / std::min(stride, packed) - 1;
  const std::byte* const first = source.first + lowest;
  std::int64_t row = 0;
  for (; row < safe_rows; row += together) {
    hwy::Prefetch(first + row * stride + 2 * prefetch_distance);
    const auto loaded = load(lanes, first + row * stride);
    if constexpr (unit == 1) {
      store(hn::TableLookupBytes(loaded, order), destination + row * packed);
    } else {
      store(hn::TableLookupLanes(loaded, hn::IndicesFromVec(lanes, order)),
            destination + row * packed);
    }
  }
  return row;
}

/// Transposes the square that each block makes with the same block of the other vectors.
template <class D, class V, std::size_t Side>
HWY_INLINE void transpose_within_blocks(D lanes, V (&vectors)[Side]) {
  // Each perfect shuffle moves one bit from a vector's number to a lane's.
#pragma GCC unroll 4
  for (std::size_t moved = 1; moved < Side; moved *= 2) {
    V shuffled[Side];
    for (std::size_t k = 0; k < Side / 2; ++k) {
      shuffled[2 * k] = hn::InterleaveLower(lanes, vectors[k], vectors[k + Side / 2]);
      shuffled[2 * k + 1] = hn::InterleaveUpper(lanes, vectors[k], vectors[k + Side / 2]);
    }
    for (std::size_t k = 0; k < Side; ++k) vectors[k] = shuffled[k];
  }
}

/// Transposes the square of blocks that one, two or four vectors make.
template <class D, class V, std::size_t Side>
HWY_INLINE void transpose_blocks(D lanes, V (&vectors)[Side]) {
  for (std::size_t k = 0; Side == 4 && k < Side; k += 2) {
    const V even = vectors[k];
    vectors[k] = hn::OddEvenBlocks(hn::SwapAdjacentBlocks(vectors[k + 1]), even);
    vectors[k + 1] = hn::OddEvenBlocks(vectors[k + 1], hn::SwapAdjacentBlocks(even));
  }
  for (std::size_t k = 0; k < Side / 2; ++k) {
    const V lower = vectors[k];
    vectors[k] = hn::ConcatLowerLower(lanes, vectors[k + Side / 2], lower);
    vectors[k + Side / 2] = hn::ConcatUpperUpper(lanes, vectors[k + Side / 2], lower);
  }
}

/// Transposes a square whose sides are vectors. It meets each of them once, so it does not matter
/// if their strides put them all in one set of the cache.
template <class D>
HWY_INLINE void transpose_square(D lanes, SourceGrid source, DestinationGrid destination) {
  constexpr std::int64_t side = block_size / size_of<hn::TFromD<D>>;
  constexpr std::int64_t blocks = hn::MaxLanes(D()) / side;
  hn::Vec<D> bands[blocks][side];
  for (std::int64_t band = 0; band < blocks; ++band) {
    for (std::int64_t k = 0; k < side; ++k)
      bands[band][k] = load(lanes, source.at(0, band * side + k));
    transpose_within_blocks(lanes, bands[band]);
  }
  for (std::int64_t k = 0; k < side; ++k) {
    hn::Vec<D> rows[blocks];
    for (std::int64_t band = 0; band < blocks; ++band) rows[band] = bands[band][k];
    transpose_blocks(lanes, rows);
    for (std::int64_t band = 0; band < blocks; ++band)
      store(rows[band], destination.at(band * side + k, 0));
  }
}

/// Requires a source whose columns are contiguous and a destination whose rows are. Returns false
/// if a side is shorter than a block.
template <class D>
bool transpose(D lanes, SourceGrid source, DestinationGrid destination, std::int64_t rows,
               std::int64_t columns) {
  constexpr auto side = static_cast<std::int64_t>(hn::MaxLanes(D()));
  constexpr std::int64_t size = size_of<hn::TFromD<D>>;
  if (std::min(rows, columns) < side) {
    if constexpr (side * size > block_size) {
      return transpose(hn::Half<D>(), source, destination, rows, columns);
    }
    return false;
  }
  // The columns are too short and too many for the hardware's prefetcher. A strip of a band asks
  // for a later strip, and a larger block for its own next columns.
  const bool is_strip = rows * size <= cache_line;
  // The last square of a row or a column overlaps the one before it.
  for (std::int64_t left = 0; left < columns; left += side) {
    const std::int64_t column = std::min(left, columns - side);
    const std::int64_t next = std::min(left + side, columns - side);
    for (std::int64_t top = 0; top < rows; top += side) {
      const std::int64_t row = std::min(top, rows - side);
      const std::byte* later =
          is_strip ? source.at(row, column) + 2 * cache_line : source.at(row, next);
      for (std::int64_t k = 0; k < side; ++k) hwy::Prefetch(later + k * source.column_stride);
      transpose_square(lanes, {source.at(row, column), size, source.column_stride},
                       {destination.at(row, column), destination.row_stride, size});
    }
  }
  return true;
}

#endif

/// Repeats the first element of each row along it. Requires contiguous rows of a vector or more.
template <class D>
void fill_rows(D lanes, SourceGrid source, DestinationGrid destination, std::int64_t rows,
               std::int64_t columns) {
  constexpr auto width = static_cast<std::int64_t>(hn::MaxLanes(D()));
  for (std::int64_t row = 0; row < rows; ++row) {
    hn::TFromD<D> element;
    std::memcpy(&element, source.at(row, 0), sizeof(element));
    const auto repeated = hn::Set(lanes, element);
    for (std::int64_t column = 0; column < columns - width; column += width)
      store(repeated, destination.at(row, column));
    store(repeated, destination.at(row, columns - width));
  }
}

template <class T>
void move(const SourceGrid& source, const DestinationGrid& destination, std::int64_t rows,
          std::int64_t columns) {
  const hn::ScalableTag<T> lanes;
  if (source.column_stride == 0 && destination.column_stride == size_of<T> &&
      std::cmp_greater_equal(columns, hn::MaxLanes(lanes))) {
    return fill_rows(lanes, source, destination, rows, columns);
  }
  // One element of each row of a block, which is too little to repay any of the choices below.
  if (rows == 1 && columns == 1) return move_line<T>(source.first, 0, destination.first, 0, 1);

  const bool packs =
      destination.column_stride == size_of<T> && destination.row_stride == columns * size_of<T>;
  if (packs && source.row_stride == size_of<T> && rows > columns) {
    if (columns == 2) return interleave<T, 2>(source, destination.first, rows);
    if (columns == 3) return interleave<T, 3>(source, destination.first, rows);
    if (columns == 4) return interleave<T, 4>(source, destination.first, rows);
  }
  std::int64_t done = 0;
#if HWY_TARGET != HWY_SCALAR
  if (source.row_stride == size_of<T> && destination.column_stride == size_of<T> &&
      transpose(lanes, source, destination, rows, columns)) {
    return;
  }
  // Words can cross between the blocks of a vector, and bytes cannot.
  using Shuffled = std::conditional_t<size_of<T> >= 4, hn::ScalableTag<std::uint32_t>,
                                      hn::FixedTag<std::uint8_t, block_size>>;
  if (packs) done = shuffle_rows(Shuffled(), source, destination.first, rows, columns, size_of<T>);
#endif
  move_elements<T>({source.at(done, 0), source.row_stride, source.column_stride},
                   {destination.at(done, 0), destination.row_stride, destination.column_stride},
                   rows - done, columns);
}

MoveKernel find_move(std::int64_t element_size) {
  switch (element_size) {
    case 1:
      return &move<std::uint8_t>;
    case 2:
      return &move<std::uint16_t>;
    case 4:
      return &move<std::uint32_t>;
    default:
      return &move<std::uint64_t>;
  }
}

}  // namespace
}  // namespace crosscast::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace crosscast::cpu {

MoveKernel move_kernel(std::int64_t target, std::int64_t element_size) {
  return CROSSCAST_FOR_TARGET(target, find_move)(element_size);
}

}  // namespace crosscast::cpu
#endif
