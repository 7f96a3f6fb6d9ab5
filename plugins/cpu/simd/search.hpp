// The loops that find where extremes are, on aligned values.
#pragma once

#include <cstdint>

#include "crosscast/abi_algorithms.h"

namespace crosscast::cpu {

/// Extremes, each with the position at which it was first met.
struct Extremes {
  void* values;
  std::int64_t* positions;
};

/// One value beats another if it is more extreme, or is the only NaN of the two.
struct SearchKernels {
  /// Finds the extreme of each row. Its position is its column, plus `first`.
  void (*rows)(const void* values, std::int64_t rows, std::int64_t columns, std::int64_t first,
               Extremes found);
  /// Takes each of `count` later values that beats the best so far, with the position `position`.
  void (*improve)(Extremes best, const void* values, std::int64_t position, std::int64_t count);
  /// The same for values that have their own positions.
  void (*merge)(Extremes best, Extremes later, std::int64_t count);
  /// The same for the columns of a matrix, whose extremes are known. A position is a row, plus
  /// `first`.
  void (*improve_columns)(Extremes best, const void* extremes, const void* values,
                          std::int64_t rows, std::int64_t columns, std::int64_t first);
};

/// All null unless the combiner is MIN or MAX, and takes the dtype.
SearchKernels search_kernels(std::int64_t target, std::uint64_t combiner, xc_dtype dtype);

}  // namespace crosscast::cpu
