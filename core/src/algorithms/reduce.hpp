// The reductions that plugins do, which the statistics are made of.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "algorithms/operands.hpp"

namespace crosscast::detail {

/// Some of the axes of a shape.
class ReducedAxes {
 public:
  /// Throws Error for an axis that is out of range, or given twice.
  ReducedAxes(const Dims& shape, const Dims& axes);
  /// All of them.
  explicit ReducedAxes(const Dims& shape);

  /// The shape with the extent one on these axes, and on all the others.
  Dims kept_shape() const { return shape_with_ones(true); }
  Dims reduced_shape() const { return shape_with_ones(false); }
  /// How many values make each result.
  std::int64_t count() const { return element_count(reduced_shape()); }
  bool contains(std::size_t axis) const { return is_reduced_[axis]; }

  /// A view of results in the kept shape, without these axes unless they are to stay.
  Array finish(const Array& results, bool keepdims) const;

 private:
  Dims shape_with_ones(bool on_reduced) const;

  Dims shape_;
  std::vector<bool> is_reduced_;
};

/// One element of the combiner's dtype, on the host.
Array reduce_whole(const Expression& values, const Combiner& combiner);
/// In the kept shape and the combiner's dtype, on the values' device.
Array reduce_axes(const Expression& values, const ReducedAxes& axes, const Combiner& combiner);
/// In the kept shape: the sum of the squared distances from the mean, if the device can find that
/// in one pass. Requires a value for each result.
std::optional<Array> squared_deviations(const Expression& reals, const ReducedAxes& axes);
/// In the kept shape: the int64 position of the first extreme, with Fold::min or Fold::max.
Array find_extremes(const Expression& values, const ReducedAxes& axes, Fold fold);

}  // namespace crosscast::detail
