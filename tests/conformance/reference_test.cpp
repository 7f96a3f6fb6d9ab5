// The reference against written-out answers, and the library's scalar casts against the reference.

#include "crosscast/conformance/reference.hpp"

#include <algorithm>
#include <bit>
#include <cstdint>
#include <limits>
#include <optional>
#include <stdexcept>
#include <vector>

#include "crosscast/conformance/known_answers.hpp"
#include "crosscast/conformance/value_sets.hpp"
#include "crosscast/crosscast.hpp"
#include "support/catch.hpp"

namespace xc = crosscast;
using namespace xc::conformance;

namespace {

using Bits = std::uint64_t;
using Result = std::optional<Bits>;

bool agree(xc::DType from, xc::DType to, Result expected, Result actual) {
  return expected && actual ? is_acceptable(from, to, *expected, *actual) : expected == actual;
}

bool has(const std::vector<Bits>& values, xc::Scalar value) {
  return std::binary_search(values.begin(), values.end(), value.bits());
}

/// One of the library's ways to convert a value. It throws ConversionError for a misfit.
using Convert = xc::Scalar (*)(xc::Scalar value, xc::Mode mode);

struct ScalarCasts {
  xc::DType from;
  xc::DType to;
  Convert typed;     ///< xc::cast
  Convert run_time;  ///< Scalar::to
};

template <class From, class To>
ScalarCasts scalar_casts() {
  return {xc::dtype_of<From>, xc::dtype_of<To>,
          [](xc::Scalar value, xc::Mode mode) {
            return xc::Scalar(xc::cast<To>(xc::detail::from_bits<From>(value.bits()), mode));
          },
          [](xc::Scalar value, xc::Mode mode) { return value.to(xc::dtype_of<To>, mode); }};
}

template <class... Types>
struct Elements {
  static std::vector<ScalarCasts> all_casts() {
    std::vector<ScalarCasts> casts;
    (add_casts_from<Types>(casts), ...);
    return casts;
  }

  template <class From>
  static void add_casts_from(std::vector<ScalarCasts>& casts) {
    casts.insert(casts.end(), {scalar_casts<From, Types>()...});
  }
};

using AllElements = Elements<bool, std::int8_t, std::int16_t, std::int32_t, std::int64_t,
                             std::uint8_t, std::uint16_t, std::uint32_t, std::uint64_t, xc::Float16,
                             xc::BFloat16, float, double, xc::Float8E4M3FN, xc::Float8E5M2>;

Result attempt(Convert convert, xc::Scalar value, xc::Mode mode) {
  try {
    return convert(value, mode).bits();
  } catch (const xc::ConversionError&) {
    return std::nullopt;
  }
}

/// The first source value on which a cast and the reference disagree.
Result first_disagreement(const ScalarCasts& casts) {
  const auto [from, to, typed, run_time] = casts;
  const std::vector<Bits> boundaries = boundary_values(from, to);
  int misfits = 0;
  for (const Bits bits : source_values(from, to)) {
    const xc::Scalar value = xc::Scalar::from_bits(from, bits);
    const Conversion conversion = reference_conversion(from, to, bits);
    // Exceptions are slow, so the refusals away from the boundaries are sampled.
    const bool tries_refusals = conversion.exact || ++misfits % 61 == 0 || has(boundaries, value);
    const bool is_cpp_value = from != xc::bool_ || bits <= 1;

    for (const xc::Mode mode : xc::all_modes) {
      const Result expected = conversion.in(mode);
      if (!expected && !tries_refusals) continue;
      if (!agree(from, to, expected, attempt(run_time, value, mode))) return bits;
      if (is_cpp_value && !agree(from, to, expected, attempt(typed, value, mode))) return bits;
    }
  }
  return std::nullopt;
}

/// Compares a C++ conversion with the reference's unchecked one.
template <class From, class To>
void check_static_cast() {
  const xc::DType from = xc::dtype_of<From>;
  const xc::DType to = xc::dtype_of<To>;
  std::vector<Bits> wrong = source_values(from, to);
  std::erase_if(wrong, [&](Bits bits) {
    const xc::Scalar actual = static_cast<To>(xc::detail::from_bits<From>(bits));
    return is_acceptable(from, to, reference_conversion(from, to, bits).unchecked, actual.bits());
  });
  CAPTURE(from, to, wrong);
  CHECK(wrong.empty());
}

}  // namespace

TEST_CASE("the reference gives the known answers") {
  for (const KnownAnswer& answer : known_answers()) {
    const Conversion conversion = reference_conversion(answer.from, answer.to, answer.bits);
    for (const xc::Mode mode : xc::all_modes) {
      CAPTURE(answer.from, answer.value, answer.to, mode);
      CHECK(agree(answer.from, answer.to, answer.results.in(mode), conversion.in(mode)));
    }
  }
}

TEST_CASE("the reference agrees with the processor") {
  check_static_cast<double, float>();
  check_static_cast<float, double>();
  check_static_cast<std::int32_t, float>();
  check_static_cast<std::int64_t, float>();
  check_static_cast<std::uint64_t, double>();
  check_static_cast<std::int64_t, std::uint16_t>();
  check_static_cast<double, bool>();
}

TEST_CASE("rounding to odd marks what it loses, and stops at the largest value") {
  const auto to_half = [](float value) {
    return reference_round_to_odd(xc::float32, xc::float16, std::bit_cast<std::uint32_t>(value));
  };
  CHECK(to_half(1.0F) == 0x3C00);
  CHECK(to_half(0x1.000002p0F) == 0x3C01);
  CHECK(to_half(0x1.007FFEp0F) == 0x3C01);
  CHECK(to_half(-1e-30F) == 0x8001);
  CHECK(to_half(1e30F) == 0x7BFF);
  CHECK(to_half(std::numeric_limits<float>::infinity()) == 0x7C00);
}

TEST_CASE("any NaN will do, except in a copy within one dtype") {
  CHECK(is_acceptable(xc::float32, xc::float16, 0x7E00, 0xFC01));
  CHECK_FALSE(is_acceptable(xc::float16, xc::float16, 0x7E00, 0xFC01));
  CHECK_FALSE(is_acceptable(xc::float32, xc::float16, 0x7E00, 0x7C00));
  CHECK_FALSE(is_acceptable(xc::float32, xc::float16, 0x0000, 0x8000));
  CHECK_FALSE(is_acceptable(xc::float32, xc::uint16, 0x7E00, 0xFC01));
}

TEST_CASE("the reference refuses a plugin's dtype") {
  CHECK_THROWS_AS(reference_conversion(xc::DType(1000), xc::int8, 0), std::invalid_argument);
}

TEST_CASE("the value sets hold the hard values") {
  CHECK(source_values(xc::int8, xc::float32).size() == 256);
  CHECK(source_values(xc::bfloat16, xc::int8).size() == 65536);

  CHECK(has(boundary_values(xc::float32, xc::float16), 65520.0F));
  CHECK(has(boundary_values(xc::float32, xc::float16), 0x1.000002p-25F));
  CHECK(has(boundary_values(xc::float64, xc::int32), -2147483649.0));
  CHECK(has(boundary_values(xc::float64, xc::int64), 0x1p63));
  CHECK(has(boundary_values(xc::int64, xc::int8), std::int64_t{-129}));
  CHECK(has(boundary_values(xc::int64, xc::uint8), std::numeric_limits<std::int64_t>::min()));

  CHECK(has(source_values(xc::float64, xc::float16), 1 + 0x1p-11 + 0x1p-40));
  CHECK(has(source_values(xc::int64, xc::bfloat16), (std::int64_t{257} << 54) + 1));
  CHECK(has(source_values(xc::float32, xc::bfloat16), std::bit_cast<float>(0x7F80'0100)));
}

TEST_CASE("the seed decides the random values") {
  const auto values = [](std::uint64_t seed) {
    return source_values(xc::float32, xc::int8, Depth::standard, seed);
  };
  const std::vector<Bits> first = values(1);
  CHECK((values(1) == first));
  CHECK((values(2) != first));
}

TEST_CASE("cast and Scalar::to agree with the reference") {
  for (const ScalarCasts& casts : AllElements::all_casts()) {
    const Result source_bits = first_disagreement(casts);
    CAPTURE(casts.from, casts.to, source_bits.value_or(0));
    CHECK_FALSE(source_bits.has_value());
  }
}

TEMPLATE_TEST_CASE("the small floats agree with the reference", "", xc::Float16, xc::BFloat16,
                   xc::Float8E4M3FN, xc::Float8E5M2) {
  check_static_cast<TestType, float>();
  check_static_cast<float, TestType>();
  check_static_cast<double, TestType>();
  check_static_cast<std::int64_t, TestType>();
  check_static_cast<std::uint32_t, TestType>();
}
