// The built-ins that take only floats, lane by lane. From the OpenCL C specification's tables of
// functions and its section "Edge Case Behavior", over the host's long double mathematics.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <limits>
#include <numbers>

#include "builtins/call.hpp"

namespace crosscast::conformance::rules {

inline constexpr Real pi = std::numbers::pi_v<Real>;
inline constexpr Real not_a_number = std::numeric_limits<Real>::quiet_NaN();
inline constexpr Real int_max = std::numeric_limits<std::int32_t>::max();

// Reducing x is exact, where reducing pi * x would not be.

inline Real sin_pi(Real x) {
  const Real turn = std::remainder(x, Real{2});
  const Real folded = std::fabs(turn) > 0.5 ? std::copysign(Real{1}, turn) - turn : turn;
  return folded == 0 ? std::copysign(Real{0}, x) : std::sin(pi * folded);
}

inline Real cos_pi(Real x) { return std::sin(pi * (0.5L - std::fabs(std::remainder(x, Real{2})))); }

inline Expected power(const Call& c) {
  return c.x() == 1 ? exactly(1) : c.close_to(std::pow(c.x(), c.y()));
}

inline Expected power_of_positive(const Call& c) {
  const Real x = c.x();
  const Real y = c.y();
  const bool is_indeterminate = y == 0 ? x == 0 || std::isinf(x) : x == 1 && std::isinf(y);
  if (x < 0 || std::isunordered(x, y) || is_indeterminate) return exactly(not_a_number);
  return x == 0 ? exactly(std::pow(Real{0}, y)) : power(c);
}

inline Expected root(const Call& c) {
  const bool is_odd = c.integer(1) % 2 != 0;
  if (c.y() == 0 || (c.x() < 0 && !is_odd)) return exactly(not_a_number);
  const Real magnitude = std::pow(std::fabs(c.x()), 1 / c.y());
  return c.close_to(is_odd ? std::copysign(magnitude, c.x()) : magnitude);
}

/// OpenCL sets no bound, since the terms cancel near the function's zeros. So the bound is that of
/// tgamma, in units of the largest term.
inline Expected log_gamma(const Call& c) {
  int sign = 0;
  const Real value = ::lgammal_r(c.x(), &sign);
  if (value == 0 || !std::isfinite(value)) return exactly(value);
  const Real reflected = c.x() < 0 ? std::fabs(::lgammal_r(-c.x(), &sign)) : 0;
  return {value, 16 * ulp_of(c.element, std::max({Real{1}, std::fabs(value), reflected}))};
}

inline Expected sign_of_gamma(Real x) {
  if (x > 0) return exactly(1);
  if (!std::isfinite(x)) return undefined;
  if (x == std::floor(x)) return exactly(0);
  return exactly(std::fmod(std::floor(x), Real{2}) == 0 ? 1 : -1);
}

inline Expected gamma(const Call& c) {
  const Real value = std::tgamma(c.x());
  return value == 0 ? equal_to(0) : c.close_to(value);
}

/// FP_ILOGB0 and FP_ILOGBNAN may each have two values.
inline Expected exponent_of(const Call& c) {
  if (c.x() == 0) return either(-int_max - 1, -int_max);
  if (std::isnan(c.x())) return either(int_max, -int_max - 1);
  return exactly(std::isinf(c.x()) ? int_max : std::logb(c.x()));
}

inline Expected fraction(const Call& c) {
  if (c.result == 1) return exactly(std::floor(c.x()));
  if (c.x() == 0 || std::isinf(c.x())) return exactly(std::copysign(Real{0}, c.x()));
  const Expected part = c.in_element_type([](auto x, auto, auto) { return x - std::floor(x); });
  return part.value == 1 ? exactly(1 - c.epsilon() / 2) : part;
}

inline Expected split_exponent(const Call& c) {
  int exponent = 0;
  const Real significand = std::isfinite(c.x()) ? std::frexp(c.x(), &exponent) : c.x();
  return exactly(c.result == 0 ? significand : exponent);
}

inline Expected split_whole(const Call& c) {
  const Real whole = std::trunc(c.x());
  if (c.result == 1) return exactly(whole);
  return exactly(std::copysign(std::isinf(whole) ? 0 : c.x() - whole, c.x()));
}

inline Expected remainder_and_quotient(const Call& c) {
  const Real left = std::remainder(c.x(), c.y());
  if (c.result == 0) return exactly(left);
  if (std::isnan(left) || std::isinf(c.y())) return exactly(0);
  const Real divisor = std::fabs(c.y());
  const Real last_turn = std::fmod(std::fabs(c.x()), 128 * divisor);
  const auto quotient =
      std::lround((last_turn - std::remainder(last_turn, divisor)) / divisor) % 128;
  return exactly(static_cast<Real>((c.x() < 0) != (c.y() < 0) ? -quotient : quotient));
}

/// Either zero will do where both are there.
inline Expected pick(const Call& c, Real chosen) {
  return c.x() == 0 && c.y() == 0 ? either(c.x(), c.y()) : exactly(chosen);
}

inline Expected by_magnitude(const Call& c, bool wants_larger) {
  const Real x = c.x();
  const Real y = c.y();
  if (std::islessgreater(std::fabs(x), std::fabs(y))) {
    return exactly((std::fabs(x) > std::fabs(y)) == wants_larger ? x : y);
  }
  return pick(c, wants_larger ? std::fmax(x, y) : std::fmin(x, y));
}

/// With the product rounded or not.
inline Expected multiply_add(const Call& c) {
  const Real terms = std::fabs(c.x() * c.y()) + std::fabs(c.z());
  if (!c.can_hold(terms)) return undefined;
  return {c.x() * c.y() + c.z(), 2 * c.epsilon() * terms + 2 * c.underflow()};
}

inline Expected blend(const Call& c) {
  const Real terms = std::fabs(c.x()) + std::fabs(c.y());
  if (!c.can_hold(terms) || !(c.z() >= 0 && c.z() <= 1)) return undefined;
  return {c.x() + (c.y() - c.x()) * c.z(), 2 * c.epsilon() * terms + 2 * c.underflow()};
}

inline Expected smooth_step(const Call& c) {
  const Real rise = c.y() - c.x();
  const Real run = c.z() - c.x();
  if (!c.can_hold(rise) || !c.can_hold(run) || rise < c.underflow() / c.epsilon()) return undefined;
  const Real t = std::clamp(run / rise, Real{0}, Real{1});
  return t == 0 || t == 1 ? equal_to(t) : Expected{t * t * (3 - 2 * t), 16 * c.epsilon()};
}

inline Expected sign(const Call& c) {
  if (std::isnan(c.x())) return equal_to(0);
  return exactly(c.x() == 0 ? c.x() : std::copysign(Real{1}, c.x()));
}

/// Only float32 has any leeway.
inline Expected square_root(const Call& c) {
  if (c.element == float32) return c.close_to(std::sqrt(c.x()));
  return c.in_element_type([](auto x, auto, auto) { return std::sqrt(x); });
}

/// For a function whose value at zero is simple, but not prescribed.
inline Expected loose_at_zero(const Call& c, Real value) {
  return c.x() == 0 ? c.within_ulps(value, c.operation->ulps) : c.close_to(value);
}

#define CROSSCAST_AS_IN_C(name) CROSSCAST_RULE(name, c.close_to(std::name(c.x())))
#define CROSSCAST_AS_IN_C2(name) CROSSCAST_RULE(name, c.close_to(std::name(c.x(), c.y())))

inline constexpr Rule floats[] = {
    CROSSCAST_AS_IN_C(acos),
    CROSSCAST_AS_IN_C(acosh),
    CROSSCAST_RULE(acospi, loose_at_zero(c, std::acos(c.x()) / pi)),
    CROSSCAST_AS_IN_C(asin),
    CROSSCAST_AS_IN_C(asinh),
    CROSSCAST_RULE(asinpi, c.close_to(std::asin(c.x()) / pi)),
    CROSSCAST_AS_IN_C(atan),
    CROSSCAST_AS_IN_C2(atan2),
    CROSSCAST_RULE(atan2pi, c.close_to(std::atan2(c.x(), c.y()) / pi)),
    CROSSCAST_AS_IN_C(atanh),
    CROSSCAST_RULE(atanpi, c.close_to(std::atan(c.x()) / pi)),
    CROSSCAST_AS_IN_C(cbrt),
    CROSSCAST_AS_IN_C(ceil),
    CROSSCAST_AS_IN_C2(copysign),
    CROSSCAST_AS_IN_C(cos),
    CROSSCAST_AS_IN_C(cosh),
    CROSSCAST_RULE(cospi, c.close_to(cos_pi(c.x()))),
    CROSSCAST_AS_IN_C(erf),
    CROSSCAST_RULE(erfc, loose_at_zero(c, std::erfc(c.x()))),
    CROSSCAST_AS_IN_C(exp),
    CROSSCAST_RULE(exp10, c.close_to(std::pow(Real{10}, c.x()))),
    CROSSCAST_AS_IN_C(exp2),
    CROSSCAST_AS_IN_C(expm1),
    CROSSCAST_AS_IN_C(fabs),
    CROSSCAST_RULE(fdim, c.in_element_type([](auto x, auto y, auto) { return std::fdim(x, y); })),
    CROSSCAST_AS_IN_C(floor),
    CROSSCAST_RULE(fma, c.in_element_type([](auto... xyz) { return std::fma(xyz...); })),
    CROSSCAST_RULE(fmax, pick(c, std::fmax(c.x(), c.y()))),
    CROSSCAST_RULE(fmin, pick(c, std::fmin(c.x(), c.y()))),
    CROSSCAST_AS_IN_C2(fmod),
    CROSSCAST_AS_IN_C2(hypot),
    {"ilogb", exponent_of},
    CROSSCAST_RULE(ldexp, c.rounded(std::ldexp(c.x(), static_cast<int>(c.integer(1))))),
    {"lgamma", log_gamma},
    CROSSCAST_AS_IN_C(log),
    CROSSCAST_AS_IN_C(log10),
    CROSSCAST_AS_IN_C(log1p),
    CROSSCAST_AS_IN_C(log2),
    CROSSCAST_AS_IN_C(logb),
    {"mad", multiply_add},
    CROSSCAST_RULE(maxmag, by_magnitude(c, true)),
    CROSSCAST_RULE(minmag, by_magnitude(c, false)),
    {"nan", [](const Call&) { return exactly(not_a_number); }},
    CROSSCAST_RULE(nextafter,
                   c.in_element_type([](auto x, auto y, auto) { return std::nextafter(x, y); })),
    {"pow", power},
    CROSSCAST_RULE(pown, c.close_to(std::pow(c.x(), c.y()))),
    {"powr", power_of_positive},
    CROSSCAST_AS_IN_C2(remainder),
    CROSSCAST_AS_IN_C(rint),
    {"rootn", root},
    CROSSCAST_AS_IN_C(round),
    CROSSCAST_RULE(rsqrt, c.close_to(1 / std::sqrt(c.x()))),
    CROSSCAST_AS_IN_C(sin),
    CROSSCAST_AS_IN_C(sinh),
    CROSSCAST_RULE(sinpi, c.close_to(sin_pi(c.x()))),
    {"sqrt", square_root},
    CROSSCAST_AS_IN_C(tan),
    CROSSCAST_AS_IN_C(tanh),
    CROSSCAST_RULE(tanpi, c.close_to(sin_pi(c.x()) / cos_pi(c.x()))),
    {"tgamma", gamma},
    CROSSCAST_AS_IN_C(trunc),

    CROSSCAST_RULE(signbit, c.truth(c.bits(0) >> (c.width() - 1) != 0)),
    CROSSCAST_RULE(isequal, c.truth(c.x() == c.y())),
    CROSSCAST_RULE(isnotequal, c.truth(c.x() != c.y())),
    CROSSCAST_RULE(isgreater, c.truth(c.x() > c.y())),
    CROSSCAST_RULE(isgreaterequal, c.truth(c.x() >= c.y())),
    CROSSCAST_RULE(isless, c.truth(c.x() < c.y())),
    CROSSCAST_RULE(islessequal, c.truth(c.x() <= c.y())),
    CROSSCAST_RULE(islessgreater, c.truth(std::islessgreater(c.x(), c.y()))),
    CROSSCAST_RULE(isfinite, c.truth(std::isfinite(c.x()))),
    CROSSCAST_RULE(isinf, c.truth(std::isinf(c.x()))),
    CROSSCAST_RULE(isnan, c.truth(std::isnan(c.x()))),
    CROSSCAST_RULE(isnormal, c.truth(std::isnormal(c.x()) && !is_subnormal(c.element, c.x()))),
    CROSSCAST_RULE(isordered, c.truth(!std::isunordered(c.x(), c.y()))),
    CROSSCAST_RULE(isunordered, c.truth(std::isunordered(c.x(), c.y()))),

    CROSSCAST_RULE(degrees, c.close_to(c.x() * 180 / pi)),
    CROSSCAST_RULE(radians, c.close_to(c.x() * pi / 180)),
    {"mix", blend},
    {"sign", sign},
    {"smoothstep", smooth_step},
    CROSSCAST_RULE(step, exactly(c.y() < c.x() ? 0 : 1)),

    {"fract", fraction},
    {"frexp", split_exponent},
    CROSSCAST_RULE(lgamma_r, c.result == 0 ? log_gamma(c) : sign_of_gamma(c.x())),
    {"modf", split_whole},
    {"remquo", remainder_and_quotient},
    CROSSCAST_RULE(sincos, c.close_to(c.result == 0 ? std::sin(c.x()) : std::cos(c.x()))),
};

#undef CROSSCAST_AS_IN_C
#undef CROSSCAST_AS_IN_C2

}  // namespace crosscast::conformance::rules
