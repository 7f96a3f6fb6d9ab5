// The built-ins on floats, on scalars: the math functions, those with two results, and OpenCL's
// "common" group.
#pragma once

#include "crosscast/sdk/dialect/elementary.hpp"
#include "crosscast/sdk/dialect/primitives.hpp"
#include "crosscast/sdk/dialect/relational.hpp"

namespace crosscast::dialect::float_math {

// Whatever is not defined below is in one of these.
using namespace elementary;
using namespace primitives;
using relational::isfinite, relational::isinf, relational::isnan, relational::isunordered;

#ifdef __CUDA_ARCH__
/// Most GPUs compute in double at 1/64 of their speed, so there a float stays a float.
template <class T>
using Wide = T;
#else
/// Functions that are made of others work in this type, so that a float's errors do not add up.
template <class T>
using Wide = double;
#endif

template <class T>
constexpr Wide<T> wide(T x) {
  return x;
}

template <class T>
inline constexpr T pi = static_cast<T>(M_PI);  // NOLINT(modernize-use-std-numbers)

template <class T>
inline bool is_odd(T whole) {
  return floor(whole / 2) != whole / 2;
}

/// CUDA's acoshf is documented to reach OpenCL's bound, with nothing to spare for rounding.
template <class T>
inline T acosh(T x) {
  if constexpr (detail::is_same<Wide<T>, double>) {
    return static_cast<T>(primitives::acosh(wide(x)));
  } else {
    if (x > 0x1p12F) return log(x) + static_cast<T>(M_LN2);
    const T excess = x - 1;
    return x < 1 ? NAN : log1p(excess + sqrt(fma(excess, excess, 2 * excess)));
  }
}

template <class T>
inline T acospi(T x) {
  return static_cast<T>(acos(wide(x)) / pi<Wide<T>>);
}

template <class T>
inline T asinpi(T x) {
  return static_cast<T>(asin(wide(x)) / pi<Wide<T>>);
}

template <class T>
inline T atanpi(T x) {
  return static_cast<T>(atan(wide(x)) / pi<Wide<T>>);
}

template <class T>
inline T atan2pi(T y, T x) {
  return static_cast<T>(atan2(wide(y), wide(x)) / pi<Wide<T>>);
}

inline float cbrt(float x) { return primitives::cbrt(x); }

/// glibc's is up to 4 ULPs off, which one of Newton's steps mends.
inline double cbrt(double x) {
  const double root = primitives::cbrt(x);
  return x == 0 || isinf(x) ? root : root - (root - x / (root * root)) / 3;
}

/// x less the nearest even number, which is exact and within ±1. NaN if x is infinite.
template <class T>
inline T half_turns(T x) {
  return x - 2 * rint(x / 2);
}

template <class T>
inline T sinpi(T x) {
  const T turn = half_turns(x);
  const T angle = fabs(turn) > T{0.5} ? 1 - fabs(turn) : fabs(turn);
  if (angle == 0) return copysign(T{0}, x);
  return copysign(angle > T{0.25} ? cos(pi<T> * (T{0.5} - angle)) : sin(pi<T> * angle), turn);
}

template <class T>
inline T cospi(T x) {
  const T angle = fabs(half_turns(x));
  return angle < T{0.25} ? cos(pi<T> * angle) : sinpi(T{0.5} - angle);
}

template <class T>
inline T tanpi(T x) {
  using W = Wide<T>;
  // At a half, rounding to even gives the sign that OpenCL asks of the infinity.
  const W rest = x - rint(x);
  if (rest == 0) return copysign(T{0}, is_odd(x) ? -x : x);
  const W angle = fabs(rest);
  return static_cast<T>(
      copysign(angle > W{0.25} ? 1 / tan(pi<W> * (W{0.5} - angle)) : tan(pi<W> * angle), rest));
}

template <class T>
constexpr T fdim(T x, T y) {
  return x <= y ? 0 : x - y;
}

/// Unlike C's, these say which zero they give: the first.
template <class T>
constexpr T fmax(T x, T y) {
  const T larger = x < y ? y : x;
  return isnan(x) ? y : larger;
}

template <class T>
constexpr T fmin(T x, T y) {
  const T smaller = y < x ? y : x;
  return isnan(x) ? y : smaller;
}

template <class T>
inline T maxmag(T x, T y) {
  return fabs(x) > fabs(y) ? x : fabs(y) > fabs(x) ? y : fmax(x, y);
}

template <class T>
inline T minmag(T x, T y) {
  return fabs(x) < fabs(y) ? x : fabs(y) < fabs(x) ? y : fmin(x, y);
}

/// An infinity outweighs any NaN. In glibc it does not outweigh a signalling one.
template <class T>
inline T hypot(T x, T y) {
  return isinf(x) || isinf(y) ? static_cast<T>(INFINITY) : primitives::hypot(x, y);
}

/// C's answers for 0 and NaN depend on the platform.
template <class T>
inline int ilogb(T x) {
  if (x == 0) return INT_MIN;
  return isfinite(x) ? static_cast<int>(logb(x)) : INT_MAX;
}

template <class T>
constexpr T mad(T a, T b, T c) {
  return a * b + c;
}

inline float nan(uint code) { return bit_cast<float>(code | 0x7FC0'0000U); }
inline double nan(ulong code) { return bit_cast<double>(code | 0x7FF8'0000'0000'0000UL); }

/// These two cases give 1 beside any NaN. In glibc they give NaN beside a signalling one.
template <class T>
inline T pow(T x, T y) {
  return x == 1 || y == 0 ? 1 : primitives::pow(x, y);
}

template <class T>
inline T pown(T x, int n) {
  using W = Wide<T>;
  // A float holds only 24 bits of the exponent, so the others make a second factor.
  const int low = detail::is_same<W, float> && (n > 1 << 24 || n < -(1 << 24)) ? n % 256 : 0;
  const W power = pow(wide(x), static_cast<W>(n - low));
  return static_cast<T>(low == 0 ? power : power * pow(wide(x), static_cast<W>(low)));
}

template <class T>
inline T powr(T x, T y) {
  const bool is_indeterminate = y == 0 ? x == 0 || isinf(x) : x == 1 && isinf(y);
  return x < 0 || isunordered(x, y) || is_indeterminate ? static_cast<T>(NAN) : pow(fabs(x), y);
}

template <class T>
inline T rootn(T x, int n) {
  const bool keeps_sign = n % 2 != 0;
  if (n == 0 || (x < 0 && !keeps_sign)) return static_cast<T>(NAN);
  using W = Wide<T>;
  const W base = fabs(wide(x));
  const W exponent = 1 / static_cast<W>(n);
  W root = pow(base, exponent);
  if (detail::is_same<T, W> && root != 0 && isfinite(root)) {
    // A large logarithm magnifies what rounding took from the exponent.
    root += root * (fma(-exponent, static_cast<W>(n), W{1}) * exponent * log(base));
  }
  return static_cast<T>(keeps_sign ? copysign(root, wide(x)) : root);
}

template <class T>
inline T rsqrt(T x) {
  return 1 / sqrt(x);
}

}  // namespace crosscast::dialect::float_math

namespace crosscast::dialect::two_results {

using namespace float_math;

/// OpenCL returns the first, and stores the second through a pointer.
template <class First, class Second>
struct Results {
  First first;
  Second second;
};

template <class T>
inline Results<T, T> fract(T x) {
  constexpr T below_one = static_cast<T>(detail::is_same<T, float> ? 1 - 0x1p-24 : 1 - 0x1p-53);
  const T whole = floor(x);
  const T part = x == 0 || isinf(x) ? copysign(T{0}, x) : x - whole;
  return {part > below_one ? below_one : part, whole};
}

template <class T>
inline Results<T, int> frexp(T x) {
  const int exponent = x != 0 && isfinite(x) ? ilogb(x) + 1 : 0;
  return {ldexp(x, -exponent), exponent};
}

/// The sign is 0 at a pole.
template <class T>
inline Results<T, int> lgamma_r(T x) {
  const int sign = x > 0 ? 1 : !(floor(x) < x) ? 0 : is_odd(floor(x)) ? -1 : 1;
  return {lgamma(x), sign};
}

template <class T>
inline Results<T, T> modf(T x) {
  const T whole = trunc(x);
  return {copysign(isinf(x) ? 0 : x - whole, x), whole};
}

/// C promises 3 bits of the quotient, and OpenCL 7.
template <class T>
inline Results<T, int> remquo(T x, T y) {
  const T divisor = fabs(y);
  const T dividend = fmod(fabs(x), 128 * divisor);
  const T rest = remainder(dividend, divisor);
  if (isnan(rest)) return {rest, 0};
  const int quotient = static_cast<int>(rint(dividend / divisor - rest / divisor)) % 128;
  const bool is_negative = relational::signbit(x);
  return {is_negative ? -rest : rest, is_negative == relational::signbit(y) ? quotient : -quotient};
}

template <class T>
inline Results<T, T> sincos(T x) {
  return {sin(x), cos(x)};
}

}  // namespace crosscast::dialect::two_results

namespace crosscast::dialect::common {

/// OpenCL leaves it open what these two do with a NaN. Here they pass it over.
template <class T>
constexpr T max(T x, T y) {
  return float_math::fmax(x, y);
}

template <class T>
constexpr T min(T x, T y) {
  return float_math::fmin(x, y);
}

template <class T>
constexpr T clamp(T x, T low, T high) {
  return min(max(x, low), high);
}

template <class T>
constexpr T degrees(T angle) {
  return angle * static_cast<T>(180 / M_PI);
}

template <class T>
constexpr T radians(T angle) {
  return angle * static_cast<T>(M_PI / 180);
}

template <class T>
constexpr T mix(T x, T y, T share) {
  return x + (y - x) * share;
}

template <class T>
constexpr T sign(T x) {
  return x > 0 ? 1 : x < 0 ? -1 : x == 0 ? x : 0;
}

template <class T>
constexpr T smoothstep(T low_edge, T high_edge, T x) {
  const T share = clamp((x - low_edge) / (high_edge - low_edge), T{0}, T{1});
  return share * share * (3 - 2 * share);
}

template <class T>
constexpr T step(T edge, T x) {
  return x < edge ? 0 : 1;
}

}  // namespace crosscast::dialect::common
