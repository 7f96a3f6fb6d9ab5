// The loops of the built-in combiners, on aligned values. Their order of operations goes by cache
// lines, so it is the same for every width of vector.
#pragma once

#include <cstdint>

#include "crosscast/abi_algorithms.h"

namespace crosscast::cpu {

/// A core reads memory fastest when it follows several runs of it at once.
inline constexpr std::int64_t runs_at_once = 4;

struct FoldKernels {
  /// Combines two runs place by place. `results` may be `left`.
  void (*pairs)(const void* left, const void* right, std::int64_t count, void* results);
  /// The same for `runs_at_once` runs that lie end to end.
  void (*runs)(const void* values, std::int64_t count, void* results);
  /// Gives one value for each row of a matrix that fits the cache.
  void (*rows)(const void* values, std::int64_t rows, std::int64_t columns, void* results);
  /// An inclusive scan, one value after another. `carry` may be null.
  void (*scan)(const void* carry, const void* values, std::int64_t count, void* results);
};

/// All null unless the combiner is ADD, MULTIPLY, MIN or MAX, and takes the dtype.
FoldKernels fold_kernels(std::int64_t target, std::uint64_t combiner, xc_dtype dtype);

/// How some values lie about their mean, which is `origin + offset`. The origin is one of them, so
/// a large mean costs no digits.
struct Variance {
  double count;
  double origin;
  double offset;
  double squares;  ///< The sum of the squared deviations from the mean.
};

/// Gives one for each row of a matrix that fits the cache.
using VarianceKernel = void (*)(const void* values, std::int64_t rows, std::int64_t columns,
                                Variance* variances);

/// Null unless the dtype is float32 or float64.
VarianceKernel variance_kernel(std::int64_t target, xc_dtype dtype);

/// For each column: an origin, the sum of the distances from it, and that of their squares.
struct Moments {
  double* origins;
  double* distances;
  double* squares;
};

/// Adds the rows of a matrix.
using MomentKernel = void (*)(const float* values, std::int64_t rows, std::int64_t columns,
                              Moments moments);

MomentKernel moment_kernel(std::int64_t target);

}  // namespace crosscast::cpu
