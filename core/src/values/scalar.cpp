#include "crosscast/scalar.hpp"

#include <array>
#include <charconv>
#include <ostream>

#include "crosscast/error.hpp"
#include "crosscast/sdk/detail/float_environment.hpp"
#include "crosscast/sdk/random.hpp"

namespace crosscast {
namespace {

const sdk::Format& scalar_format(DType dtype) {
  if (!dtype.is_builtin() || sdk::format_of(dtype.id()).is_complex()) {
    throw Error(ErrorCode::invalid_argument,
                std::string("a Scalar holds only ") + (dtype.is_builtin() ? "real" : "built-in") +
                    " dtypes, not " + std::string(dtype.name()) + "; use an Array");
  }
  return sdk::format_of(dtype.id());
}

template <class Number>
std::string shortest_text(Number number) {
  // to_chars compares floats, which would raise the caller's flags and obey its flushing to zero.
  const sdk::detail::DefaultFloatEnvironment environment;
  std::array<char, 32> text{};
  char* const end = std::to_chars(text.data(), text.data() + text.size(), number).ptr;
  return {text.data(), end};
}

}  // namespace

Scalar Scalar::from_bits(DType dtype, std::uint64_t bits) {
  return {dtype, bits & scalar_format(dtype).all_bits()};
}

Scalar Scalar::to(DType dtype, Mode mode) const { return to(dtype, Rounding(), mode); }

Scalar Scalar::to(DType dtype, const Rounding& rounding, Mode mode) const {
  const std::uint32_t draw =
      rounding.is_stochastic() ? sdk::rounding_draw(rounding.seed(), rounding.first_index()) : 0;
  const sdk::CastResult result = sdk::cast_bits(scalar_format(dtype_), scalar_format(dtype), bits_,
                                                static_cast<xc_mode>(mode), rounding.id(), draw);
  if (!result.fits) throw ConversionError({{}, *this, dtype_, dtype, mode});
  return {dtype, result.bits};
}

std::string to_string(Scalar value) {
  switch (value.dtype().kind()) {
    case DTypeKind::boolean:
      return value.as<bool>() ? "true" : "false";
    case DTypeKind::signed_integer:
      return shortest_text(value.as<std::int64_t>());
    case DTypeKind::unsigned_integer:
      return shortest_text(value.as<std::uint64_t>());
    default:
      const std::string text = value.dtype() == float64 ? shortest_text(value.as<double>())
                                                        : shortest_text(value.as<float>());
      return text == "-nan" ? "nan" : text;
  }
}

std::ostream& operator<<(std::ostream& out, Scalar value) { return out << to_string(value); }

}  // namespace crosscast
