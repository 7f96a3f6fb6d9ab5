/// @file
/// Reductions, scans and sorts along axes. See docs/algorithms.md.
///
/// Each gives a new, contiguous array on the device of its input. A negative axis counts from the
/// end. They throw Error for an axis that is out of range, or given twice.
#pragma once

#include <optional>

#include "crosscast/combination.hpp"
#include "crosscast/detail/export.hpp"
#include "crosscast/expression.hpp"

namespace crosscast {

// These follow the rules of `sum`, `min` and the others in algorithms.hpp. With `keepdims`, the
// axes stay in the result, with the extent one.

/// As `sum`, over the given axes. With `keepdims` they stay, with the extent one.
CROSSCAST_API Array sum_along(const Expression& values, const Dims& axes, bool keepdims = false);
/// As `sum_along`, for products.
CROSSCAST_API Array prod_along(const Expression& values, const Dims& axes, bool keepdims = false);
/// As `sum_along`, for the least values.
CROSSCAST_API Array min_along(const Expression& values, const Dims& axes, bool keepdims = false);
/// As `sum_along`, for the greatest values.
CROSSCAST_API Array max_along(const Expression& values, const Dims& axes, bool keepdims = false);
/// As `sum_along`, for means.
CROSSCAST_API Array mean_along(const Expression& values, const Dims& axes, bool keepdims = false);
/// As `sum_along`, for variances. It divides by the count less `ddof`.
CROSSCAST_API Array var_along(const Expression& values, const Dims& axes, bool keepdims = false,
                              double ddof = 0);
/// As `argmin`, over the given axes. A position is the row-major one among those axes.
CROSSCAST_API Array argmin_along(const Expression& values, const Dims& axes, bool keepdims = false);
/// As `argmin_along`, for the greatest values.
CROSSCAST_API Array argmax_along(const Expression& values, const Dims& axes, bool keepdims = false);
/// A function must commute. Its T may be a short vector, if there is no `initial`.
CROSSCAST_API Array reduce_along(const Expression& values, const Combination& combine,
                                 const Dims& axes, bool keepdims = false,
                                 std::optional<Scalar> initial = std::nullopt);

/// As `inclusive_scan`, for each line along the axis.
CROSSCAST_API Array inclusive_scan_along(const Expression& values, int axis,
                                         const Combination& combine = Fold::sum);
/// The same, where each result combines `initial` with the values before its own.
CROSSCAST_API Array exclusive_scan_along(const Expression& values, int axis,
                                         const Expression& initial = 0,
                                         const Combination& combine = Fold::sum);

/// By default from low to high, with NaN last. At most one of the two may be given.
struct SortOrder {
  bool descending = false;  ///< From high to low, with NaN first.
  std::optional<Function> less =
      std::nullopt;  ///< `bool less(T, T)`, where T holds the keys exactly.
};

/// Sorts each line along the axis.
CROSSCAST_API Array sort_along(const Expression& keys, int axis, const SortOrder& order = {});
/// The int64 positions along the axis that sort the keys. It is stable, in either direction.
CROSSCAST_API Array argsort(const Expression& keys, int axis = -1, const SortOrder& order = {});

}  // namespace crosscast
