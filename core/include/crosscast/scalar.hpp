#pragma once

#include <cstdint>
#include <iosfwd>
#include <string>

#include "crosscast/detail/export.hpp"
#include "crosscast/dtype.hpp"
#include "crosscast/element.hpp"
#include "crosscast/mode.hpp"
#include "crosscast/rounding.hpp"

namespace crosscast {

/// One value of a real built-in dtype that is known at run time.
class CROSSCAST_API Scalar {
 public:
  /// It takes the dtype of the C++ type.
  template <RealElement T>
  constexpr Scalar(T value) : dtype_(dtype_of<T>), bits_(detail::to_bits(value)) {}

  /// From the low bits of `bits`. Throws Error if the dtype is complex, or not built in.
  static Scalar from_bits(DType dtype, std::uint64_t bits);

  /// The type of the value.
  constexpr DType dtype() const { return dtype_; }
  /// The value's encoding, in the low bits.
  constexpr std::uint64_t bits() const { return bits_; }

  /// Converts to a built-in dtype. Throws ConversionError if the mode refuses the value.
  Scalar to(DType dtype, Mode mode = Mode::checked) const;
  /// A stochastic rounding treats it as the element at its `first_index`.
  Scalar to(DType dtype, const Rounding& rounding, Mode mode = Mode::checked) const;

  /// Converts to a C++ type. Throws ConversionError if the mode refuses the value.
  template <RealElement T>
  T as(Mode mode = Mode::checked) const {
    return detail::from_bits<T>(to(dtype_of<T>, mode).bits());
  }

 private:
  constexpr Scalar(DType dtype, std::uint64_t bits) : dtype_(dtype), bits_(bits) {}

  DType dtype_;
  std::uint64_t bits_;
};

/// Converts one value by the rules that arrays follow. Throws ConversionError if the mode refuses
/// it, which in a constant expression is a compile error.
template <RealElement To, RealElement From>
constexpr To cast(From value, Mode mode = Mode::checked) {
  const sdk::CastResult result =
      sdk::cast_bits(sdk::format_of(dtype_of<From>.id()), sdk::format_of(dtype_of<To>.id()),
                     detail::to_bits(value), static_cast<xc_mode>(mode));
  return result.fits ? detail::from_bits<To>(result.bits) : Scalar(value).as<To>(mode);
}

/// The shortest text that reads back as the same value; a narrow float prints as a float32 does.
CROSSCAST_API std::string to_string(Scalar value);
/// Prints what `to_string` gives.
CROSSCAST_API std::ostream& operator<<(std::ostream& out, Scalar value);

namespace detail {

/// "1.5-2j"
inline std::string complex_text(Scalar real, Scalar imaginary) {
  const std::string second = to_string(imaginary);
  return to_string(real) + (second.starts_with('-') ? "" : "+") + second + "j";
}

}  // namespace detail
}  // namespace crosscast
