// The built-ins that work across lanes. As in OpenCL, the geometric ones also take scalars.
#pragma once

#include "crosscast/sdk/dialect/float_math.hpp"

namespace crosscast::dialect::short_vectors {

using detail::from_lanes, detail::Lane, detail::lane_count, detail::lane_of;

template <class T, int Lanes>
inline Vector<T, Lanes> cross(Vector<T, Lanes> a, Vector<T, Lanes> b) {
  static_assert(Lanes == 3 || Lanes == 4, "cross takes vectors of 3 or 4 lanes");
  return from_lanes<Vector<T, Lanes>>([&](int lane) {
    const int next = (lane + 1) % 3;
    const int last = (lane + 2) % 3;
    return lane == 3 ? 0 : a[next] * b[last] - a[last] * b[next];
  });
}

template <class V>
inline Lane<V> dot(V a, V b) {
  static_assert(lane_count<V> <= 4, "geometric functions take at most 4 lanes");
  Lane<V> sum = lane_of(a, 0) * lane_of(b, 0);
  for (int lane = 1; lane < lane_count<V>; ++lane) sum += lane_of(a, lane) * lane_of(b, lane);
  return sum;
}

template <class V>
inline V scaled(V v, Lane<V> factor) {
  return from_lanes<V>([&](int lane) { return lane_of(v, lane) * factor; });
}

template <class V>
inline V difference(V a, V b) {
  return from_lanes<V>([&](int lane) { return lane_of(a, lane) - lane_of(b, lane); });
}

/// The power of two to scale `v` by, so that its squares neither overflow nor lose digits.
template <class V>
inline Lane<V> safe_scale(V v) {
  const Lane<V> squares = short_vectors::dot(v, v);
  if constexpr (detail::is_same<Lane<V>, float>) {
    return squares > FLT_MAX ? 0x1p-66F : squares < 0x1p-100F ? 0x1p90F : 1;
  } else {
    return squares > DBL_MAX ? 0x1p-514 : squares < 0x1p-900 ? 0x1p600 : 1;
  }
}

template <class V>
inline Lane<V> fast_length(V v) {
  return primitives::sqrt(short_vectors::dot(v, v));
}

template <class V>
inline Lane<V> length(V v) {
  const Lane<V> scale = safe_scale(v);
  return short_vectors::fast_length(scaled(v, scale)) / scale;
}

template <class V>
inline Lane<V> fast_distance(V a, V b) {
  return short_vectors::fast_length(difference(a, b));
}

template <class V>
inline Lane<V> distance(V a, V b) {
  return short_vectors::length(difference(a, b));
}

template <class V>
inline V fast_normalize(V v) {
  const Lane<V> norm = short_vectors::fast_length(v);
  return norm == 0 ? v : from_lanes<V>([&](int lane) { return lane_of(v, lane) / norm; });
}

/// If any lane is infinite, those count as ±1 and the rest as 0.
template <class V>
inline V normalize(V v) {
  v = scaled(v, safe_scale(v));
  if (relational::isinf(short_vectors::dot(v, v))) {
    v = from_lanes<V>([v](int lane) {
      const Lane<V> x = lane_of(v, lane);
      return relational::isinf(x) ? common::sign(x) : 0 * x;
    });
  }
  return short_vectors::fast_normalize(v);
}

template <class T, int Lanes, class Index, int Count>
inline Vector<T, Count> shuffle2(Vector<T, Lanes> low, Vector<T, Lanes> high,
                                 Vector<Index, Count> mask) {
  static_assert(Lanes != 3 && Count != 3, "a shuffle takes no vector of 3 lanes");
  static_assert(detail::is_same<Index, detail::Unsigned<T>>,
                "a shuffle's mask has unsigned lanes of the same size as the values");
  return from_lanes<Vector<T, Count>>([&](int lane) {
    const auto index = static_cast<int>(mask[lane] % (2 * Lanes));
    return index < Lanes ? low[index] : high[index - Lanes];
  });
}

template <class V, class Mask>
inline auto shuffle(V values, Mask mask) {
  return short_vectors::shuffle2(values, values, mask);
}

}  // namespace crosscast::dialect::short_vectors
