// The facts that the dtype table derives, against what happens to actual values.
#include "crosscast/sdk/dtype_table.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstdint>
#include <vector>

#include "crosscast/sdk/scalar_cast.hpp"
#include "support/catch.hpp"

namespace sdk = crosscast::sdk;

namespace {

/// Every value of one byte. Of wider dtypes, every exponent or top byte with the fractions that are
/// likeliest to overflow or to lose a bit, and each run of low ones, with either sign.
std::vector<std::uint64_t> telling_values(const sdk::Format& format) {
  const int low_bits = format.bits <= 8    ? 0
                       : format.is_float() ? format.mantissa_bits
                                           : format.bits - 8;
  const std::uint64_t low_ones = (std::uint64_t{1} << low_bits) - 1;
  std::vector<std::uint64_t> values;
  for (std::uint64_t high = 0; high <= format.all_bits() >> low_bits; ++high) {
    for (const std::uint64_t low : {std::uint64_t{0}, low_ones & 1, low_ones}) {
      values.push_back(high << low_bits | low);
    }
  }
  for (std::uint64_t ones = format.all_bits(); ones != 0; ones >>= 1) {
    values.insert(values.end(), {ones, ~ones & format.all_bits()});
  }
  return values;
}

using sdk::detail::Specials;

// Narrow floats that the table lacks, as a row each would add them.
constexpr std::array other_floats{
    sdk::detail::float_row(102, "e4m3b11fnuz", 8, 3, 11, Specials::fnuz, {}),
    sdk::detail::float_row(103, "e4m3", 8, 3, 7, Specials::ieee, {}),
    sdk::detail::float_row(104, "e3m4", 8, 4, 3, Specials::ieee, {}),
    sdk::detail::float_row(105, "e4m3b7fnuz", 8, 3, 7, Specials::fnuz, {})};

std::vector<sdk::Format> present_and_possible_reals() {
  std::vector<sdk::Format> all(sdk::all_formats.begin(), sdk::all_formats.end());
  std::erase_if(all, [](const sdk::Format& format) { return format.is_complex(); });
  all.insert(all.end(), other_floats.begin(), other_floats.end());
  return all;
}

}  // namespace

TEST_CASE("the table is in the order of the ABI's numbers") {
  for (const sdk::Format& format : sdk::formats) CHECK(&sdk::format_of(format.id) == &format);
  CHECK_FALSE(sdk::is_builtin(0));
  CHECK_FALSE(sdk::is_builtin(sdk::all_formats.size() + 1));

  for (const sdk::Format& format : sdk::formats) {
    if (format.kind != XC_KIND_INT && format.kind != XC_KIND_UINT) continue;
    CHECK(sdk::integer_dtype(format.size(), format.is_signed()) == format.id);
  }
}

TEST_CASE("the limits of the floats follow from their fields") {
  const auto limits = [](xc_dtype dtype) {
    const sdk::Format& format = sdk::format_of(dtype);
    return std::vector<std::int64_t>{format.min_exponent(), format.max_exponent(),
                                     static_cast<std::int64_t>(format.max_bits()),
                                     static_cast<std::int64_t>(format.nan_bits())};
  };
  using Limits = std::vector<std::int64_t>;
  CHECK(limits(XC_FLOAT8_E4M3FN) == Limits{-6, 8, 0x7E, 0x7F});
  CHECK(limits(XC_FLOAT8_E5M2) == Limits{-14, 15, 0x7B, 0x7E});
  CHECK(limits(XC_FLOAT16) == Limits{-14, 15, 0x7BFF, 0x7E00});
  CHECK(limits(XC_BFLOAT16) == Limits{-126, 127, 0x7F7F, 0x7FC0});
  CHECK(limits(XC_FLOAT32) == Limits{-126, 127, 0x7F7FFFFF, 0x7FC00000});
  CHECK(limits(XC_FLOAT64) == Limits{-1022, 1023, 0x7FEFFFFFFFFFFFFF, 0x7FF8000000000000});
}

TEST_CASE("a row alone gives a float without -0 its values") {
  const sdk::Format& single = sdk::format_of(XC_FLOAT32);
  const sdk::Format& e4m3fnuz = sdk::format_of(XC_FLOAT8_E4M3FNUZ);
  const auto encode = [&](float value, xc_mode mode) {
    const auto result = sdk::cast_bits(single, e4m3fnuz, std::bit_cast<std::uint32_t>(value), mode);
    return result.fits ? static_cast<int>(result.bits) : -1;
  };
  const auto decode = [&](std::uint64_t bits) {
    return std::bit_cast<float>(
        static_cast<std::uint32_t>(sdk::cast_bits(e4m3fnuz, single, bits, XC_MODE_EXACT).bits));
  };
  CHECK(decode(0x7F) == 240);
  CHECK(decode(0x81) == -0x1p-10F);
  CHECK(std::isnan(decode(0x80)));
  CHECK(encode(-0.0F, XC_MODE_EXACT) == 0);
  CHECK(encode(-1e-9F, XC_MODE_CHECKED) == 0);
  CHECK(encode(247, XC_MODE_CHECKED) == 0x7F);
  CHECK(encode(248, XC_MODE_CHECKED) == -1);
  CHECK(encode(-1e9F, XC_MODE_SATURATE) == 0xFF);
  CHECK(encode(1e9F, XC_MODE_UNCHECKED) == 0x80);
  CHECK(encode(std::nanf(""), XC_MODE_EXACT) == 0x80);
}

TEST_CASE("a pair can fail exactly when some value does") {
  for (const sdk::Format& from : present_and_possible_reals()) {
    const std::vector<std::uint64_t> values = telling_values(from);
    for (const sdk::Format& to : present_and_possible_reals()) {
      if (from.bits < 8 && !sdk::is_builtin(to.id)) continue;
      CAPTURE(from.name, to.name);
      const auto all_fit = [&](xc_mode mode) {
        return std::ranges::all_of(
            values, [&](std::uint64_t bits) { return sdk::cast_bits(from, to, bits, mode).fits; });
      };
      CHECK(sdk::is_lossless(from, to) == all_fit(XC_MODE_EXACT));
      // From a float to an integer there is always a check, though a few such pairs need none.
      const bool truncates = from.is_float() && !to.is_float() && to.kind != XC_KIND_BOOL;
      if (truncates && !from.has_nan) {
        CHECK(sdk::can_fail(from, to, XC_MODE_CHECKED));
        continue;
      }
      CHECK(sdk::always_in_range(from, to) == all_fit(XC_MODE_CHECKED));
      for (const xc_mode mode : sdk::modes) CHECK(sdk::can_fail(from, to, mode) == !all_fit(mode));
    }
  }
}

TEST_CASE("two modes share a canonical one exactly when they treat every value alike") {
  for (const sdk::Format& from : sdk::formats) {
    const std::vector<std::uint64_t> values = telling_values(from);
    for (const sdk::Format& to : sdk::formats) {
      const auto alike = [&](xc_mode one, xc_mode other) {
        return std::ranges::all_of(values, [&](std::uint64_t bits) {
          const sdk::CastResult a = sdk::cast_bits(from, to, bits, one);
          const sdk::CastResult b = sdk::cast_bits(from, to, bits, other);
          return a.fits == b.fits && (!a.fits || a.bits == b.bits);
        });
      };
      for (const xc_mode mode : sdk::modes) {
        CAPTURE(from.name, to.name, mode);
        const xc_mode canonical = sdk::canonical_mode(from, to, mode);
        CHECK(alike(mode, canonical));
        for (xc_mode other = 0; other < mode; ++other) {
          CHECK(alike(mode, other) == (canonical == sdk::canonical_mode(from, to, other)));
        }
      }
      if (!to.is_float()) continue;
      CAPTURE(from.name, to.name);
      CHECK(alike(XC_MODE_ROUND_TO_ODD, sdk::canonical_mode(from, to, XC_MODE_ROUND_TO_ODD)));
    }
  }
}

TEST_CASE("rounding to odd and then to nearest is rounding once") {
  const sdk::Format& wide = sdk::format_of(XC_FLOAT64);
  const sdk::Format& carrier = sdk::format_of(XC_FLOAT32);
  const sdk::Format& narrow = sdk::format_of(XC_FLOAT16);
  std::vector<std::uint64_t> values = telling_values(wide);
  for (const double near_a_tie : {1 + 0x1p-11 + 0x1p-40, 1 + 0x3p-11 - 0x1p-40, 65520 - 0x1p-30}) {
    values.push_back(std::bit_cast<std::uint64_t>(near_a_tie));
  }
  CHECK(std::ranges::all_of(values, [&](std::uint64_t bits) {
    const sdk::CastResult odd = sdk::cast_bits(wide, carrier, bits, XC_MODE_ROUND_TO_ODD);
    return odd.fits && sdk::cast_bits(carrier, narrow, odd.bits, XC_MODE_UNCHECKED).bits ==
                           sdk::cast_bits(wide, narrow, bits, XC_MODE_UNCHECKED).bits;
  }));
}
