/// @file
/// The conversion rules of docs/numerics.md for one value. Integer arithmetic only, so the caller's
/// floating-point environment neither matters nor changes.
#pragma once

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>

#include "crosscast/abi.h"
#include "crosscast/sdk/dtype_table.hpp"

namespace crosscast::sdk {

/// Any value of any real built-in dtype. A finite one is ±significand × 2^exponent.
struct ExactValue {
  /// Only a finite value has a significand and an exponent.
  enum class Kind { finite, infinite, nan };

  Kind kind = Kind::finite;       ///< Whether it is a number.
  bool negative = false;          ///< Zeros and infinities have a sign too.
  std::uint64_t significand = 0;  ///< It need not be normalised.
  int exponent = 0;               ///< The power of two that multiplies it.

  /// With either sign.
  constexpr bool is_zero() const { return kind == Kind::finite && significand == 0; }
};

/// What a conversion gives.
struct CastResult {
  std::uint64_t bits = 0;  ///< Meaningful only if the value fits.
  bool fits = true;        ///< False if the mode refuses the value.
};

/// The value that the low bits of a word stand for in a real dtype.
constexpr ExactValue decode(const Format& from, std::uint64_t bits) {
  using enum ExactValue::Kind;
  if (from.kind == XC_KIND_BOOL) return {finite, false, bits != 0 ? 1U : 0U, 0};
  if (!from.has_zero) {
    if (bits == from.nan_bits()) return {nan};
    return {finite, false, 1, static_cast<int>(bits) - from.bias()};
  }
  const bool negative = from.is_signed() && (bits & from.sign_bit()) != 0;
  if (!from.is_float()) return {finite, negative, (negative ? -bits : bits) & from.all_bits(), 0};

  const std::uint64_t magnitude = bits & (from.sign_bit() - 1);
  if (magnitude == 0 && negative && !from.has_negative_zero) return {nan};
  if (magnitude > from.max_bits()) {
    return {from.has_infinity && magnitude == from.overflow_bits() ? infinite : nan, negative};
  }
  const int binade = std::max(static_cast<int>(magnitude >> from.mantissa_bits), 1) - 1;
  return {finite, negative, magnitude - (static_cast<std::uint64_t>(binade) << from.mantissa_bits),
          binade + from.min_exponent() - from.mantissa_bits};
}

namespace detail {

/// A magnitude split at a binary point.
struct Split {
  std::uint64_t whole;
  std::uint64_t fraction;  ///< The 64 bits after the point. The last is set if any later one is.

  constexpr bool inexact() const { return fraction != 0; }

  /// Whether it rounds to `whole + 1`.
  constexpr bool goes_away(bool negative, xc_rounding rounding, std::uint32_t draw = 0) const {
    switch (rounding) {
      case XC_ROUNDING_NEAREST:
        return (fraction | whole % 2) > std::uint64_t{1} << 63;
      case XC_ROUNDING_UP:
        return inexact() && !negative;
      case XC_ROUNDING_DOWN:
        return inexact() && negative;
      case XC_ROUNDING_STOCHASTIC:
        return ((fraction >> 32) + draw) >> 32 != 0;
      default:
        return false;
    }
  }
};

/// Divides by 2^shift. A negative shift must not overflow.
constexpr Split split(std::uint64_t significand, int shift) {
  if (shift <= 0) return {significand << -shift, 0};
  if (shift < 64) return {significand >> shift, significand << (64 - shift)};
  const std::uint64_t fraction = shift < 128 ? significand >> (shift - 64) : 0;
  const bool is_cut = shift < 128 ? fraction << (shift - 64) != significand : significand != 0;
  return {0, fraction | (is_cut ? 1 : 0)};
}

/// The value lies in [2^result, 2^(result + 1)). Requires a finite value other than zero.
constexpr int top_exponent(const ExactValue& value) {
  return value.exponent + 63 - std::countl_zero(value.significand);
}

/// The multiple of 2^exponent that a finite value rounds to.
constexpr ExactValue round_at(const ExactValue& value, int exponent, xc_rounding rounding,
                              std::uint32_t draw = 0) {
  if (value.exponent >= exponent) return value;
  const Split parts = split(value.significand, exponent - value.exponent);
  return {value.kind, value.negative,
          parts.whole + (parts.goes_away(value.negative, rounding, draw) ? 1 : 0), exponent};
}

/// To a float that is only an exponent. A tie goes up.
constexpr CastResult encode_power(const ExactValue& value, const Format& to, xc_mode mode) {
  if (value.kind == ExactValue::Kind::nan) return {to.nan_bits()};
  const bool is_positive = !value.negative && !value.is_zero();
  if (is_positive && value.kind == ExactValue::Kind::finite) {
    const int top = top_exponent(value);
    const Split parts = split(value.significand, top - value.exponent);
    const int exponent = std::max(top + static_cast<int>(parts.fraction >> 63), to.min_exponent());
    if (exponent <= to.max_exponent()) {
      return {static_cast<std::uint64_t>(exponent - to.min_exponent()),
              mode != XC_MODE_EXACT || (exponent == top && !parts.inexact())};
    }
  }
  if (mode == XC_MODE_UNCHECKED) return {to.nan_bits()};
  return {is_positive ? to.max_bits() : 0, mode == XC_MODE_SATURATE};
}

constexpr CastResult encode_float(const ExactValue& value, const Format& to, xc_mode mode) {
  using enum ExactValue::Kind;
  if (mode == XC_MODE_UNCHECKED && !to.has_nan) mode = XC_MODE_SATURATE;
  const std::uint64_t sign = value.negative ? to.sign_bit() : 0;
  if (value.kind == nan && !to.has_nan) return {0, mode == XC_MODE_SATURATE};
  if (value.kind == nan) return {sign | to.nan_bits()};
  if (value.kind == infinite && to.has_infinity) return {sign | to.overflow_bits()};
  const std::uint64_t zero = to.has_negative_zero ? sign : 0;
  if (value.is_zero()) return {zero};

  if (value.kind == finite) {
    const int exponent = std::max(top_exponent(value), to.min_exponent());
    const Split parts = split(value.significand, exponent - to.mantissa_bits - value.exponent);
    // The leading bit of `whole`, like a carry from rounding, adds one to the exponent field.
    std::uint64_t code =
        (static_cast<std::uint64_t>(exponent - to.min_exponent()) << to.mantissa_bits) +
        parts.whole;
    if (mode == XC_MODE_ROUND_TO_ODD) {
      code |= parts.inexact() ? 1 : 0;
    } else if (parts.goes_away(value.negative, XC_ROUNDING_NEAREST)) {
      ++code;
    }
    if (code <= to.max_bits()) {
      return {code == 0 ? zero : sign | code, mode != XC_MODE_EXACT || !parts.inexact()};
    }
  }
  if (mode == XC_MODE_UNCHECKED) return {sign | to.overflow_bits()};
  return {sign | to.max_bits(), mode == XC_MODE_SATURATE || mode == XC_MODE_ROUND_TO_ODD};
}

constexpr CastResult encode_integer(const ExactValue& value, const Format& to, xc_mode mode) {
  using enum ExactValue::Kind;
  const bool lenient = mode == XC_MODE_SATURATE || mode == XC_MODE_UNCHECKED;
  if (value.kind == nan) return {0, lenient};
  if (value.is_zero()) return {0};

  const std::uint64_t lowest = to.is_signed() ? to.sign_bit() : 0;  // Its bits and its magnitude.
  const std::uint64_t limit = value.negative ? lowest : to.max_bits();
  if (value.kind == finite && top_exponent(value) < 64) {
    const Split parts = split(value.significand, -value.exponent);
    if (parts.whole <= limit) {
      return {(value.negative ? -parts.whole : parts.whole) & to.all_bits(),
              mode != XC_MODE_EXACT || !parts.inexact()};
    }
  }
  return {limit, lenient};
}

}  // namespace detail

/// The nearest whole number, and the even one on a tie.
constexpr ExactValue nearest_integer(ExactValue value) {
  if (value.kind != ExactValue::Kind::finite) return value;
  return detail::round_at(value, 0, XC_ROUNDING_NEAREST);
}

/// Converts a value as if it came from a float: `unchecked` saturates an integer destination.
constexpr CastResult encode(const ExactValue& value, const Format& to, xc_mode mode) {
  if (!to.has_zero) return detail::encode_power(value, to, mode);
  if (to.is_float()) return detail::encode_float(value, to, mode);
  if (to.kind == XC_KIND_BOOL && mode != XC_MODE_EXACT) return {value.is_zero() ? 0U : 1U};
  return detail::encode_integer(value, to, mode);
}

/// The same with a chosen rounding. Only a stochastic one looks at `draw`; see random.hpp.
constexpr CastResult encode(ExactValue value, const Format& to, xc_mode mode, xc_rounding rounding,
                            std::uint32_t draw) {
  const bool is_left_to_encode = rounding == XC_ROUNDING_DEFAULT || mode == XC_MODE_EXACT ||
                                 to.kind == XC_KIND_BOOL ||
                                 (rounding == XC_ROUNDING_NEAREST && to.is_float());
  if (is_left_to_encode || value.kind != ExactValue::Kind::finite || value.is_zero())
    return encode(value, to, mode);

  // This rounds as if the exponent had no upper limit, which leaves only the range to the mode.
  int exponent = detail::top_exponent(value);
  if (to.has_zero) exponent = std::max(exponent, to.min_exponent());
  value = detail::round_at(value, to.is_float() ? exponent - to.mantissa_bits : 0, rounding, draw);
  return encode(value, to, mode);
}

/// Converts one element between real dtypes, given and returned in the low bits of a 64-bit word.
constexpr CastResult cast_bits(const Format& from, const Format& to, std::uint64_t bits,
                               xc_mode mode) {
  if (from.id == to.id) return {bits};
  const ExactValue value = decode(from, bits);
  const bool wraps =
      mode == XC_MODE_UNCHECKED && !from.is_float() && !to.is_float() && to.kind != XC_KIND_BOOL;
  if (wraps) return {(value.negative ? -value.significand : value.significand) & to.all_bits()};
  return encode(value, to, mode);
}

constexpr CastResult cast_bits(const Format& from, const Format& to, std::uint64_t bits,
                               xc_mode mode, xc_rounding rounding, std::uint32_t draw) {
  if (canonical_rounding(from, to, mode, rounding) == XC_ROUNDING_DEFAULT)
    return cast_bits(from, to, bits, mode);
  return encode(decode(from, bits), to, mode, rounding, draw);
}

/// Converts one element in memory between any two built-in dtypes, and returns whether it fits.
inline bool cast_element(const Format& from, const Format& to, const void* source,
                         void* destination, xc_mode mode,
                         xc_rounding rounding = XC_ROUNDING_DEFAULT, std::uint32_t draw = 0) {
  const Format& from_part = part_of(from);
  const Format& to_part = part_of(to);
  const auto cast_part = [&](int number, const Format& target, xc_mode part_mode) {
    std::uint64_t bits = 0;
    if (number == 0 || from.is_complex()) {
      const int start = number * from_part.size();
      std::memcpy(&bits, static_cast<const std::byte*>(source) + start, from_part.size());
    }
    return cast_bits(from_part, target, bits, part_mode, rounding, draw);
  };

  CastResult real = cast_part(0, to_part, mode);
  if (to.is_complex()) {
    const CastResult imaginary = from.is_complex() ? cast_part(1, to_part, mode) : CastResult();
    std::memcpy(static_cast<std::byte*>(destination) + to_part.size(), &imaginary.bits,
                to_part.size());
    real.fits = real.fits && imaginary.fits;
  } else if (from.is_complex() && cast_part(1, format_of(XC_BOOL), XC_MODE_UNCHECKED).bits != 0) {
    if (to.kind == XC_KIND_BOOL) real.bits = 1;
    if (mode == XC_MODE_EXACT || (mode == XC_MODE_CHECKED && to.kind != XC_KIND_BOOL))
      real.fits = false;
  }
  std::memcpy(destination, &real.bits, to_part.size());
  return real.fits;
}

}  // namespace crosscast::sdk
