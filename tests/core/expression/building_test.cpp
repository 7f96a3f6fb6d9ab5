// What an expression is, before anything runs: its dtype, its shape, and what it refuses.

#include <cstdint>
#include <limits>
#include <vector>

#include "crosscast/crosscast.hpp"
#include "support/errors.hpp"
#include "support/fake_backend.hpp"
#include "support/linked_backend.hpp"

namespace xc = crosscast;
using namespace xc::testing;

namespace {

struct Host {
  xc::Array of(const char* dtype, const xc::Dims& shape = {2}) const {
    return xc::zeros(cpu, shape, runtime.dtype(dtype));
  }

  xc::Runtime runtime = runtime_with();
  xc::Device cpu = runtime.cpu();
};

std::vector<double> values(const xc::Expression& expression) {
  return xc::evaluate(expression).as_lanes().to_vector<double>();
}

}  // namespace

TEST_CASE_METHOD(Host, "two dtypes promote as in NumPy") {
  const std::vector<std::array<const char*, 3>> rows{
      {"bool", "bool", "bool"}, {"bool", "u8", "u8"},   {"bool", "e5m2", "e5m2"},
      {"i8", "i32", "i32"},     {"u8", "u64", "u64"},   {"i8", "u8", "i16"},
      {"i64", "u32", "i64"},    {"i16", "u32", "i64"},  {"i8", "u64", "f64"},
      {"f16", "u8", "f16"},     {"f16", "i16", "f32"},  {"f16", "i32", "f64"},
      {"f32", "u16", "f32"},    {"f32", "i32", "f64"},  {"f64", "i16", "f64"},
      {"bf16", "i8", "bf16"},   {"bf16", "f16", "f32"}, {"e4m3", "e5m2", "f32"},
      {"bf16", "i64", "f64"},   {"e4m3", "f64", "f64"}, {"f32x4", "f64", "f64x4"}};
  for (const auto& [a, b, promoted] : rows) {
    CAPTURE(a, b);
    CHECK((of(a) + of(b)).dtype() == runtime.dtype(promoted));
    CHECK((of(b) * of(a)).dtype() == runtime.dtype(promoted));
  }
}

TEST_CASE_METHOD(Host, "a literal is weak, and a Scalar is not") {
  CHECK((of("i8") + 1).dtype() == xc::int8);
  CHECK((of("f16") * 0.1).dtype() == xc::float16);
  CHECK((of("u8") * 0.5F).dtype() == xc::float64);
  CHECK((of("bool") + 1).dtype() == xc::int64);
  CHECK((of("f32") * xc::Scalar(0.1)).dtype() == xc::float64);
  CHECK(where(of("bool"), 1, 2.5).dtype() == xc::float64);

  CHECK_ERROR(does_not_fit, "300 does not fit uint8", of("u8") + 300);
  CHECK(values(of("u8") < 300) == std::vector{1.0, 1.0});
  CHECK(values(of("u64") > -1) == std::vector{1.0, 1.0});
}

TEST_CASE_METHOD(Host, "literals by themselves are uint64 if one is too large for int64") {
  const xc::Expression chosen = where(of("bool"), 0, ~0ULL);
  CHECK(xc::evaluate(chosen).get<std::uint64_t>({0}) == ~0ULL);
  CHECK(where(of("bool"), 0, 1ULL).dtype() == xc::int64);
}

TEST_CASE_METHOD(Host, "a comparison sees a narrow float as its dtype would store it") {
  const xc::Array tenth = xc::full(cpu, {1}, 0.1, xc::float16);
  const xc::Expression vanished = tenth * 1e-10;
  const std::vector yes{1.0};
  const std::vector no{0.0};
  CHECK(values(tenth == 0.1) == yes);
  CHECK(values(isless(tenth, 0.1)) == no);
  CHECK(values(step(0.1, tenth)) == yes);
  CHECK(values(tenth / 3 == xc::evaluate(tenth / 3).to(xc::float64)) == yes);
  CHECK(values(where(vanished, 1, 0)) == no);
  CHECK(values(sign(vanished)) == no);
  CHECK(values(isnormal(tenth / 1e4)) == no);
  CHECK(values(isnormal(tenth)) == yes);

  // What is out of range keeps its value.
  CHECK(values(tenth * 1e6 < 2e5) == yes);
  CHECK(values(isless(tenth, 1e300)) == yes);
}

TEST_CASE_METHOD(Host, "a literal that is chosen is rounded once") {
  constexpr int above_a_tie = 0x101'0001;  // As a float32, it is a tie of bfloat16.
  const std::vector once{0x1.02p24, 0x1.02p24};
  CHECK(values(where(of("bool"), of("bf16"), above_a_tie)) == once);
  CHECK(values(max(of("bf16"), above_a_tie)) == once);
  CHECK(values(xc::make_vector({of("bf16", {}), above_a_tie}))[1] == once[1]);
}

TEST_CASE_METHOD(Host, "signed and unsigned 64-bit integers compare exactly") {
  constexpr std::int64_t most = std::numeric_limits<std::int64_t>::max();
  const xc::Array s = xc::from_values<std::int64_t>(cpu, {-1, most, most});
  const xc::Array u = xc::from_values<std::uint64_t>(cpu, {~0ULL, most, most - 1});
  CHECK(values(s < u) == std::vector{1.0, 0.0, 0.0});
  CHECK(values(u <= s) == std::vector{0.0, 1.0, 1.0});
  CHECK(values(s == u) == std::vector{0.0, 1.0, 0.0});
  CHECK(values(u != s) == std::vector{1.0, 0.0, 1.0});
}

TEST_CASE_METHOD(Host, "a built-in takes other dtypes than its own where that loses nothing") {
  CHECK(sin(of("i8")).dtype() == xc::float16);
  CHECK(sin(of("i16")).dtype() == xc::float32);
  CHECK(sin(of("i32")).dtype() == xc::float64);
  CHECK(abs(of("i32")).dtype() == xc::uint32);
  CHECK(abs(of("bf16")).dtype() == xc::bfloat16);
  CHECK(mad24(of("u8"), 2, 3).dtype() == xc::int32);
  CHECK(upsample(of("i16"), of("u16")).dtype() == xc::int32);
  CHECK(nan(of("u64")).dtype() == xc::float64);
  CHECK(isnan(of("f32x3")).dtype() == runtime.dtype("boolx3"));
  CHECK(frexp(of("f16")).first.dtype() == xc::float16);
  CHECK(frexp(of("f16")).second.dtype() == xc::int32);
  CHECK(length(of("f16x4")).dtype() == xc::float16);

  CHECK_ERROR(invalid_argument, "popcount does not take float32", popcount(of("f32")));
  CHECK_ERROR(invalid_argument, "mad24 does not take int64", mad24(of("i64"), 1, 1));
  CHECK_ERROR(invalid_argument, "takes an integer as argument 2", ldexp(of("f32"), 1.5));
  CHECK_ERROR(invalid_argument, "does not take bool", -of("bool"));
  CHECK_ERROR(invalid_argument, "3 or 4 lanes", cross(of("f32x2"), of("f32x2")));
  CHECK_ERROR(invalid_argument, "their lanes differ", of("f32x2") + of("f32x4"));
  const std::vector<xc::Expression> one{of("f32")};
  CHECK_ERROR(invalid_argument, R"(did you mean "sqrt"?)", xc::apply_builtin("sqtr", one));
  CHECK_ERROR(invalid_argument, "takes 2 arguments, not 1", xc::apply_builtin("pow", one));
  CHECK_ERROR(invalid_argument, "has no result 1", xc::apply_builtin("sin", one, 1));
  CHECK_ERROR(invalid_argument, "takes a pointer", xc::apply_builtin("atomic_inc", one));
}

TEST_CASE_METHOD(Host, "shapes broadcast, and devices must agree") {
  CHECK((of("f32", {4, 1}) + of("f32", {3})).shape() == xc::Dims{4, 3});
  CHECK((of("f32", {0, 1}) + of("f32", {1, 3})).shape() == xc::Dims{0, 3});
  CHECK_ERROR(invalid_argument, "shapes [2] and [3]", of("f32") + of("f32", {3}));
  CHECK_ERROR(invalid_argument, "cannot assign shape [3]", of("f32").assign(of("f32", {3})));
  CHECK_ERROR(invalid_argument, "one shape", xc::assign({{of("f32"), 1}, {of("f32", {3}), 1}}));
  CHECK_ERROR(invalid_argument, "no output", xc::assign({}));
  CHECK_ERROR(invalid_argument, "read-only", of("f32").read_only() += 1);
  CHECK_ERROR(invalid_argument, "has no array", xc::evaluate(xc::element_index()));
  CHECK_ERROR(out_of_bounds, "has no axis 1", of("i32").assign(xc::element_index(1)));

  const FakeBackend fake;
  const xc::Array there = xc::zeros(runtime_with({fake.config()}).device("fake"), {2}, xc::float32);
  CHECK_ERROR(invalid_argument, "on cpu and on fake", of("f32") + there);
  CHECK_ERROR(invalid_argument, "on cpu and on fake", of("f32").assign(there + 1));
  CHECK(values(of("f32") + Host().of("f32") + 1) == std::vector{1.0, 1.0});
}

TEST_CASE_METHOD(Host, "an expression owns its operands, and reads them when it runs") {
  const xc::Array offset = xc::constant(cpu, {2}, 10);
  const xc::Expression sum = xc::from_values(cpu, {1, 2}) + offset;
  CHECK(values(sum) == std::vector{11.0, 12.0});
  CHECK(offset.is_constant());
  offset.set({1}, 20);
  CHECK(values(sum) == std::vector{11.0, 22.0});
}

TEST_CASE_METHOD(Host, "depth costs no stack, and sharing no time") {
  const xc::Array x = xc::from_values<std::int64_t>(cpu, {1, 2});
  xc::Expression deep = x;
  for (int k = 0; k < 50000; ++k) deep = deep + x;
  CHECK(values(deep) == std::vector{50001.0, 100002.0});

  xc::Expression doubled = x;
  for (int k = 0; k < 60; ++k) doubled = doubled + doubled;
  CHECK(values(doubled) == std::vector{0x1p60, 0x1p61});
}

TEST_CASE_METHOD(Host, "an expression of over a million nodes is refused") {
  xc::Expression deep = xc::from_values(cpu, {1});
  for (int k = 0; k <= 1'000'000; ++k) deep = -deep;
  CHECK_ERROR(invalid_argument, "evaluate it in parts", xc::evaluate(deep));
}

TEST_CASE_METHOD(Host, "a last axis can be seen as short vectors") {
  const xc::Array rows = xc::from_values(cpu, {{1, 2, 3}, {4, 5, 6}}, xc::float32);
  const xc::Array points = rows.as_vectors();
  CHECK(points.dtype().name() == "float32x3");
  CHECK(points.dtype().size() == 12);
  CHECK(points.dtype().lane_dtype() == xc::float32);
  CHECK(points.shape() == xc::Dims{2});
  CHECK(points.as_lanes().data() == rows.data());
  CHECK(to_string(points[1]) == "[4, 5, 6] (float32x3[] on cpu)");
  CHECK(values(points.to(xc::parse_dtype("U8x3"))) == values(rows));
  CHECK(values(xc::make_vector({xc::Expression(points).lane(2), points})) ==
        std::vector<double>{3, 1, 2, 3, 6, 4, 5, 6});

  xc::copy(xc::from_values(cpu, {7, 8}), points);
  points.set({1}, 9);
  CHECK(values(rows) == std::vector<double>{7, 7, 7, 9, 9, 9});
  CHECK(values(xc::constant(cpu, {1}, 2, runtime.dtype("f64x16"))) == std::vector(16, 2.0));

  CHECK_ERROR(invalid_argument, "last axis is not contiguous", rows.transpose().as_vectors());
  CHECK_ERROR(invalid_argument, "2, 3, 4, 8 or 16", of("f32", {5}).as_vectors());
  CHECK_ERROR(invalid_argument, "2, 3, 4, 8 or 16", xc::make_vector({points, points}));
  CHECK_ERROR(invalid_argument, "as_lanes", points.get({0}));
  CHECK_ERROR(invalid_argument, "as_lanes", points.to_vector<float>());
  CHECK_ERROR(out_of_bounds, "no lane 3", xc::Expression(points).lane(3));
}

TEST_CASE_METHOD(Host, "the algorithms say what they cannot take") {
  CROSSCAST_FUNCTION(float, twice, (float x), { return 2 * x; });
  CHECK_ERROR(invalid_argument, "there is no value", xc::min(of("f32", {0})));
  CHECK_ERROR(invalid_argument, "it takes one axis", xc::sort(of("f32", {2, 2})));
  CHECK_ERROR(invalid_argument, "it takes one axis", xc::inclusive_scan(of("f32", {})));
  CHECK_ERROR(invalid_argument, "the form T f(T, T)", xc::reduce(of("f32"), twice));
  CHECK_ERROR(invalid_argument, "the form bool f(T, T)", xc::sort(of("f32"), twice));
  CHECK_ERROR(invalid_argument, "give a comparator", xc::sort(of("f32x2")));
  CHECK_ERROR(invalid_argument, "there are 2 keys", xc::sort_by_key(of("f32"), of("i8", {3})));
}
