// What the bits of each built-in dtype mean, exactly, and without any floating-point arithmetic.
#pragma once

#include <bit>
#include <cmath>
#include <compare>
#include <cstdint>
#include <limits>
#include <optional>

#include "crosscast/dtype.hpp"

namespace crosscast::conformance {

/// A number that is not negative and has at most 64 significant bits.
class Magnitude {
 public:
  Magnitude() = default;

  /// significand × 2^exponent
  explicit Magnitude(std::uint64_t significand, int exponent = 0) {
    if (significand == 0) return;
    const int shift = std::countl_zero(significand);
    exponent_ = exponent - shift;
    significand_ = significand << shift;
  }

  /// Without its fraction. Absent from 2^64 on.
  std::optional<std::uint64_t> whole_part() const {
    if (exponent_ > 0) return std::nullopt;
    return exponent_ <= -64 ? 0 : significand_ >> -exponent_;
  }

  /// Exact for every value of a built-in dtype.
  long double value() const {
    return std::ldexp(static_cast<long double>(significand_), exponent_);
  }

  friend auto operator<=>(const Magnitude&, const Magnitude&) = default;

 private:
  // The significand's top bit is set, so comparing the members in this order compares the numbers.
  int exponent_ = std::numeric_limits<int>::min();
  std::uint64_t significand_ = 0;
};

/// The exact value of an element.
struct Number {
  enum class Kind { finite, infinite, nan };

  Kind kind = Kind::finite;
  bool negative = false;
  Magnitude magnitude = {};
};

/// A dtype, seen as a sign and a code. Codes number the magnitudes upward from zero: an integer's
/// code is its absolute value, and a float's is its bits without the sign.
struct Format {
  DType dtype;
  DTypeKind kind;
  int width;
  std::uint64_t largest;  ///< The code of the largest finite value.
  int fraction_bits = 0;
  int bias = 0;
  /// Where a float's NaN is: above its infinity, above its largest code, in place of -0, or
  /// nowhere.
  enum class Nan { above_infinity, above_largest, negative_zero, none } nan = Nan::none;
  bool is_power = false;  ///< Whether code n is 2^(n - bias), with no sign and no zero.

  bool has_infinity() const { return nan == Nan::above_infinity; }
  bool is_float() const { return kind == DTypeKind::floating_point; }
  std::uint64_t mask() const { return ~std::uint64_t{0} >> (64 - width); }
  std::uint64_t sign_bit() const { return std::uint64_t{1} << (width - 1); }

  /// The last finite code on one side of zero.
  std::uint64_t limit(bool negative) const;
  Magnitude magnitude(std::uint64_t code) const;
  /// The last code, up to `largest`, whose magnitude is not above `x`.
  std::uint64_t floor_code(Magnitude x) const;

  /// An integer's code wraps if it is past the limit.
  std::uint64_t encode(bool negative, std::uint64_t code) const;
  Number decode(std::uint64_t bits) const;

  // For floats only.

  /// Infinity, or NaN where there is none.
  std::uint64_t overflow_code() const { return largest + 1; }
  std::uint64_t nan_code() const { return has_infinity() ? sign_bit() - 1 : overflow_code(); }
  /// Halfway from a finite code to the next, as if the exponent had no upper bound.
  Magnitude tie_above(std::uint64_t code) const;
};

/// Throws std::invalid_argument unless the dtype is built in and real.
const Format& number_format(DType dtype);

/// float32 or float64 for a complex dtype. Any other is its own part.
inline DType part_of(DType dtype) {
  return dtype == complex64 ? float32 : dtype == complex128 ? float64 : dtype;
}
inline bool is_complex(DType dtype) { return part_of(dtype) != dtype; }

}  // namespace crosscast::conformance
