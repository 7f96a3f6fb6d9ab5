// The inner loops, as one SIMD target builds them. None needs aligned memory.
#pragma once

#include <cstddef>
#include <cstdint>

#include "crosscast/abi.h"

namespace crosscast::cpu {

inline constexpr std::int64_t cache_line = 64;

/// Converts contiguous elements. Requires the default floating-point environment.
struct ConvertKernel {
  /// `count` is a multiple of `lanes`. Writes every element, and returns whether all of them fit.
  bool (*run)(const std::byte* source, std::byte* destination, std::int64_t count);
  std::int64_t lanes;
};

/// Requires two different built-in dtypes, and a mode that sdk::canonical_mode gave. Rounding to
/// odd has no kernel, and gives a null one.
ConvertKernel convert_kernel(std::int64_t target, xc_dtype from, xc_dtype to, xc_mode mode);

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

/// A memcpy whose stores bypass the caches. Another thread sees them only after `finish_streaming`.
using StreamKernel = void (*)(const std::byte* source, std::byte* destination, std::int64_t size);
StreamKernel stream_kernel(std::int64_t target);
void finish_streaming();

}  // namespace crosscast::cpu
