// What the bindings need of expressions beyond the public API.
#pragma once

#include <functional>

#include "crosscast/detail/export.hpp"
#include "crosscast/expression.hpp"

namespace crosscast::detail {

/// Where it would be evaluated. Throws Error if it has no device.
CROSSCAST_API Device device_of(const Expression& expression);

/// Slices, indexes or permutes an array, or gives it axes of length one.
using View = std::function<Array(const Array&)>;

/// The same view of an expression, which computes only what it shows. It is for evaluating at once,
/// since it takes constant arrays as they are now. Requires an expression with a device.
CROSSCAST_API Expression viewed(const Expression& expression, const View& view);

/// What to assign to an array of this shape and dtype, for it to be rounded as a copy would be.
CROSSCAST_API Expression rounded_for(const Expression& value, const Dims& shape, DType dtype,
                                     const Rounding& rounding, Mode mode);

/// For each value, as an int64, how many elements of a sorted vector come before it, with NaN last.
/// With `counts_equals`, so do those that equal it.
CROSSCAST_API Expression rank_among(const Array& sorted, const Expression& values,
                                    bool counts_equals);

}  // namespace crosscast::detail
