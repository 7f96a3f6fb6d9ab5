// The table's operators, on scalars. No argument makes one trap or leaves it undefined.
#pragma once

#include "crosscast/sdk/dialect/types.hpp"

namespace crosscast::dialect::operators {

/// The type in which arithmetic on T cannot overflow.
template <class T>
using Safe = detail::Choose<detail::is_float<T>, T, detail::Wrapping<T>>;

template <class T>
constexpr T add(T a, T b) {
  return static_cast<T>(static_cast<Safe<T>>(a) + static_cast<Safe<T>>(b));
}

template <class T>
constexpr T subtract(T a, T b) {
  return static_cast<T>(static_cast<Safe<T>>(a) - static_cast<Safe<T>>(b));
}

template <class T>
constexpr T multiply(T a, T b) {
  return static_cast<T>(static_cast<Safe<T>>(a) * static_cast<Safe<T>>(b));
}

template <class T>
constexpr T negate(T a) {
  return static_cast<T>(-static_cast<Safe<T>>(a));
}

template <class T>
constexpr T divide(T a, T b) {
  if constexpr (!detail::is_float<T>) {
    if (b == 0) return 0;
    if (detail::is_signed<T> && b == static_cast<T>(-1)) return negate(a);
  }
  return static_cast<T>(a / b);
}

template <class T>
constexpr T modulo(T a, T b) {
  if (b == 0 || (detail::is_signed<T> && b == static_cast<T>(-1))) return 0;
  return static_cast<T>(a % b);
}

template <class T>
constexpr bool equal(T a, T b) {
  return a == b;
}

template <class T>
constexpr bool not_equal(T a, T b) {
  return a != b;
}

template <class T>
constexpr bool less(T a, T b) {
  return a < b;
}

template <class T>
constexpr bool less_equal(T a, T b) {
  return a <= b;
}

template <class T>
constexpr T bit_and(T a, T b) {
  return static_cast<T>(a & b);
}

template <class T>
constexpr T bit_or(T a, T b) {
  return static_cast<T>(a | b);
}

template <class T>
constexpr T bit_xor(T a, T b) {
  return static_cast<T>(a ^ b);
}

template <class T>
constexpr T bit_not(T a) {
  return static_cast<T>(~a);
}

template <class T>
constexpr T shift_left(T a, T count) {
  return static_cast<T>(static_cast<Safe<T>>(a) << (count & (detail::width<T> - 1)));
}

template <class T>
constexpr T shift_right(T a, T count) {
  return static_cast<T>(a >> (count & (detail::width<T> - 1)));
}

template <class T>
constexpr T where(bool condition, T yes, T no) {
  return condition ? yes : no;
}

}  // namespace crosscast::dialect::operators
