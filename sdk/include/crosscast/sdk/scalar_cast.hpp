// The conversion rules of docs/numerics.md for one value. Integer arithmetic only, so the caller's
// floating-point environment neither matters nor changes.
#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>

#include "crosscast/abi.h"
#include "crosscast/sdk/dtype_table.hpp"

namespace crosscast::sdk {

/// Any value of any built-in dtype. A finite one is ±significand × 2^exponent.
struct ExactValue {
  enum class Kind { finite, infinite, nan };

  Kind kind = Kind::finite;
  bool negative = false;
  std::uint64_t significand = 0;
  int exponent = 0;

  constexpr bool is_zero() const { return kind == Kind::finite && significand == 0; }
};

struct CastResult {
  std::uint64_t bits = 0;  ///< Meaningful only if the value fits.
  bool fits = true;
};

constexpr ExactValue decode(const Format& from, std::uint64_t bits) {
  using enum ExactValue::Kind;
  if (from.kind == XC_KIND_BOOL) return {finite, false, bits != 0 ? 1U : 0U, 0};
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
  bool half;    ///< The first bit after the point.
  bool sticky;  ///< Any bit after that one.

  constexpr bool inexact() const { return half || sticky; }
};

/// Divides by 2^shift. A negative shift must not overflow.
constexpr Split split(std::uint64_t significand, int shift) {
  if (shift <= 0) return {significand << -shift, false, false};
  if (shift > 64) return {0, false, significand != 0};
  const std::uint64_t fraction = significand << (64 - shift);
  return {shift == 64 ? 0 : significand >> shift, (fraction >> 63) != 0, (fraction << 1) != 0};
}

/// The value lies in [2^result, 2^(result + 1)). Requires a finite value other than zero.
constexpr int top_exponent(const ExactValue& value) {
  return value.exponent + 63 - std::countl_zero(value.significand);
}

constexpr CastResult encode_float(const ExactValue& value, const Format& to, xc_mode mode) {
  using enum ExactValue::Kind;
  const std::uint64_t sign = value.negative ? to.sign_bit() : 0;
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
    } else if (parts.half && (parts.sticky || code % 2 == 1)) {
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
  if (value.kind != ExactValue::Kind::finite || value.exponent >= 0) return value;
  const detail::Split parts = detail::split(value.significand, -value.exponent);
  const bool goes_up = parts.half && (parts.sticky || parts.whole % 2 != 0);
  return {value.kind, value.negative, parts.whole + (goes_up ? 1 : 0), 0};
}

/// Converts a value as if it came from a float: `unchecked` saturates an integer destination.
constexpr CastResult encode(const ExactValue& value, const Format& to, xc_mode mode) {
  if (to.is_float()) return detail::encode_float(value, to, mode);
  if (to.kind == XC_KIND_BOOL && mode != XC_MODE_EXACT) return {value.is_zero() ? 0U : 1U};
  return detail::encode_integer(value, to, mode);
}

/// Converts one element, given and returned in the low bits of a 64-bit word.
constexpr CastResult cast_bits(const Format& from, const Format& to, std::uint64_t bits,
                               xc_mode mode) {
  if (from.id == to.id) return {bits};
  const ExactValue value = decode(from, bits);
  const bool wraps =
      mode == XC_MODE_UNCHECKED && !from.is_float() && !to.is_float() && to.kind != XC_KIND_BOOL;
  if (wraps) return {(value.negative ? -value.significand : value.significand) & to.all_bits()};
  return encode(value, to, mode);
}

}  // namespace crosscast::sdk
