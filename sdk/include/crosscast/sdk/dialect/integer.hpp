// The integer built-ins, on scalars.
#pragma once

#include "crosscast/sdk/dialect/operators.hpp"
#include "crosscast/sdk/dialect/primitives.hpp"

namespace crosscast::dialect::integer {

using detail::highest, detail::is_signed, detail::lowest, detail::Unsigned, detail::Wider,
    detail::width;

template <class T>
constexpr bool top_bit(T x) {
  return static_cast<detail::Signed<T>>(x) < 0;
}

template <class T>
constexpr detail::Wrapping<T> zero_extended(T x) {
  return static_cast<Unsigned<T>>(x);
}

template <class T>
constexpr Unsigned<T> abs_diff(T a, T b) {
  return static_cast<Unsigned<T>>(operators::subtract(a < b ? b : a, a < b ? a : b));
}

template <class T>
constexpr Unsigned<T> abs(T x) {
  return abs_diff(x, T{0});
}

template <class T>
constexpr T add_sat(T a, T b) {
  const T sum = operators::add(a, b);
  if constexpr (is_signed<T>) {
    const T limit = a < 0 ? lowest<T> : highest<T>;
    return ((a ^ sum) & (b ^ sum)) < 0 ? limit : sum;
  } else {
    return sum < a ? highest<T> : sum;
  }
}

template <class T>
constexpr T sub_sat(T a, T b) {
  if constexpr (is_signed<T>) {
    const T difference = operators::subtract(a, b);
    const T limit = a < 0 ? lowest<T> : highest<T>;
    return ((a ^ b) & (a ^ difference)) < 0 ? limit : difference;
  } else {
    // Where `a < b ? 0 : a - b` is then widened, GCC 15 can extend it by its top bit.
    return operators::subtract(a, a < b ? a : b);
  }
}

template <class T>
inline T clz(T x) {
  return static_cast<T>(primitives::clz(zero_extended(x)) -
                        (width<detail::Wrapping<T>> - width<T>));
}

template <class T>
inline T popcount(T x) {
  return static_cast<T>(primitives::popcount(zero_extended(x)));
}

template <class T>
constexpr T hadd(T a, T b) {
  return static_cast<T>((a & b) + ((a ^ b) >> 1));
}

template <class T>
constexpr T rhadd(T a, T b) {
  return static_cast<T>((a | b) - ((a ^ b) >> 1));
}

/// OpenCL leaves it open what factors beyond 24 bits give. Here the full product wraps.
template <class T>
constexpr T mad24(T a, T b, T c) {
  return operators::add(operators::multiply(a, b), c);
}

template <class T>
inline T mul_hi(T a, T b) {
  if constexpr (width<T> < 64) {
    return static_cast<T>(static_cast<Wider<T>>(a) * static_cast<Wider<T>>(b) >> width<T>);
  } else {
    ulong high = primitives::mul_hi(zero_extended(a), zero_extended(b));
    if constexpr (is_signed<T>) {
      // Read as unsigned, a negative factor is too large by 2^64.
      high -= (a < 0 ? zero_extended(b) : 0) + (b < 0 ? zero_extended(a) : 0);
    }
    return static_cast<T>(high);
  }
}

template <class T>
inline T mad_hi(T a, T b, T c) {
  return operators::add(mul_hi(a, b), c);
}

template <class T>
inline T mad_sat(T a, T b, T c) {
  const auto sign_extension = [](T x) {
    return static_cast<T>(is_signed<T> && top_bit(x) ? -1 : 0);
  };
  const T low = operators::add(operators::multiply(a, b), c);
  const bool carry = zero_extended(low) < zero_extended(c);
  const T high = static_cast<T>(mul_hi(a, b) + sign_extension(c) + carry);
  if (high == sign_extension(low)) return low;
  return sign_extension(high) != 0 ? lowest<T> : highest<T>;
}

template <class T>
constexpr T rotate(T x, T count) {
  const auto bits = static_cast<Unsigned<T>>(x);
  const auto left = static_cast<Unsigned<T>>(count);
  return static_cast<T>(operators::shift_left(bits, left) |
                        operators::shift_right(bits, operators::negate(left)));
}

template <class T>
constexpr Wider<T> upsample(T high, Unsigned<T> low) {
  return static_cast<Wider<T>>(zero_extended<Wider<T>>(high) << width<T> | low);
}

}  // namespace crosscast::dialect::integer
