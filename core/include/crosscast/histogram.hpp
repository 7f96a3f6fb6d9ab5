/// @file
/// Counting values. See docs/algorithms.md.
///
/// Counts are int64. With weights, which broadcast to the values' shape, they are float64 sums.
#pragma once

#include <cstdint>
#include <optional>
#include <utility>

#include "crosscast/detail/export.hpp"
#include "crosscast/expression.hpp"

namespace crosscast {

/// What `histogram` gives.
struct Histogram {
  Array counts;  ///< One for each bin.
  Array edges;   ///< One more than there are counts.
};

/// With bins of equal width over `range`, or else from the least value to the greatest. A bin has
/// its lower edge, and the last has both. NaN, and whatever is outside the range, is not counted.
CROSSCAST_API Histogram histogram(const Expression& values, std::int64_t bins = 10,
                                  std::optional<std::pair<double, double>> range = std::nullopt,
                                  const std::optional<Expression>& weights = std::nullopt);
/// The same with any edges that do not decrease.
CROSSCAST_API Histogram histogram(const Expression& values, const Array& edges,
                                  const std::optional<Expression>& weights = std::nullopt);

/// How often each integer from 0 to the greatest occurs, with at least `min_length` counts. Throws
/// ConversionError for one that is negative.
CROSSCAST_API Array bincount(const Expression& values, std::int64_t min_length = 0,
                             const std::optional<Expression>& weights = std::nullopt);

}  // namespace crosscast
