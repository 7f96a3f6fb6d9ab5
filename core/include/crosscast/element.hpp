/// @file
/// The C++ types that stand for the built-in dtypes.
#pragma once

#include <bit>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <type_traits>

#include "crosscast/dtype.hpp"
#include "crosscast/sdk/scalar_cast.hpp"

namespace crosscast {

template <xc_dtype Id>
class SmallFloat;

namespace detail {

template <class T>
inline constexpr xc_dtype dtype_id = 0;
template <class T>
  requires(std::is_integral_v<T> && sizeof(T) <= 8)
inline constexpr xc_dtype dtype_id<T> = sdk::integer_dtype(sizeof(T), std::is_signed_v<T>);
template <>
inline constexpr xc_dtype dtype_id<bool> = XC_BOOL;
template <>
inline constexpr xc_dtype dtype_id<std::byte> = XC_UINT8;
template <>
inline constexpr xc_dtype dtype_id<float> = XC_FLOAT32;
template <>
inline constexpr xc_dtype dtype_id<double> = XC_FLOAT64;
template <xc_dtype Id>
inline constexpr xc_dtype dtype_id<SmallFloat<Id>> = Id;

/// std::complex, and the types of CUDA's libraries that stand for it.
template <class T>
concept Complex =
    requires(const T& number) {
      { number.real() } -> std::same_as<typename T::value_type>;
      { number.imag() } -> std::same_as<typename T::value_type>;
    } &&
    (dtype_id<typename T::value_type> == XC_FLOAT32 ||
     dtype_id<typename T::value_type> == XC_FLOAT64) &&
    sizeof(T) == 2 * sizeof(typename T::value_type);

template <Complex T>
inline constexpr xc_dtype dtype_id<T> = sizeof(T) == 8 ? XC_COMPLEX64 : XC_COMPLEX128;

template <std::size_t Size>
using Unsigned =
    std::conditional_t<Size <= 2, std::conditional_t<Size == 1, std::uint8_t, std::uint16_t>,
                       std::conditional_t<Size == 4, std::uint32_t, std::uint64_t>>;

template <class T>
constexpr std::uint64_t to_bits(T value) {
  return std::bit_cast<Unsigned<sizeof(T)>>(value);
}

template <class T>
constexpr T from_bits(std::uint64_t bits) {
  if constexpr (std::is_same_v<T, bool>) {
    return bits != 0;
  } else {
    return std::bit_cast<T>(static_cast<Unsigned<sizeof(T)>>(bits));
  }
}

}  // namespace detail

/// A type that an array can hold: bool, an integer, std::byte, float, double, a SmallFloat, or a
/// std::complex of float or double.
template <class T>
concept Element = detail::dtype_id<std::remove_cv_t<T>> != 0;

/// One that is not complex, and so can be a Scalar.
template <class T>
concept RealElement = Element<T> && !detail::Complex<std::remove_cv_t<T>>;

/// The dtype of a C++ type.
template <Element T>
inline constexpr DType dtype_of{detail::dtype_id<std::remove_cv_t<T>>};

/// A float of 16 bits or fewer. It converts to float without loss, and computes and compares as
/// one.
template <xc_dtype Id>
class SmallFloat {
 public:
  /// The unsigned integer of its size.
  using Bits = detail::Unsigned<sdk::format_of(Id).size()>;

  SmallFloat() = default;

  /// Rounds once, as Mode::unchecked does. Use `cast` for the other modes.
  template <RealElement T>
  constexpr explicit SmallFloat(T value)
      : bits_(static_cast<Bits>(convert(dtype_of<T>.id(), Id, detail::to_bits(value)))) {}

  /// Exact, for every value.
  constexpr operator float() const {
    return detail::from_bits<float>(convert(Id, XC_FLOAT32, bits_));
  }

  /// The value that has this encoding.
  static constexpr SmallFloat from_bits(Bits bits) { return std::bit_cast<SmallFloat>(bits); }
  /// Its encoding.
  constexpr Bits bits() const { return bits_; }

  /// Changes the sign. A dtype with no -0 keeps its zero and its NaN as they are.
  constexpr SmallFloat operator-() const
    requires(sdk::format_of(Id).is_signed())
  {
    constexpr sdk::Format format = sdk::format_of(Id);
    const bool has_sign = format.has_negative_zero || bits_ % format.sign_bit() != 0;
    return has_sign ? from_bits(static_cast<Bits>(bits_ ^ format.sign_bit())) : *this;
  }

 private:
  static constexpr std::uint64_t convert(xc_dtype from, xc_dtype to, std::uint64_t bits) {
    return sdk::cast_bits(sdk::format_of(from), sdk::format_of(to), bits, XC_MODE_UNCHECKED).bits;
  }

  Bits bits_;
};

using Float16 = SmallFloat<XC_FLOAT16>;                 ///< An element of `float16`.
using BFloat16 = SmallFloat<XC_BFLOAT16>;               ///< An element of `bfloat16`.
using Float8E4M3FN = SmallFloat<XC_FLOAT8_E4M3FN>;      ///< An element of `float8_e4m3fn`.
using Float8E5M2 = SmallFloat<XC_FLOAT8_E5M2>;          ///< An element of `float8_e5m2`.
using Float8E4M3FNUZ = SmallFloat<XC_FLOAT8_E4M3FNUZ>;  ///< An element of `float8_e4m3fnuz`.
using Float8E5M2FNUZ = SmallFloat<XC_FLOAT8_E5M2FNUZ>;  ///< An element of `float8_e5m2fnuz`.
using Float6E2M3FN = SmallFloat<XC_FLOAT6_E2M3FN>;      ///< An element of `float6_e2m3fn`.
using Float6E3M2FN = SmallFloat<XC_FLOAT6_E3M2FN>;      ///< An element of `float6_e3m2fn`.
using Float4E2M1FN = SmallFloat<XC_FLOAT4_E2M1FN>;      ///< An element of `float4_e2m1fn`.
using Float8E8M0FNU = SmallFloat<XC_FLOAT8_E8M0FNU>;    ///< An element of `float8_e8m0fnu`.

}  // namespace crosscast

// NOLINTBEGIN(readability-identifier-naming): the standard fixes these names.
template <xc_dtype Id>
class std::numeric_limits<crosscast::SmallFloat<Id>> {
  using Value = crosscast::SmallFloat<Id>;
  static constexpr crosscast::sdk::Format format = crosscast::sdk::format_of(Id);
  static constexpr Value of(std::uint64_t bits) {
    return crosscast::detail::from_bits<Value>(bits);
  }

 public:
  static constexpr bool is_specialized = true;
  static constexpr bool is_signed = format.is_signed();
  static constexpr bool is_integer = false;
  static constexpr bool is_exact = false;
  static constexpr bool is_bounded = true;
  static constexpr bool has_infinity = format.has_infinity;
  static constexpr bool has_quiet_NaN = format.has_nan;
  static constexpr std::float_round_style round_style = std::round_to_nearest;
  static constexpr int radix = 2;
  static constexpr int digits = format.digits();
  static constexpr int min_exponent = format.min_exponent() + 1;
  static constexpr int max_exponent = format.max_exponent() + 1;

  static constexpr Value denorm_min() { return of(format.has_zero ? 1 : 0); }
  static constexpr Value min() { return of(format.has_zero ? 1U << format.mantissa_bits : 0); }
  static constexpr Value max() { return of(format.max_bits()); }
  static constexpr Value lowest() {
    return of(is_signed ? format.sign_bit() | format.max_bits() : 0);
  }
  static constexpr Value epsilon() { return Value(1.0F / (1 << format.mantissa_bits)); }
  static constexpr Value infinity() { return of(has_infinity ? format.overflow_bits() : 0); }
  static constexpr Value quiet_NaN() { return of(has_quiet_NaN ? format.nan_bits() : 0); }
};
// NOLINTEND(readability-identifier-naming)
