// The inner loops, as one SIMD target builds them. Elements need not be aligned.
#pragma once

#include <cstddef>
#include <cstdint>

#include "crosscast/abi.h"

namespace crosscast::cpu {

inline constexpr std::int64_t cache_line = 64;

/// How many bytes ahead of its work a core that follows one run of memory should be asking.
inline constexpr std::int64_t prefetch_distance = 2048;

/// Asks for every cache line of some bytes, which need not exist.
[[gnu::always_inline]] inline void prefetch(const std::byte* first, std::int64_t size) {
  const auto start = reinterpret_cast<std::uintptr_t>(first);
  for (std::uintptr_t line = start & -cache_line; line < start + size; line += cache_line) {
    __builtin_prefetch(reinterpret_cast<const void*>(line));
  }
}

/// How a loop meets memory. All but the first prefetch the source.
enum class Stores {
  cached,
  /// Into lines that are asked for ahead of time.
  prefetched,
  /// Past the caches, so that a line need not be read before it is written. The destination must
  /// start a cache line, and another thread sees it only after `finish_streaming`.
  streamed
};

void finish_streaming();

/// Converts contiguous elements. Requires the default floating-point environment.
struct ConvertKernel {
  /// `count` is a multiple of `lanes`. Writes every element, and returns whether all of them fit.
  bool (*run)(const std::byte* source, std::byte* destination, std::int64_t count, Stores stores);
  std::int64_t lanes;  ///< They fill no more than a cache line of the destination.
};

/// Requires real dtypes, and a mode that sdk::canonical_mode gave. Every pair of sdk::formats has a
/// kernel in each of sdk::modes. For anything else it may be null.
ConvertKernel convert_kernel(std::int64_t target, xc_dtype from, xc_dtype to, xc_mode mode);
/// The kernels that are not among those: see low_bit.cpp.
ConvertKernel low_bit_kernel(std::int64_t target, xc_dtype from, xc_dtype to, xc_mode mode);

/// From a complex dtype to its part: the real value that is to go on to `to` in this mode.
ConvertKernel real_part_kernel(std::int64_t target, xc_dtype from, xc_dtype to, xc_mode mode);
/// From a complex dtype's part to that dtype.
ConvertKernel to_complex_kernel(std::int64_t target, xc_dtype to);

/// Where the elements of a rectangle are.
template <class Byte>
struct Grid {
  Byte* first;
  std::int64_t row_stride;
  std::int64_t column_stride;

  Byte* at(std::int64_t row, std::int64_t column) const {
    return first + row * row_stride + column * column_stride;
  }
};
using SourceGrid = Grid<const std::byte>;
using DestinationGrid = Grid<std::byte>;

/// Copies a rectangle of elements unchanged, between any strides.
using MoveKernel = void (*)(const SourceGrid& source, const DestinationGrid& destination,
                            std::int64_t rows, std::int64_t columns);
MoveKernel move_kernel(std::int64_t target, std::int64_t element_size);

}  // namespace crosscast::cpu
