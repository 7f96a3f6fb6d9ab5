#include "work/long_double.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <cstdint>
#include <cstring>

#include "crosscast/sdk/random.hpp"
#include "crosscast/sdk/scalar_cast.hpp"

namespace crosscast::formats {
namespace {

/// Every operation on `value` is exact, so this holds for x87's format and for binary128 alike.
sdk::CastResult narrow(long double value, const sdk::Format& to, xc_mode mode,
                       xc_rounding rounding = XC_ROUNDING_DEFAULT, std::uint32_t draw = 0) {
  using Kind = sdk::ExactValue::Kind;
  const bool negative = std::signbit(value);
  if (std::isnan(value)) return sdk::encode({Kind::nan, negative}, to, mode);
  if (std::isinf(value)) return sdk::encode({Kind::infinite, negative}, to, mode);

  int exponent = 0;
  const long double scaled = std::frexp(std::fabs(value), &exponent) * 0x1p64L;
  auto significand = static_cast<std::uint64_t>(scaled);
  // Bits past the 64th can only break a tie, or make the result inexact.
  const bool has_more_bits = scaled != static_cast<long double>(significand);
  if (has_more_bits && (to.is_float() || exponent < 63)) significand |= 1;
  // Everything out here overflows or vanishes alike, and `encode` expects no wider range.
  exponent = std::clamp(exponent, -1200, 1200);

  sdk::CastResult result =
      sdk::encode({Kind::finite, negative, significand, exponent - 64}, to, mode, rounding, draw);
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

std::optional<Misfit> narrow_long_doubles(
    std::span<std::byte> values, DType dtype, Mode mode, const Rounding& rounding,
    const std::function<std::int64_t(std::int64_t)>& index_of) {
  const sdk::Format& to = sdk::format_of(dtype.id());
  const auto count = static_cast<std::int64_t>(values.size() / sizeof(long double));
  for (std::int64_t position = 0; position < count; ++position) {
    long double value = 0;
    std::memcpy(&value, &values[position * sizeof value], sizeof value);
    const std::uint32_t draw =
        rounding.is_stochastic() ? sdk::rounding_draw(rounding.seed(), index_of(position)) : 0;
    const sdk::CastResult result =
        narrow(value, sdk::part_of(to), static_cast<xc_mode>(mode), rounding.id(), draw);
    if (!result.fits) return misfit_at(position, value, dtype);
    const std::array<std::uint64_t, 2> element{result.bits,
                                               0};  // A complex one has no imaginary part.
    std::memcpy(&values[position * to.size()], element.data(), to.size());
  }
  return std::nullopt;
}

void round_long_doubles_to_odd(std::span<std::byte> values) {
  narrow_long_doubles(values, float64, static_cast<Mode>(XC_MODE_ROUND_TO_ODD));
}

}  // namespace crosscast::formats
