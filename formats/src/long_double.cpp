#include "long_double.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <cstdint>
#include <cstring>

#include "crosscast/sdk/scalar_cast.hpp"

namespace crosscast::formats {
namespace {

/// Every operation on `value` is exact, so this holds for x87's format and for binary128 alike.
sdk::CastResult narrow(long double value, const sdk::Format& to, xc_mode mode) {
  using Kind = sdk::ExactValue::Kind;
  const bool negative = std::signbit(value);
  if (std::isnan(value)) return sdk::encode({Kind::nan, negative}, to, mode);
  if (std::isinf(value)) return sdk::encode({Kind::infinite, negative}, to, mode);

  int exponent = 0;
  const long double scaled = std::frexp(std::fabs(value), &exponent) * 0x1p64L;
  auto significand = static_cast<std::uint64_t>(scaled);
  // Bits past the 64th can only break a float's tie, or make the result inexact.
  const bool has_more_bits = scaled != static_cast<long double>(significand);
  if (has_more_bits && to.is_float()) significand |= 1;
  // Everything out here overflows or vanishes alike, and `encode` expects no wider range.
  exponent = std::clamp(exponent, -1200, 1200);

  sdk::CastResult result =
      sdk::encode({Kind::finite, negative, significand, exponent - 64}, to, mode);
  if (has_more_bits && mode == XC_MODE_EXACT) result.fits = false;
  return result;
}

Misfit misfit_at(std::int64_t position, long double value, DType dtype) {
  const sdk::CastResult nearby = narrow(value, sdk::format_of(XC_FLOAT64), XC_MODE_ROUND_TO_ODD);
  std::array<char, 64> text{};
  char* const end = std::to_chars(text.data(), text.data() + text.size(), value).ptr;
  return {position, Scalar::from_bits(float64, nearby.bits), {text.data(), end}, dtype};
}

}  // namespace

std::optional<Misfit> narrow_long_doubles(std::span<std::byte> values, DType dtype, Mode mode) {
  const sdk::Format& to = sdk::format_of(dtype.id());
  const auto count = static_cast<std::int64_t>(values.size() / sizeof(long double));
  for (std::int64_t position = 0; position < count; ++position) {
    long double value = 0;
    std::memcpy(&value, &values[position * sizeof value], sizeof value);
    const sdk::CastResult result = narrow(value, to, static_cast<xc_mode>(mode));
    if (!result.fits) return misfit_at(position, value, dtype);
    std::memcpy(&values[position * to.size()], &result.bits, to.size());
  }
  return std::nullopt;
}

void round_long_doubles_to_odd(std::span<std::byte> values) {
  narrow_long_doubles(values, float64, static_cast<Mode>(XC_MODE_ROUND_TO_ODD));
}

}  // namespace crosscast::formats
