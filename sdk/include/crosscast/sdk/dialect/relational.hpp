// The relational built-ins, on scalars. They give bool: overloads.hpp makes OpenCL's 1 or -1 of it.
#pragma once

#include "crosscast/sdk/dialect/c_macros.hpp"
#include "crosscast/sdk/dialect/integer.hpp"
#include "crosscast/sdk/dialect/primitives.hpp"

namespace crosscast::dialect::relational {

template <class T>
constexpr bool isequal(T x, T y) {
  return x == y;
}

template <class T>
constexpr bool isnotequal(T x, T y) {
  return x != y;
}

template <class T>
constexpr bool isgreater(T x, T y) {
  return x > y;
}

template <class T>
constexpr bool isgreaterequal(T x, T y) {
  return x >= y;
}

template <class T>
constexpr bool isless(T x, T y) {
  return x < y;
}

template <class T>
constexpr bool islessequal(T x, T y) {
  return x <= y;
}

template <class T>
constexpr bool islessgreater(T x, T y) {
  return x < y || x > y;
}

template <class T>
constexpr bool isnan(T x) {
  return isnotequal(x, x);
}

template <class T>
constexpr bool isunordered(T x, T y) {
  return isnan(x) || isnan(y);
}

template <class T>
constexpr bool isordered(T x, T y) {
  return !isunordered(x, y);
}

template <class T>
inline bool isfinite(T x) {
  return primitives::fabs(x) < static_cast<T>(INFINITY);
}

template <class T>
inline bool isinf(T x) {
  return primitives::fabs(x) == static_cast<T>(INFINITY);
}

template <class T>
inline bool isnormal(T x) {
  constexpr T smallest = static_cast<T>(detail::is_same<T, float> ? double{FLT_MIN} : DBL_MIN);
  return primitives::fabs(x) >= smallest && isfinite(x);
}

template <class T>
inline bool signbit(T x) {
  return primitives::bit_cast<detail::Signed<T>>(x) < 0;
}

template <class T>
inline T bitselect(T a, T b, T mask) {
  using Bits = detail::Unsigned<T>;
  const auto bits = [](T x) { return primitives::bit_cast<Bits>(x); };
  return primitives::bit_cast<T>(static_cast<Bits>(bits(a) ^ ((bits(a) ^ bits(b)) & bits(mask))));
}

template <class T, class Condition>
constexpr T select(T no, T yes, Condition condition) {
  return condition ? yes : no;
}

template <class V>
constexpr int count_top_bits(const V& mask) {
  int count = 0;
  for (int lane = 0; lane < detail::lane_count<V>; ++lane) {
    count += integer::top_bit(detail::lane_of(mask, lane));
  }
  return count;
}

template <class V>
constexpr int all(V mask) {
  return count_top_bits(mask) == detail::lane_count<V>;
}

template <class V>
constexpr int any(V mask) {
  return count_top_bits(mask) > 0;
}

}  // namespace crosscast::dialect::relational
