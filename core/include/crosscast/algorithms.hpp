/// @file
/// Reduce, scan and sort whole arrays, on the device of their input. See docs/algorithms.md.
#pragma once

#include <cstdint>
#include <optional>
#include <utility>

#include "crosscast/detail/export.hpp"
#include "crosscast/expression.hpp"
#include "crosscast/function.hpp"

namespace crosscast {

// A reduction takes any shape, and computes its expression as it goes.

/// Integers and bools add up in 64 bits, and narrow floats in float32, which is then the result's
/// dtype. A float sum is pairwise, and the same on every run and for any number of threads.
CROSSCAST_API Scalar sum(const Expression& values);
/// In the dtype of `sum`. It is 1 if there is no value.
CROSSCAST_API Scalar prod(const Expression& values);
/// Of integers and bools in float64, and of narrow floats in float32. NaN if there is no value.
CROSSCAST_API Scalar mean(const Expression& values);
/// The squared distances from the mean, summed and divided by the count less `ddof`.
CROSSCAST_API Scalar var(const Expression& values, double ddof = 0);
/// The least value, or NaN if any value is. Throws Error if there is none.
CROSSCAST_API Scalar min(const Expression& values);
/// As `min`, for the greatest value.
CROSSCAST_API Scalar max(const Expression& values);
/// The row-major position of the first NaN, or else of the first least value.
CROSSCAST_API std::int64_t argmin(const Expression& values);
/// As `argmin`, for the greatest value.
CROSSCAST_API std::int64_t argmax(const Expression& values);

/// With `T combine(T, T)`, which must be associative and commutative. The values are converted to T
/// in the mode `checked`. Throws Error if there is neither a value nor `initial`.
CROSSCAST_API Scalar reduce(const Expression& values, const Function& combine,
                            std::optional<Scalar> initial = std::nullopt);
/// The same where T is a short vector. The result is a host array of its lanes.
CROSSCAST_API Array reduce_vectors(const Expression& values, const Function& combine);

// The rest take one axis, and give new arrays.

/// Element k of the result combines values 0 to k: by addition, in the values' dtype; or by
/// `T combine(T, T)`, which must be associative but need not commute.
CROSSCAST_API Array inclusive_scan(const Expression& values,
                                   const std::optional<Function>& combine = std::nullopt);
/// Element k combines `initial`, which is one value, and values 0 to k - 1.
CROSSCAST_API Array exclusive_scan(const Expression& values, const Expression& initial = 0,
                                   const std::optional<Function>& combine = std::nullopt);

/// From low to high with NaN last; or stably, by `bool less(T, T)`, where T holds the keys exactly.
CROSSCAST_API Array sort(const Expression& keys,
                         const std::optional<Function>& less = std::nullopt);
/// Gives the sorted keys, and `values` with its first axis in their order. It is stable.
CROSSCAST_API std::pair<Array, Array> sort_by_key(
    const Expression& keys, const Expression& values,
    const std::optional<Function>& less = std::nullopt);

/// From high to low with NaN first, as fast as `sort` with no comparator.
CROSSCAST_API Array sort_descending(const Expression& keys);
/// It is stable too, so the values of equal keys are not reversed.
CROSSCAST_API std::pair<Array, Array> sort_by_key_descending(const Expression& keys,
                                                             const Expression& values);

}  // namespace crosscast
