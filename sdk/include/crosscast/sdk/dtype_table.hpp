/// @file
/// The one table of built-in datatypes, and the facts that follow from it.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <string_view>

#include "crosscast/abi.h"

namespace crosscast::sdk {

namespace detail {

/// What a dtype is called outside Crosscast. A name is empty where there is none.
struct ForeignNames {
  int dlpack_code = -1;
  char numpy_kind = 'V';  ///< NumPy saves the types that it lacks as raw bytes, 'V'.
  std::string_view safetensors;
  std::string_view buffer_format;  ///< In Python's buffer protocol.
  std::string_view dialect;        ///< In the body of a user function.
  std::string_view aliases;        ///< What people may type too, in lower case and between spaces.
};

}  // namespace detail

/// How a built-in dtype stores a value. Of a complex one, ask `part_of` for all but its size.
struct Format {
  xc_dtype id;                ///< Its number in the ABI.
  std::string_view name;      ///< Such as "float32".
  xc_dtype_kind kind;         ///< What its values are.
  int bits;                   ///< Fewer than 8 are the low bits of a byte.
  int mantissa_bits = 0;      ///< Stored fraction bits of a float.
  bool has_infinity = false;  ///< Whether a float has infinities.
  /// Without it, the code that would mean -0 is a float's only NaN.
  bool has_negative_zero = true;
  bool has_nan = kind == XC_KIND_FLOAT;  ///< Whether a float has a NaN.
  /// Without it, a float is only an exponent: it has no sign either, and no subnormals.
  bool has_zero = true;
  /// What `bias` gives.
  int exponent_bias = kind == XC_KIND_FLOAT ? (1 << (bits - mantissa_bits - 2)) - 1 : 0;
  /// Its names elsewhere, which are for Crosscast's own use.
  detail::ForeignNames foreign = {};

  /// The bytes of one element.
  constexpr int size() const { return (bits + 7) / 8; }
  /// Whether it is a real float.
  constexpr bool is_float() const { return kind == XC_KIND_FLOAT; }
  /// Whether it has two parts.
  constexpr bool is_complex() const { return kind == XC_KIND_COMPLEX; }
  /// Whether it has negative values.
  constexpr bool is_signed() const { return kind == XC_KIND_INT || (is_float() && has_zero); }
  /// The highest bit.
  constexpr std::uint64_t sign_bit() const { return std::uint64_t{1} << (bits - 1); }
  /// A mask of its bits.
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

  /// What a float adds to an exponent to store it.
  constexpr int bias() const { return exponent_bias; }
  /// Of the smallest normal value.
  constexpr int min_exponent() const { return has_zero ? 1 - bias() : -bias(); }
  /// Of a float's largest finite value.
  constexpr int max_exponent() const {
    return static_cast<int>(max_bits() >> mantissa_bits) - bias();
  }
  /// The code after the largest finite value: infinity, or else NaN, if the dtype has either.
  constexpr std::uint64_t overflow_bits() const {
    if (has_infinity) return sign_bit() - (std::uint64_t{1} << mantissa_bits);
    if (!has_zero) return all_bits();
    return has_nan && has_negative_zero ? sign_bit() - 1 : sign_bit();
  }
  /// The NaN that a conversion gives, for a float that has one.
  constexpr std::uint64_t nan_bits() const {
    return overflow_bits() | (has_infinity ? std::uint64_t{1} << (mantissa_bits - 1) : 0);
  }
};

namespace detail {

/// Which of a float's codes are no numbers. The last three are named as their dtypes end.
enum class Specials {
  ieee,  ///< Those with the highest exponent: infinity if the mantissa is zero, and else NaN.
  none,
  fn,    ///< The highest magnitude is NaN, and there is no infinity.
  fnuz,  ///< The code of -0 is NaN, and there is no infinity.
  fnu    ///< The highest code is NaN, and the others are powers of two.
};

constexpr Format plain_row(xc_dtype id, std::string_view name, xc_dtype_kind kind, int bits,
                           const ForeignNames& foreign) {
  return {.id = id, .name = name, .kind = kind, .bits = bits, .foreign = foreign};
}

constexpr Format float_row(xc_dtype id, std::string_view name, int bits, int mantissa_bits,
                           int bias, Specials specials, const ForeignNames& foreign) {
  return {.id = id,
          .name = name,
          .kind = XC_KIND_FLOAT,
          .bits = bits,
          .mantissa_bits = mantissa_bits,
          .has_infinity = specials == Specials::ieee,
          .has_negative_zero = specials != Specials::fnuz,
          .has_nan = specials != Specials::none,
          .has_zero = specials != Specials::fnu,
          .exponent_bias = bias,
          .foreign = foreign};
}

/// Every built-in dtype, in the order of their numbers. All other code learns of them from here.
inline constexpr std::array dtype_table{
    // clang-format off
    //                                              DLPack NumPy safetensors buffer dialect   aliases
    plain_row(XC_BOOL,   "bool",   XC_KIND_BOOL, 8,  {6,   'b',  "BOOL",     "?",   "bool",   "boolean"}),
    plain_row(XC_INT8,   "int8",   XC_KIND_INT,  8,  {0,   'i',  "I8",       "b",   "char",   "i8"}),
    plain_row(XC_INT16,  "int16",  XC_KIND_INT,  16, {0,   'i',  "I16",      "h",   "short",  "i16 short"}),
    plain_row(XC_INT32,  "int32",  XC_KIND_INT,  32, {0,   'i',  "I32",      "i",   "int",    "i32 int"}),
    plain_row(XC_INT64,  "int64",  XC_KIND_INT,  64, {0,   'i',  "I64",      "l",   "long",   "i64 long"}),
    plain_row(XC_UINT8,  "uint8",  XC_KIND_UINT, 8,  {1,   'u',  "U8",       "B",   "uchar",  "u8 uchar byte char8"}),
    plain_row(XC_UINT16, "uint16", XC_KIND_UINT, 16, {1,   'u',  "U16",      "H",   "ushort", "u16 ushort char16"}),
    plain_row(XC_UINT32, "uint32", XC_KIND_UINT, 32, {1,   'u',  "U32",      "I",   "uint",   "u32 uint char32"}),
    plain_row(XC_UINT64, "uint64", XC_KIND_UINT, 64, {1,   'u',  "U64",      "L",   "ulong",  "u64 ulong"}),
    //                                     bits, mantissa, bias
    float_row(XC_FLOAT16,       "float16",       16, 10, 15,   Specials::ieee, {2,  'f', "F16",     "e", "",       "f16 fp16 half"}),
    float_row(XC_BFLOAT16,      "bfloat16",      16, 7,  127,  Specials::ieee, {4,  'V', "BF16",    "",  "",       "bf16"}),
    float_row(XC_FLOAT32,       "float32",       32, 23, 127,  Specials::ieee, {2,  'f', "F32",     "f", "float",  "f32 fp32 float single"}),
    float_row(XC_FLOAT64,       "float64",       64, 52, 1023, Specials::ieee, {2,  'f', "F64",     "d", "double", "f64 fp64 double"}),
    float_row(XC_FLOAT8_E4M3FN, "float8_e4m3fn", 8,  3,  7,    Specials::fn,   {10, 'V', "F8_E4M3", "",  "",       "f8_e4m3 fp8_e4m3 e4m3 f8_e4m3fn e4m3fn"}),
    float_row(XC_FLOAT8_E5M2,   "float8_e5m2",   8,  2,  15,   Specials::ieee, {12, 'V', "F8_E5M2", "",  "",       "f8_e5m2 fp8_e5m2 e5m2"}),

    plain_row(XC_INT4,  "int4",  XC_KIND_INT,  4, {0, 'V'}),
    plain_row(XC_UINT4, "uint4", XC_KIND_UINT, 4, {1, 'V'}),
    plain_row(XC_INT2,  "int2",  XC_KIND_INT,  2, {0, 'V'}),
    plain_row(XC_UINT2, "uint2", XC_KIND_UINT, 2, {1, 'V'}),
    float_row(XC_FLOAT8_E4M3FNUZ, "float8_e4m3fnuz", 8, 3, 8,   Specials::fnuz, {11, 'V', "F8_E4M3FNUZ", "", "", "f8_e4m3fnuz e4m3fnuz"}),
    float_row(XC_FLOAT8_E5M2FNUZ, "float8_e5m2fnuz", 8, 2, 16,  Specials::fnuz, {13, 'V', "F8_E5M2FNUZ", "", "", "f8_e5m2fnuz e5m2fnuz"}),
    float_row(XC_FLOAT6_E2M3FN,   "float6_e2m3fn",   6, 3, 1,   Specials::none, {15, 'V', "F6_E2M3",     "", "", "f6_e2m3 fp6_e2m3 e2m3"}),
    float_row(XC_FLOAT6_E3M2FN,   "float6_e3m2fn",   6, 2, 3,   Specials::none, {16, 'V', "F6_E3M2",     "", "", "f6_e3m2 fp6_e3m2 e3m2"}),
    float_row(XC_FLOAT4_E2M1FN,   "float4_e2m1fn",   4, 1, 1,   Specials::none, {17, 'V', "F4",          "", "", "fp4 f4_e2m1 fp4_e2m1 e2m1"}),
    float_row(XC_FLOAT8_E8M0FNU,  "float8_e8m0fnu",  8, 0, 127, Specials::fnu,  {14, 'V', "F8_E8M0",     "", "", "f8_e8m0 e8m0"}),
    plain_row(XC_COMPLEX64,  "complex64",  XC_KIND_COMPLEX, 64,  {5, 'c', "C64", "Zf", "", "c64"}),
    plain_row(XC_COMPLEX128, "complex128", XC_KIND_COMPLEX, 128, {5, 'c', "",    "Zd", "", "c128"}),
    // clang-format on
};

// By their numbers in the ABI.
inline constexpr std::array<std::string_view, 4> mode_names{"checked", "exact", "saturate",
                                                            "unchecked"};
inline constexpr std::array<std::string_view, 6> rounding_names{"default", "nearest", "toward_zero",
                                                                "up",      "down",    "stochastic"};

}  // namespace detail

/// The dtypes that every host knows, for a plugin to register entries for. The list never grows.
inline constexpr std::array<Format, 15> formats = [] {
  std::array<Format, 15> first{};
  for (std::size_t k = 0; k < first.size(); ++k) first[k] = detail::dtype_table[k];
  return first;
}();

/// Every built-in dtype. It grows from release to release, so ask xc_host_knows before registering
/// one that is not in `formats`.
inline constexpr const auto& all_formats = detail::dtype_table;

namespace detail {
/// Whether it is one of `formats`.
constexpr bool is_basic(xc_dtype dtype) { return dtype >= 1 && dtype <= formats.size(); }
}  // namespace detail

static_assert([] {
  for (std::size_t k = 0; k < all_formats.size(); ++k) {
    if (all_formats[k].id != k + 1) return false;
  }
  return true;
}());

/// The modes that a caller can ask for. The list never grows.
inline constexpr std::array<xc_mode, 4> modes{XC_MODE_CHECKED, XC_MODE_EXACT, XC_MODE_SATURATE,
                                              XC_MODE_UNCHECKED};

/// Whether `format_of` knows the dtype.
constexpr bool is_builtin(xc_dtype dtype) {
  return dtype >= 1 && dtype <= detail::dtype_table.size();
}

/// Requires a built-in dtype.
constexpr const Format& format_of(xc_dtype dtype) {
  // A plugin may compare the address with that of an element of `formats`.
  return dtype <= formats.size() ? formats[dtype - 1] : all_formats[dtype - 1];
}

/// What a complex dtype has two of. Any other dtype is its own part.
constexpr const Format& part_of(const Format& format) {
  if (!format.is_complex()) return format;  // NOLINT(bugprone-return-const-ref-from-parameter)
  return format_of(format.bits == 64 ? XC_FLOAT32 : XC_FLOAT64);
}

/// The integer dtype of 1, 2, 4 or 8 bytes.
constexpr xc_dtype integer_dtype(int size, bool is_signed) {
  const xc_dtype narrowest = is_signed ? XC_INT8 : XC_UINT8;
  return narrowest + (size >= 2 ? 1 : 0) + (size >= 4 ? 1 : 0) + (size >= 8 ? 1 : 0);
}

/// Whether every value of `from` rounds or truncates into the range of `to`.
constexpr bool always_in_range(const Format& from, const Format& to) {
  if (from.id == to.id || to.kind == XC_KIND_BOOL) return true;
  if (to.is_complex()) return always_in_range(part_of(from), part_of(to));
  if (from.is_complex() || !to.has_zero || (from.has_nan && !to.has_nan)) return false;
  if (!to.is_float()) {
    return !from.is_float() && from.digits() <= to.digits() &&
           (to.is_signed() || !from.is_signed());
  }
  if (!from.is_float()) return from.digits() <= to.max_exponent();
  if (from.has_infinity && !to.has_infinity) return false;
  if (from.max_exponent() != to.max_exponent()) return from.max_exponent() < to.max_exponent();
  // Both tops lie in one binade, so compare their mantissas. A tie rounds to the even code.
  const auto top_mantissa = [](const Format& format) {
    return format.max_bits() % (std::uint64_t{1} << format.mantissa_bits);
  };
  const std::uint64_t top = 2 * top_mantissa(from) << to.mantissa_bits;
  const std::uint64_t tie = (2 * top_mantissa(to) + 1) << from.mantissa_bits;
  return top < tie || (top == tie && to.max_bits() % 2 == 0);
}

/// Whether `to` holds every value of `from`, so that all modes agree.
constexpr bool is_lossless(const Format& from, const Format& to) {
  if (to.is_complex()) return is_lossless(part_of(from), part_of(to));
  if (from.is_complex() || to.kind == XC_KIND_BOOL) return from.id == to.id;
  const auto finest_step = [](const Format& format) {
    return format.is_float() ? format.min_exponent() - format.mantissa_bits : 0;
  };
  return always_in_range(from, to) && from.digits() <= to.digits() &&
         finest_step(from) >= finest_step(to);
}

/// Whether some value of `from` fails on its way to `to`.
constexpr bool can_fail(const Format& from, const Format& to, xc_mode mode) {
  if (mode == XC_MODE_EXACT) return !is_lossless(from, to);
  return mode == XC_MODE_CHECKED && !always_in_range(from, to);
}

/// Whether the rounding can matter to some value of `from` on its way to `to`.
constexpr bool can_round(const Format& from, const Format& to) {
  const bool has_floats = part_of(from).is_float() || part_of(to).is_float();
  return has_floats && to.kind != XC_KIND_BOOL && !is_lossless(part_of(from), part_of(to));
}

/// The mode that stands for all those that treat this pair as `mode` does, so that they can share a
/// kernel.
constexpr xc_mode canonical_mode(const Format& from, const Format& to, xc_mode mode) {
  if (is_lossless(from, to)) return XC_MODE_UNCHECKED;
  if (mode == XC_MODE_EXACT && to.kind != XC_KIND_BOOL && !can_round(from, to))
    return XC_MODE_CHECKED;
  if (mode == XC_MODE_EXACT || mode == XC_MODE_ROUND_TO_ODD) return mode;
  if (always_in_range(from, to)) return XC_MODE_UNCHECKED;
  // Only an integer wraps, and only into another. Without a NaN there is nothing to overflow to.
  const bool has_floats = part_of(from).is_float() || part_of(to).is_float();
  if (mode == XC_MODE_UNCHECKED && has_floats && !part_of(to).has_nan) return XC_MODE_SATURATE;
  return mode;
}

/// XC_ROUNDING_DEFAULT wherever that gives the same results as `rounding`.
constexpr xc_rounding canonical_rounding(const Format& from, const Format& to, xc_mode mode,
                                         xc_rounding rounding) {
  const xc_rounding usual = part_of(to).is_float() ? XC_ROUNDING_NEAREST : XC_ROUNDING_TOWARD_ZERO;
  const bool matters = rounding != usual && mode != XC_MODE_EXACT && can_round(from, to);
  return matters ? rounding : xc_rounding{XC_ROUNDING_DEFAULT};
}

}  // namespace crosscast::sdk
