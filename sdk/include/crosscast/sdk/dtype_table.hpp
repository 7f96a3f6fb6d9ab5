// The one table of built-in datatypes, and the facts that follow from it.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>

#include "crosscast/abi.h"

namespace crosscast::sdk {

/// How a built-in dtype stores a value.
struct Format {
  xc_dtype id;
  std::string_view name;
  xc_dtype_kind kind;
  int bits;
  int mantissa_bits = 0;  ///< Stored fraction bits of a float.
  bool has_infinity = false;

  constexpr int size() const { return bits / 8; }
  constexpr bool is_float() const { return kind == XC_KIND_FLOAT; }
  constexpr bool is_signed() const { return kind == XC_KIND_INT || is_float(); }
  constexpr std::uint64_t sign_bit() const { return std::uint64_t{1} << (bits - 1); }
  constexpr std::uint64_t all_bits() const { return sign_bit() | (sign_bit() - 1); }

  /// Significant binary digits, as std::numeric_limits counts them.
  constexpr int digits() const {
    if (is_float()) return mantissa_bits + 1;
    return kind == XC_KIND_BOOL ? 1 : bits - static_cast<int>(is_signed());
  }

  /// The bits of the largest finite value.
  constexpr std::uint64_t max_bits() const {
    if (is_float()) return overflow_bits() - 1;
    return ~std::uint64_t{0} >> (64 - digits());
  }

  // The rest is for floats only.

  constexpr int bias() const { return (1 << (bits - mantissa_bits - 2)) - 1; }
  constexpr int min_exponent() const { return 1 - bias(); }  ///< Of the smallest normal value.
  constexpr int max_exponent() const {
    return static_cast<int>(max_bits() >> mantissa_bits) - bias();
  }
  /// The code after the largest finite value: infinity, or NaN where there is none.
  constexpr std::uint64_t overflow_bits() const {
    return sign_bit() - (has_infinity ? std::uint64_t{1} << mantissa_bits : 1);
  }
  constexpr std::uint64_t nan_bits() const {
    return overflow_bits() | std::uint64_t{1} << (mantissa_bits - 1);
  }
};

inline constexpr std::array<Format, 15> formats{{
    {XC_BOOL, "bool", XC_KIND_BOOL, 8},
    {XC_INT8, "int8", XC_KIND_INT, 8},
    {XC_INT16, "int16", XC_KIND_INT, 16},
    {XC_INT32, "int32", XC_KIND_INT, 32},
    {XC_INT64, "int64", XC_KIND_INT, 64},
    {XC_UINT8, "uint8", XC_KIND_UINT, 8},
    {XC_UINT16, "uint16", XC_KIND_UINT, 16},
    {XC_UINT32, "uint32", XC_KIND_UINT, 32},
    {XC_UINT64, "uint64", XC_KIND_UINT, 64},
    {XC_FLOAT16, "float16", XC_KIND_FLOAT, 16, 10, true},
    {XC_BFLOAT16, "bfloat16", XC_KIND_FLOAT, 16, 7, true},
    {XC_FLOAT32, "float32", XC_KIND_FLOAT, 32, 23, true},
    {XC_FLOAT64, "float64", XC_KIND_FLOAT, 64, 52, true},
    {XC_FLOAT8_E4M3FN, "float8_e4m3fn", XC_KIND_FLOAT, 8, 3, false},
    {XC_FLOAT8_E5M2, "float8_e5m2", XC_KIND_FLOAT, 8, 2, true},
}};

/// The modes that a caller can ask for.
inline constexpr std::array<xc_mode, 4> modes{XC_MODE_CHECKED, XC_MODE_EXACT, XC_MODE_SATURATE,
                                              XC_MODE_UNCHECKED};

constexpr bool is_builtin(xc_dtype dtype) { return dtype >= 1 && dtype <= formats.size(); }

/// Requires a built-in dtype.
constexpr const Format& format_of(xc_dtype dtype) { return formats[dtype - 1]; }

/// The integer dtype of 1, 2, 4 or 8 bytes.
constexpr xc_dtype integer_dtype(int size, bool is_signed) {
  const xc_dtype narrowest = is_signed ? XC_INT8 : XC_UINT8;
  return narrowest + (size >= 2 ? 1 : 0) + (size >= 4 ? 1 : 0) + (size >= 8 ? 1 : 0);
}

/// Whether every value of `from` rounds or truncates into the range of `to`.
constexpr bool always_in_range(const Format& from, const Format& to) {
  if (from.id == to.id || to.kind == XC_KIND_BOOL) return true;
  if (!to.is_float()) {
    return !from.is_float() && from.digits() <= to.digits() &&
           (to.is_signed() || !from.is_signed());
  }
  if (!from.is_float()) return from.digits() <= to.max_exponent();
  if (from.has_infinity && !to.has_infinity) return false;
  return from.max_exponent() < to.max_exponent() ||
         (from.max_exponent() == to.max_exponent() && from.digits() <= to.digits());
}

/// Whether `to` holds every value of `from`, so that all modes agree.
constexpr bool is_lossless(const Format& from, const Format& to) {
  return always_in_range(from, to) && from.digits() <= to.digits() &&
         (to.is_float() || !from.is_float());
}

/// Whether some value of `from` fails on its way to `to`.
constexpr bool can_fail(const Format& from, const Format& to, xc_mode mode) {
  if (mode == XC_MODE_EXACT) return !is_lossless(from, to);
  return mode == XC_MODE_CHECKED && !always_in_range(from, to);
}

/// The mode that stands for all those that treat this pair as `mode` does, so that they can share a
/// kernel.
constexpr xc_mode canonical_mode(const Format& from, const Format& to, xc_mode mode) {
  if (is_lossless(from, to)) return XC_MODE_UNCHECKED;
  const bool never_rounds = !from.is_float() && !to.is_float() && to.kind != XC_KIND_BOOL;
  if (mode == XC_MODE_EXACT && never_rounds) return XC_MODE_CHECKED;
  if (mode == XC_MODE_EXACT || mode == XC_MODE_ROUND_TO_ODD) return mode;
  if (always_in_range(from, to)) return XC_MODE_UNCHECKED;
  if (mode == XC_MODE_UNCHECKED && from.is_float() && !to.is_float()) return XC_MODE_SATURATE;
  return mode;
}

}  // namespace crosscast::sdk
