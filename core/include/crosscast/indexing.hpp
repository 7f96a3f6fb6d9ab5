/// @file
/// Reading and writing elements through indices and masks. See docs/indexing.md.
///
/// Indices are integers of any dtype and shape, and a negative one counts from the end. For the
/// first that is out of range, these throw Error with the code `out_of_bounds`. After that error,
/// or a ConversionError, nothing has been written.
#pragma once

#include <optional>
#include <vector>

#include "crosscast/combination.hpp"
#include "crosscast/detail/export.hpp"
#include "crosscast/expression.hpp"

namespace crosscast {

/// A new array, in whose shape that of the indices takes the place of the axis.
CROSSCAST_API Array take(const Expression& values, const Expression& indices, int axis = 0);
/// The same with an index for each of several axes, from `first_axis` on. They broadcast together.
CROSSCAST_API Array take_points(const Expression& values, const std::vector<Expression>& indices,
                                int first_axis = 0);

/// Writes to the elements that `take` would read. The values broadcast to the shape that it would
/// give. Where an index repeats, the last value stays; or with `combine`, which must commute, the
/// element is combined with them all.
CROSSCAST_API void scatter(const Array& destination, const Expression& indices,
                           const Expression& values, int axis = 0,
                           const std::optional<Combination>& combine = std::nullopt);
/// The same, to the elements that `take_points` would read.
CROSSCAST_API void scatter_points(const Array& destination, const std::vector<Expression>& indices,
                                  const Expression& values, int first_axis = 0,
                                  const std::optional<Combination>& combine = std::nullopt);

/// NumPy's `values[mask]`. The mask is of bools, and has the shape of the leading axes, which
/// become one axis with an element for each that is true.
CROSSCAST_API Array take_where(const Expression& values, const Expression& mask);
/// NumPy's `destination[mask] = values`.
CROSSCAST_API void scatter_where(const Array& destination, const Expression& mask,
                                 const Expression& values);

/// Joins parts along one of their axes, in the dtype that they promote to.
CROSSCAST_API Array concatenate(const std::vector<Expression>& parts, int axis = 0);
/// Joins parts of one shape along a new axis.
CROSSCAST_API Array stack(const std::vector<Expression>& parts, int axis = 0);

}  // namespace crosscast
