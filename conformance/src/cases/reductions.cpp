// "algorithm/reduce/..."

#include <algorithm>
#include <cmath>
#include <limits>

#include "cases/groups.hpp"
#include "cases/lengths.hpp"
#include "column.hpp"
#include "crosscast/algorithms.hpp"
#include "crosscast/dual_function.hpp"
#include "evaluation.hpp"
#include "expectations.hpp"

namespace crosscast::conformance {
namespace {

CROSSCAST_FUNCTION(uint, exclusive_or, (uint a, uint b), { return a ^ b; });
CROSSCAST_FUNCTION(int2, bounds, (int2 a, int2 b),
                   { return make_int2(min(a.x, b.x), max(a.y, b.y)); });

/// Small whole numbers add up exactly in any order.
void sums(Context& context, DType dtype) {
  for (const std::int64_t count : algorithm_lengths(context)) {
    const Column column = random_column(dtype, count, context.random, 0, 1);
    const Array values = to_array(context.device, dtype, column);
    const auto actual = under_test(context, [&] { return sum(values); }).as<std::int64_t>();
    const auto expected = count - std::ranges::count(column, 0U);
    if (actual != expected) fail("the sum of ", count, " values is ", actual, ", not ", expected);
  }
}

void extremes(Context& context, DType dtype) {
  const Array values = full(context.device, {40'001}, 1, dtype);
  for (const std::int64_t at : {0, 16'384, 40'000}) {
    values.set({at}, 0);
    expect(under_test(context, [&] { return min(values); }).as<int>() == 0, "min finds a lone 0");
    expect(max(values).as<int>() == 1, "max passes over a lone 0");
    if (dtype.kind() == DTypeKind::floating_point) {
      values.set({at}, std::numeric_limits<float>::quiet_NaN());
      expect(std::isnan(min(values).as<double>()) && std::isnan(max(values).as<double>()),
             "one NaN makes min and max NaN");
    }
    values.set({at}, 1);
  }
  expect_error(ErrorCode::invalid_argument, "the min of nothing",
               [&] { min(values.offset(0, 0)); });
}

void wide_accumulator(Context& context) {
  const Array values = full(context.device, {1000}, std::numeric_limits<std::int32_t>::max());
  expect(under_test(context, [&] { return sum(values); }).as<std::int64_t>() == 2'147'483'647'000,
         "integers add up in 64 bits");
}

/// One after another, a million tenths add up 1% too high in float32.
void accuracy(Context& context) {
  const Array tenths = full(context.device, {1 << 19, 4}, 0.1F);
  for (const Array& values : {tenths, tenths.slice(1, {.stop = 3})}) {
    const double exact = double{0.1F} * static_cast<double>(values.size());
    const auto actual = under_test(context, [&] { return sum(values); }).as<double>();
    if (std::abs(actual - exact) > 2e-6 * exact) {
      fail("a sum of ", values.size(), " tenths is ", actual, ", which is worse than pairwise");
    }
  }
}

void repeatable(Context& context) {
  Column column(1 << 20);
  for (std::uint64_t& bits : column)
    bits = bits_of(float32, context.random.between(-999, 999) / 7.0L);
  const Array values = to_array(context.device, float32, column);
  const auto first = under_test(context, [&] { return sum(values); }).as<float>();
  for (int run = 0; run < 5; ++run) expect(sum(values).as<float>() == first, "a sum never varies");
}

void from_expression(Context& context) {
  const Array column = from_values(context.device, {{1}, {2}, {3}});
  const Array row = from_values(context.device, {10, 0, 200, 0}).slice({{.step = -1}});
  expect(under_test(context, [&] { return sum(column * row); }).as<int>() == 1260,
         "a reduction broadcasts");
  expect_misfit({1, 1}, 400, uint8, [&] { sum(cast(column * row, uint8)); });
}

void by_function(Context& context) {
  for (const std::int64_t count : algorithm_lengths(context)) {
    const Column column = random_column(uint32, count, context.random);
    std::uint64_t expected = 77;
    for (const std::uint64_t bits : column) expected ^= bits;
    const Array values = to_array(context.device, uint32, column);
    const Scalar actual = under_test(context, [&] { return reduce(values, exclusive_or, 77); });
    expect(actual.as<std::uint64_t>() == expected, text("each of ", count, " values counts once"));
  }
}

void by_vector_function(Context& context) {
  const Array values = full(context.device, {20'000}, 5);
  values.set({3}, 9);
  values.set({19'999}, -4);
  const Expression pairs = make_vector({values, values});
  expect_values(under_test(context, [&] { return reduce_vectors(pairs, bounds); }), {-4, 9});
}

}  // namespace

void add_reduction_cases(Cases& cases, Depth depth) {
  Cases own{{"wide-accumulator", wide_accumulator},
            {"accuracy", accuracy},
            {"repeatable", repeatable},
            {"from-expression", from_expression},
            {"function", by_function},
            {"vector-function", by_vector_function}};
  for (const DType dtype : algorithm_dtypes(depth)) {
    own.push_back({text("sum/", dtype), [=](Context& context) { sums(context, dtype); }});
    own.push_back({text("extremes/", dtype), [=](Context& context) { extremes(context, dtype); }});
  }
  for (const auto& [name, run] : own) cases.push_back({"algorithm/reduce/" + name, run});
}

}  // namespace crosscast::conformance
