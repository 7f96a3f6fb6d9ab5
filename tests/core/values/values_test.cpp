// Dtypes, modes, shapes, scalars and the small floats.

#include <cmath>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <string>
#include <utility>
#include <vector>

#include "crosscast/crosscast.hpp"
#include "support/errors.hpp"

namespace xc = crosscast;
using xc::Mode;
using xc::testing::misfit_of;

static_assert(xc::dtype_of<const float> == xc::float32 && xc::dtype_of<bool> == xc::bool_);
static_assert(xc::dtype_of<long long> == xc::int64 && xc::dtype_of<char16_t> == xc::uint16);
static_assert(xc::dtype_of<std::byte> == xc::uint8 && xc::dtype_of<xc::BFloat16> == xc::bfloat16);
static_assert(!xc::Element<long double> && !xc::Element<int*>);
static_assert(xc::cast<std::uint8_t>(300, Mode::unchecked) == 44);
static_assert(xc::Float16(0.3F).bits() == 0x34CD);
static_assert(sizeof(xc::Float16) == 2 && sizeof(xc::Float8E5M2) == 1);

TEST_CASE("dtypes and their names map both ways") {
  std::string names;
  for (const xc::DType dtype : xc::builtin_dtypes) {
    CHECK(xc::parse_dtype(dtype.name()) == dtype);
    CHECK(dtype.carrier() == dtype);
    CHECK(dtype.lanes() == 1);
    CHECK(dtype.alignment() == dtype.size());
    names += std::string(dtype.name()) + ":" + std::to_string(dtype.bits()) + " ";
  }
  CHECK(names ==
        "bool:8 int8:8 int16:16 int32:32 int64:64 uint8:8 uint16:16 uint32:32 uint64:64 float16:16 "
        "bfloat16:16 float32:32 float64:64 float8_e4m3fn:8 float8_e5m2:8 ");
  CHECK(xc::bool_.kind() == xc::DTypeKind::boolean);
  CHECK(xc::int8.kind() == xc::DTypeKind::signed_integer);
  CHECK(xc::bfloat16.kind() == xc::DTypeKind::floating_point);
}

TEST_CASE("aliases parse in any letter case") {
  const std::vector<std::pair<std::string, xc::DType>> aliases{
      {"f32", xc::float32},         {"Float", xc::float32},
      {"HALF", xc::float16},        {"fp16", xc::float16},
      {"BF16", xc::bfloat16},       {"double", xc::float64},
      {"char16", xc::uint16},       {"F8_E4M3", xc::float8_e4m3fn},
      {"F8_E5M2", xc::float8_e5m2}, {"X_INT", xc::int32},
      {"X_INT8", xc::int8},         {"X_FLOAT", xc::float32},
      {"X_FLOAT16", xc::float16},   {"x_double", xc::float64},
      {"I64", xc::int64},           {"U8", xc::uint8},
      {"BOOL", xc::bool_}};
  for (const auto& alias : aliases) {
    CAPTURE(alias.first);
    CHECK(xc::parse_dtype(alias.first) == alias.second);
  }
}

TEST_CASE("an unknown name gets the nearest one, or the list") {
  CHECK_ERROR(invalid_argument, R"(unknown dtype "flaot32"; did you mean "float32"?)",
              xc::parse_dtype("flaot32"));
  CHECK_ERROR(invalid_argument, "the known ones are bool, int8,", xc::parse_dtype("quaternion"));
  CHECK_ERROR(invalid_argument, R"(unknown dtype "")", xc::parse_dtype(""));
  CHECK_ERROR(invalid_argument, R"("\x1b[2J")", xc::parse_dtype("\x1b[2J"));
  CHECK_ERROR(invalid_argument, R"(aaa..."; the known)", xc::parse_dtype(std::string(9999, 'a')));
  CHECK_ERROR(invalid_argument, "no dtype has the number 99", xc::DType(99).name());
  CHECK_ERROR(invalid_argument, R"(did you mean "saturate"?)", xc::parse_mode("saturated"));
}

TEST_CASE("modes and their names map both ways") {
  for (const Mode mode : xc::all_modes) CHECK(xc::parse_mode(to_string(mode)) == mode);
  CHECK(xc::parse_mode("EXACT") == Mode::exact);
  CHECK(Mode{} == Mode::checked);
}

TEST_CASE("ranges read as people write them") {
  CHECK(xc::bool_.range() == "0 or 1");
  CHECK(xc::int8.range() == "-128 to 127");
  CHECK(xc::uint64.range() == "0 to 18446744073709551615");
  CHECK(xc::float16.range() == "±65504");
  CHECK(xc::float8_e4m3fn.range() == "±448");
}

TEST_CASE("shapes count their elements, or refuse") {
  CHECK(xc::element_count({}) == 1);
  CHECK(xc::element_count({65536, 65536}) == std::int64_t{1} << 32);
  CHECK(xc::element_count({INT64_MAX, INT64_MAX, 0}) == 0);
  CHECK_ERROR(invalid_argument, "overflows int64", xc::element_count({1LL << 32, 1LL << 31}));
  CHECK_ERROR(invalid_argument, "shape [0, -1] has a negative extent", xc::element_count({0, -1}));
  CHECK(xc::element_count(std::vector(64, 1)) == 1);
  CHECK_ERROR(invalid_argument, "65 axes; the limit is 64", xc::element_count(std::vector(65, 1)));

  CHECK(xc::unravel(17, {2, 3, 4}) == xc::Dims{1, 1, 1});
  CHECK(xc::unravel(0, {}).empty());
  CHECK_ERROR(out_of_bounds, "shape [2, 3] has no element 6", xc::unravel(6, {2, 3}));
}

TEST_CASE("dims grow past their inline room, and sort in row-major order") {
  xc::Dims dims{1, 2, 3, 4, 5, 6};
  const xc::Dims six = dims;
  dims.push_back(7);
  CHECK(to_string(dims) == "[1, 2, 3, 4, 5, 6, 7]");
  CHECK((six < dims));
  CHECK((xc::Dims{0, 9} < xc::Dims{1, 0}));
}

TEST_CASE("scalars convert in each mode") {
  CHECK(xc::cast<std::uint8_t>(-0.9F) == 0);
  CHECK(xc::cast<std::uint8_t>(300, Mode::saturate) == 255);
  CHECK(xc::cast<std::int32_t>(0x1p31F, Mode::unchecked) == INT32_MAX);
  CHECK(xc::cast<std::int64_t>(std::nan(""), Mode::saturate) == 0);
  CHECK(xc::cast<double>(std::int64_t{1} << 54, Mode::exact) == 0x1p54);
  CHECK(xc::cast<xc::Float16>(1 + 0x1p-11 + 0x1p-40) == 1.0009765625F);
  CHECK(xc::cast<xc::BFloat16>(std::int64_t{16973823}) == 16908288.0F);
  CHECK(xc::cast<bool>(0.25));
  CHECK(xc::Scalar(2.75).as<int>() == 2);
  CHECK(xc::Scalar(-0.0).to(xc::float16).bits() == 0x8000);
  CHECK(xc::Scalar::from_bits(xc::int8, 0x1FF).as<int>() == -1);
}

TEST_CASE("a scalar that does not fit says what, where to, and what to do") {
  const xc::ConversionError error = misfit_of([] { xc::cast<xc::Float16>(65520.0F); });
  CHECK(std::string(error.what()) ==
        "float32 value 65520 does not fit float16 (±65504); use a wider dtype, or the mode "
        "saturate");
  CHECK(error.code() == xc::ErrorCode::does_not_fit);
  CHECK(error.index().empty());
  CHECK(error.value().as<float>() == 65520);
  CHECK(error.source_dtype() == xc::float32);
  CHECK(error.destination_dtype() == xc::float16);
  CHECK(error.mode() == Mode::checked);

  CHECK_ERROR(does_not_fit, "int32 value 2 has no exact equal in bool (0 or 1)",
              xc::cast<bool>(2, Mode::exact));
}

TEST_CASE("scalars print as the shortest text that reads back") {
  const auto text = [](xc::Scalar value) { return to_string(value); };
  CHECK(text(true) == "true");
  CHECK(text(std::int8_t{-128}) == "-128");
  CHECK(text(0.1F) == "0.1");
  CHECK(text(-0.0) == "-0");
  CHECK(text(-2.2250738585072014e-308) == "-2.2250738585072014e-308");
  CHECK(text(xc::Float16(0.3)) == "0.30004883");
  CHECK(text(-std::numeric_limits<xc::BFloat16>::infinity()) == "-inf");
  CHECK(text(-std::numeric_limits<xc::Float8E4M3FN>::quiet_NaN()) == "nan");
}

TEMPLATE_TEST_CASE("every small float survives a trip through float", "", xc::Float16, xc::BFloat16,
                   xc::Float8E4M3FN, xc::Float8E5M2) {
  using Bits = typename TestType::Bits;
  int changed = 0;
  for (unsigned bits = 0; bits <= std::numeric_limits<Bits>::max(); ++bits) {
    const float value = TestType::from_bits(static_cast<Bits>(bits));
    const TestType back(value);
    changed += (std::isnan(value) ? std::isnan(float{back}) : back.bits() == bits) ? 0 : 1;
  }
  CHECK(changed == 0);
  CHECK(TestType(1.5) + TestType(2) == 3.5F);
  CHECK((-TestType(2) < TestType(1)));
}

TEST_CASE("small floats have numeric limits") {
  using Half = std::numeric_limits<xc::Float16>;
  CHECK(Half::max() == 65504.0F);
  CHECK(Half::lowest() == -65504.0F);
  CHECK(Half::min() == 0x1p-14F);
  CHECK(Half::denorm_min() == 0x1p-24F);
  CHECK(Half::epsilon() == 0x1p-10F);
  CHECK(std::isinf(float{xc::Float16(1e5)}));

  using Quarter = std::numeric_limits<xc::Float8E4M3FN>;
  STATIC_REQUIRE(!Quarter::has_infinity);
  CHECK(Quarter::max() == 448.0F);
  CHECK(std::isnan(float{xc::Float8E4M3FN(465)}));
  STATIC_REQUIRE(std::numeric_limits<xc::BFloat16>::max_exponent ==
                 std::numeric_limits<float>::max_exponent);
}
