#pragma once

#include <cstdint>
#include <iosfwd>
#include <string>

#include "crosscast/detail/export.hpp"
#include "crosscast/dtype.hpp"
#include "crosscast/element.hpp"
#include "crosscast/mode.hpp"

namespace crosscast {

/// One value of a built-in dtype that is known at run time.
class CROSSCAST_API Scalar {
 public:
  template <Element T>
  constexpr Scalar(T value) : dtype_(dtype_of<T>), bits_(detail::to_bits(value)) {}

  /// From the low bits of `bits`. Throws Error if the dtype is not built in.
  static Scalar from_bits(DType dtype, std::uint64_t bits);

  constexpr DType dtype() const { return dtype_; }
  constexpr std::uint64_t bits() const { return bits_; }

  /// Converts to a built-in dtype. Throws ConversionError if the mode refuses the value.
  Scalar to(DType dtype, Mode mode = Mode::checked) const;

  template <Element T>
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
template <Element To, Element From>
constexpr To cast(From value, Mode mode = Mode::checked) {
  const sdk::CastResult result =
      sdk::cast_bits(sdk::format_of(dtype_of<From>.id()), sdk::format_of(dtype_of<To>.id()),
                     detail::to_bits(value), static_cast<xc_mode>(mode));
  return result.fits ? detail::from_bits<To>(result.bits) : Scalar(value).as<To>(mode);
}

/// The shortest text that reads back as the same value; a narrow float prints as a float32 does.
CROSSCAST_API std::string to_string(Scalar value);
CROSSCAST_API std::ostream& operator<<(std::ostream& out, Scalar value);

}  // namespace crosscast
