#include "number_format.hpp"

#include <algorithm>
#include <array>
#include <stdexcept>

namespace crosscast::conformance {
namespace {

using enum DTypeKind;
using enum Format::Nan;

constexpr std::array formats{
    Format{bool_, boolean, 8, 1},
    Format{int8, signed_integer, 8, 0x7F},
    Format{int16, signed_integer, 16, 0x7FFF},
    Format{int32, signed_integer, 32, 0x7FFF'FFFF},
    Format{int64, signed_integer, 64, 0x7FFF'FFFF'FFFF'FFFF},
    Format{uint8, unsigned_integer, 8, 0xFF},
    Format{uint16, unsigned_integer, 16, 0xFFFF},
    Format{uint32, unsigned_integer, 32, 0xFFFF'FFFF},
    Format{uint64, unsigned_integer, 64, 0xFFFF'FFFF'FFFF'FFFF},
    Format{float16, floating_point, 16, 0x7BFF, 10, 15, above_infinity},
    Format{bfloat16, floating_point, 16, 0x7F7F, 7, 127, above_infinity},
    Format{float32, floating_point, 32, 0x7F7F'FFFF, 23, 127, above_infinity},
    Format{float64, floating_point, 64, 0x7FEF'FFFF'FFFF'FFFF, 52, 1023, above_infinity},
    Format{float8_e4m3fn, floating_point, 8, 0x7E, 3, 7, above_largest},
    Format{float8_e5m2, floating_point, 8, 0x7B, 2, 15, above_infinity},
    Format{int4, signed_integer, 4, 7},
    Format{uint4, unsigned_integer, 4, 15},
    Format{int2, signed_integer, 2, 1},
    Format{uint2, unsigned_integer, 2, 3},
    Format{float8_e4m3fnuz, floating_point, 8, 0x7F, 3, 8, negative_zero},
    Format{float8_e5m2fnuz, floating_point, 8, 0x7F, 2, 16, negative_zero},
    Format{float6_e2m3fn, floating_point, 6, 0x1F, 3, 1, none},
    Format{float6_e3m2fn, floating_point, 6, 0x1F, 2, 3, none},
    Format{float4_e2m1fn, floating_point, 4, 0x7, 1, 1, none},
    Format{float8_e8m0fnu, floating_point, 8, 0xFE, 0, 127, above_largest, true},
};

/// A float's magnitude is count × 2^exponent, and the next code's is one step more.
struct Steps {
  std::uint64_t count;
  int exponent;
};

Steps steps_of(const Format& format, std::uint64_t code) {
  if (format.is_power) return {1, static_cast<int>(code) - format.bias};
  const std::uint64_t leading_bit = std::uint64_t{1} << format.fraction_bits;
  const std::uint64_t fraction = code & (leading_bit - 1);
  const auto field = static_cast<int>(code >> format.fraction_bits);
  return {field == 0 ? fraction : leading_bit + fraction,
          std::max(field, 1) - format.bias - format.fraction_bits};
}

}  // namespace

std::uint64_t Format::limit(bool negative) const {
  if (!negative || is_float()) return largest;
  return kind == signed_integer ? largest + 1 : 0;
}

Magnitude Format::magnitude(std::uint64_t code) const {
  if (!is_float()) return Magnitude(code);
  const Steps steps = steps_of(*this, code);
  return Magnitude(steps.count, steps.exponent);
}

Magnitude Format::tie_above(std::uint64_t code) const {
  const Steps steps = steps_of(*this, code);
  return Magnitude(2 * steps.count + 1, steps.exponent - 1);
}

std::uint64_t Format::floor_code(Magnitude x) const {
  std::uint64_t code = 0;
  for (std::uint64_t bit = std::bit_floor(largest); bit != 0; bit /= 2) {
    if (code + bit <= largest && magnitude(code + bit) <= x) code += bit;
  }
  return code;
}

std::uint64_t Format::encode(bool negative, std::uint64_t code) const {
  if (is_power || (nan == negative_zero && code == 0)) return code;
  if (is_float()) return negative ? sign_bit() | code : code;
  return (negative ? 0 - code : code) & mask();
}

Number Format::decode(std::uint64_t bits) const {
  if (kind == boolean) return {.magnitude = Magnitude(bits == 0 ? 0 : 1)};
  bits &= mask();
  if (nan == negative_zero && bits == sign_bit()) return {.kind = Number::Kind::nan};
  const bool negative = kind != unsigned_integer && !is_power && (bits & sign_bit()) != 0;
  if (!is_float()) return {.negative = negative, .magnitude = Magnitude(encode(negative, bits))};

  const std::uint64_t code = is_power ? bits : bits & ~sign_bit();
  if (code <= largest) return {.negative = negative, .magnitude = magnitude(code)};
  const bool is_infinite = has_infinity() && code == overflow_code();
  return {.kind = is_infinite ? Number::Kind::infinite : Number::Kind::nan, .negative = negative};
}

const Format& number_format(DType dtype) {
  for (const Format& format : formats) {
    if (format.dtype == dtype) return format;
  }
  throw std::invalid_argument("the conformance reference knows only the real built-in dtypes");
}

}  // namespace crosscast::conformance
