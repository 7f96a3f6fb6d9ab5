// The geometric built-ins. The bounds are those of the OpenCL C specification's table for float64,
// which are the wider ones.
#pragma once

#include <algorithm>
#include <cmath>
#include <limits>

#include "builtins/call.hpp"

namespace crosscast::conformance::rules {

/// Lanes as numbers. No square of a float64 overflows or underflows as a Real.
struct Point {
  std::array<Real, 4> lanes = {};

  Point(const Call& c, int argument) {
    for (int lane = 0; lane < c.lanes; ++lane) lanes.at(lane) = c.arguments[argument].real(lane);
  }

  Real dot(const Point& other) const {
    Real total = 0;
    for (std::size_t lane = 0; lane < lanes.size(); ++lane)
      total += lanes[lane] * other.lanes[lane];
    return total;
  }
  Real length() const { return std::sqrt(dot(*this)); }
  /// It passes over NaNs.
  Real largest() const {
    Real most = 0;
    for (const Real lane : lanes) most = std::fmax(most, std::fabs(lane));
    return most;
  }
};

inline Point difference(const Call& c) {
  Point point(c, 0);
  for (int lane = 0; lane < c.lanes; ++lane) point.lanes[lane] -= c.arguments[1].real(lane);
  return point;
}

/// A sum of products, which took `steps` operations.
inline Expected products(const Call& c, Real value, int steps) {
  const Real largest = std::max(Point(c, 0).largest(), Point(c, 1).largest());
  if (!std::isfinite(value) || !c.can_hold(largest * largest * steps)) return undefined;
  return {value, steps * (largest * largest * c.epsilon() + c.underflow())};
}

inline Expected cross_product(const Call& c) {
  if (c.lane == 3) return equal_to(0);
  const auto a = Point(c, 0).lanes;
  const auto b = Point(c, 1).lanes;
  const int next = (c.lane + 1) % 3;
  const int last = (c.lane + 2) % 3;
  return products(c, a[next] * b[last] - a[last] * b[next], 3);
}

inline Expected length_of(const Call& c, const Point& point, Real ulps) {
  const Real length = point.length();
  if (std::isnan(length) && !c.can_hold(point.largest())) return either(length, HUGE_VALL);
  Expected expected = c.within_ulps(length, ulps);
  if (c.flushes_subnormals && expected.error > 0) expected.error += c.lanes * c.underflow();
  return expected;
}

inline Expected unit_vector(const Call& c, Real ulps) {
  Point point(c, 0);
  if (std::isnan(point.length())) return exactly(point.length());
  if (point.length() == 0) return exactly(c.x());
  if (std::isinf(point.length())) {
    for (Real& lane : point.lanes)
      lane = std::isinf(lane) ? std::copysign(Real{1}, lane) : 0 * lane;
  }
  return c.within_ulps(point.lanes[c.lane] / point.length(), ulps);
}

/// The fast forms may square their lanes as they are, and have the accuracy of the half_ functions.
inline Expected fast(const Call& c, const Point& point, Expected expected) {
  const Real squares = point.dot(point);
  const bool underflows = squares > 0 && squares < c.smallest_normal() / c.epsilon();
  return c.can_hold(squares) && !underflows ? expected : undefined;
}
inline constexpr Real fast_ulps = 8192;

inline constexpr Rule geometric[] = {
    {"cross", cross_product},
    CROSSCAST_RULE(dot, products(c, Point(c, 0).dot(Point(c, 1)), 2 * c.lanes - 1)),
    CROSSCAST_RULE(distance, length_of(c, difference(c), 5.5L + 2 * c.lanes)),
    CROSSCAST_RULE(length, length_of(c, Point(c, 0), 5.5L + c.lanes)),
    CROSSCAST_RULE(normalize, unit_vector(c, 4.5L + c.lanes)),
    CROSSCAST_RULE(fast_distance,
                   fast(c, difference(c), length_of(c, difference(c), fast_ulps + 2 * c.lanes))),
    CROSSCAST_RULE(fast_length,
                   fast(c, Point(c, 0), length_of(c, Point(c, 0), fast_ulps + c.lanes))),
    CROSSCAST_RULE(fast_normalize, fast(c, Point(c, 0), unit_vector(c, fast_ulps + c.lanes))),
};

}  // namespace crosscast::conformance::rules
