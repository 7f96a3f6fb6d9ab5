// Adds up what a tensor's tiles show.
#pragma once

#include <cstdint>
#include <limits>
#include <map>
#include <optional>

#include "crosscast/array.hpp"
#include "crosscast/formats/detail/reports.hpp"

namespace crosscast::formats {

/// The least and the greatest float64 that a checked conversion to a dtype takes.
struct Range {
  double lowest = -std::numeric_limits<double>::infinity();
  double highest = std::numeric_limits<double>::infinity();
  bool takes_nan = true;
};

Range range_of(const Device& cpu, DType dtype, const Rounding& rounding);

class Statistics {
 public:
  Statistics() = default;
  /// For one tile. The arrays are on the host, with one axis of the same length, and of any dtypes.
  Statistics(std::int64_t position, const Array& values, const Array& others, const Range& range,
             bool with_histogram);

  /// The result is the same in whatever order the tiles come.
  void add(Statistics tile);
  detail::Measures measures() const;

 private:
  struct Squares {
    long double values = 0;
    long double errors = 0;
  };

  template <class Real>
  void count(const Array& values, const Array& others, const Range& range, bool with_histogram,
             Squares& squares);

  detail::Measures counts_;
  std::map<int, std::int64_t> binades_;
  std::map<std::int64_t, Squares> squares_;  ///< By the tiles' positions.
};

}  // namespace crosscast::formats
