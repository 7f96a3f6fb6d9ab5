// "expression/...": how graphs meet memory. The arithmetic of each operation is in builtins.cpp.

#include <cmath>
#include <cstring>
#include <limits>

#include "cases/groups.hpp"
#include "column.hpp"
#include "crosscast/algorithms.hpp"
#include "crosscast/builtins.hpp"
#include "evaluation.hpp"
#include "expectations.hpp"
#include "random_layout.hpp"

namespace crosscast::conformance {
namespace {

Array counting(const Device& device, const Dims& shape, DType dtype = int32) {
  return from_function(device, shape, [](std::int64_t position) { return position; }, dtype);
}

/// Two graphs that differ only in which node they use again must not share a kernel.
void shared_subexpressions(Context& context) {
  const auto value = [&](int number) { return from_values(context.device, {number}); };
  const Array a = value(3);
  const Expression d = a + value(5);
  const Expression e = a + value(2);
  expect_values(compute(context, d * e - e), {35});
  expect_values(compute(context, d * e - d), {32});
}

void scalars(Context& context) {
  const Array x = counting(context.device, {3});
  const auto shifted = [&](int factor, int term) {
    return compute(context, x * factor + constant(context.device, {3}, term));
  };
  expect_values(shifted(2, 2), {2, 4, 6});
  const std::int64_t compiled = context.device.runtime().counters().kernels_compiled;
  expect_values(shifted(-7, 0), {0, -7, -14});
  expect(context.device.runtime().counters().kernels_compiled == compiled,
         "a scalar's new value compiles nothing");
}

void indices(Context& context) {
  const Array out = empty(context.device, {3, 2}, int32).transpose();
  plan(context, {{out, element_index() * 100 + element_index(0) * 10 + element_index(1)}}).run();
  expect_values(out, {0, 101, 202, 310, 411, 512});
}

void no_axes_and_no_elements(Context& context) {
  expect_values(compute(context, full(context.device, {}, 20) + 1), {21});
  expect(compute(context, zeros(context.device, {4, 0}, int32) + 1).shape() == Dims{4, 0},
         "an empty result has its operand's shape");
}

/// The exact square of 1 + 2^-12 has a last bit, 2^-24, that float32 rounds away.
void no_contraction(Context& context) {
  const Array x = full(context.device, {64}, 1 + 0x1p-12F);
  const Array y = full(context.device, {64}, -(1 + 0x1p-11F));
  const std::vector<Array> results = compute_all(context, {x * x + y, fma(x, x, y)});
  expect_column(results[0], float32, Column(64, 0), "a * b + c");
  expect_column(results[1], float32, Column(64, bits_of(float32, 0x1p-24)), "fma(a, b, c)");
}

/// Rounding after each step would lose both of the small terms.
void narrow_floats_round_once(Context& context) {
  const Array large = full(context.device, {33}, 2048, float16);
  const Array small = full(context.device, {33}, 1, float16);
  const std::vector<Array> results =
      compute_all(context, {large + small + small, cast(large + small, float16) + small});
  expect_column(results[0], float16, Column(33, bits_of(float16, 2050)), "a sum of three");
  expect_column(results[1], float16, Column(33, bits_of(float16, 2048)), "a sum with a cast in it");
}

/// No float holds a third or 0.3, so in float32 each differs from what a narrower dtype stores.
void narrow_floats_compare_as_stored(Context& context) {
  for (const DType dtype : {float16, bfloat16, float8_e4m3fn, float8_e5m2}) {
    const Expression third = full(context.device, {33}, 1, dtype) / 3;
    const Array stored = full(context.device, {33}, 0.3, dtype);
    const Expression vanished = stored * 1e-30 * 1e-12;
    const std::vector<std::pair<const char*, Expression>> truths{
        {"x == 0.3", stored == 0.3},
        {"x <= 0.3 <= x", stored <= 0.3 && stored >= 0.3},
        {"isequal(x, 0.3)", isequal(stored, 0.3)},
        {"e == max(e)", third == max(third)},
        {"!islessgreater(e, max(e))", !islessgreater(third, max(third))},
        {"!e, where e underflows", !vanished},
        {"e > 0, where e overflows", stored * 1e30 > 0}};
    std::vector<Expression> values;
    values.reserve(truths.size());
    for (const auto& [rule, value] : truths) values.push_back(value);
    const std::vector<Array> results = compute_all(context, values);
    for (std::size_t k = 0; k < truths.size(); ++k) {
      expect_column(results[k], bool_, Column(33, 1), text(truths[k].first, " in ", dtype));
    }
  }
}

/// The copies of the same device are the reference, which the group "values" holds to account.
void casts(Context& context, Mode mode) {
  std::vector<Output> outputs;
  std::vector<Array> sources;
  for (int pair = 0; pair < context.effort(6, 15, 15); ++pair) {
    const DType from = builtin_dtypes[pair];
    const DType to = builtin_dtypes[(pair + context.random.between(1, 14)) % 15];
    const Column column = mode == Mode::saturate ? random_column(from, 1001, context.random)
                                                 : random_column(from, 1001, context.random, 0, 1);
    sources.push_back(to_array(context.device, from, column));
    outputs.push_back({empty_like(sources.back(), to), cast(sources.back(), to, mode)});
  }
  plan(context, outputs).run();
  for (std::size_t k = 0; k < outputs.size(); ++k) {
    const DType to = outputs[k].destination.dtype();
    const Array expected = sources[k].to(context.device.runtime().cpu()).to(to, mode);
    expect_column(outputs[k].destination, to, to_column(expected),
                  text("a cast from ", sources[k].dtype()));
  }
}

/// As `casts`, for the dtypes and the roundings that take a plugin's more general code.
void rounded_casts(Context& context) {
  const Rounding stochastic = Rounding::stochastic(context.random.bits(), 5);
  const Device cpu = context.device.runtime().cpu();
  const Array doubles =
      to_array(cpu, float64, random_column(float64, 1'002, context.random)).reshape({-1, 3});
  const std::vector<Cast> all{{float32, bfloat16, Mode::saturate, stochastic},
                              {float64, int4, Mode::saturate, Rounding::nearest},
                              {int32, float6_e3m2fn, Mode::saturate, Rounding::up},
                              {float8_e8m0fnu, float16, Mode::saturate, Rounding::down},
                              {complex128, float8_e4m3fnuz, Mode::saturate},
                              {float4_e2m1fn, complex64}};
  std::vector<Array> sources;
  std::vector<Expression> values;
  for (const auto& [from, to, mode, rounding] : all) {
    sources.push_back(doubles.to(from, Mode::saturate));
    values.push_back(cast(sources.back().to(context.device), to, rounding, mode));
  }
  const std::vector<Array> results = compute_all(context, values);
  for (std::size_t k = 0; k < all.size(); ++k) {
    const Array expected = sources[k].to(all[k].to, all[k].rounding, all[k].mode).real();
    expect_column(results[k].real(), expected.dtype(), to_column(expected),
                  "the cast " + all[k].name());
  }

  const Array pairs = from_values(context.device, {1.5, 0.0, 2.0, -0.25}).reinterpret(complex128);
  try {
    compute(context, cast(pairs, int8, Rounding::up));
  } catch (const ConversionError& error) {
    return expect(error.index() == Dims{1} && error.value().as<double>() == 2 &&
                      error.imaginary().as<double>() == -0.25,
                  "the error names 2-0.25j");
  }
  fail("an imaginary part was dropped");
}

void narrow_integers_wrap(Context& context) {
  const Array x = from_values(context.device, {-8, -3, 5, 7}, int4);
  const std::vector<Array> results = compute_all(context, {x + 3, (x + x) / 2, x << 5, x + 1 < x});
  expect(results[0].dtype() == int4, "a sum of int4 is int4");
  expect_values(results[0], {-5, 0, -8, -6});
  expect_values(results[1], {0, -3, -3, -1});
  expect_values(results[2], {0, -6, -6, -2});
  expect_values(results[3], {0, 0, 0, 1});
}

/// Each operand is a view of a buffer of random bytes, all of which are checked afterward.
void layouts(Context& context) {
  Random& random = context.random;
  const auto noise = [&](const OperandModel& operand) {
    std::vector<std::uint8_t> bytes(operand.buffer_size());
    for (std::uint8_t& byte : bytes) byte = static_cast<std::uint8_t>(random.bits());
    return bytes;
  };
  for (int trial = 0; trial < context.effort(3, 8, 100); ++trial) {
    const Dims shape = random_shape(random, 50'000);
    const OperandModel a{uint32, random_source_layout(random, shape)};
    const OperandModel b{uint8, random_source_layout(random, shape)};
    const OperandModel out{uint32, random_layout(random, shape)};
    const std::vector<std::uint8_t> a_bytes = noise(a);
    const std::vector<std::uint8_t> b_bytes = noise(b);
    std::vector<std::uint8_t> expected = noise(out);

    const auto uploaded = [&](const auto& bytes) { return from_values(context.device, bytes); };
    const Array buffer = uploaded(expected);
    const Expression index = cast(element_index(), uint32, Mode::unchecked);
    plan(context,
         {{out.view(buffer), (a.view(uploaded(a_bytes)) ^ index) * b.view(uploaded(b_bytes))}})
        .run();

    Cursor from_a = a.offsets();
    Cursor from_b = b.offsets();
    Cursor to = out.offsets();
    for (std::uint32_t position = 0; position < out.layout.size(); ++position) {
      std::uint32_t value = 0;
      std::memcpy(&value, &a_bytes[from_a.next()], sizeof(value));
      value = (value ^ position) * b_bytes[from_b.next()];
      std::memcpy(&expected[to.next()], &value, sizeof(value));
    }
    if (buffer.to_vector<std::uint8_t>() != expected) {
      fail("wrong bytes in or around ", out, ", computed from ", a, " and ", b);
    }
  }
}

void long_rows(Context& context) {
  const std::int64_t count = context.effort(70'001, 1'000'003, 20'000'003);
  const Array x = counting(context.device, {count + 1});
  for (const std::int64_t start : {0, 1}) {
    const auto values = compute(context, x.offset(start, count) * 3).to_vector<std::int32_t>();
    for (std::int64_t k = 0; k < count; ++k) {
      if (values[k] != (k + start) * 3) fail("element ", k, " of ", count, " is ", values[k]);
    }
  }
}

void overlap(Context& context) {
  const Array x = counting(context.device, {100, 100});
  plan(context, {{x, x + x.transpose()}}).run();
  std::int64_t sum = 0;
  for (const int value : x.to_vector<int>()) sum += value;
  expect(sum == 99'990'000, "x += x.transpose() reads all of x first");

  const Array pairs = counting(context.device, {3, 2});
  const Array left = pairs.index(1, 0);
  const Array right = pairs.index(1, 1);
  plan(context, {{left, right}, {right, left}}).run();
  expect_values(pairs, {1, 0, 3, 2, 5, 4});
}

/// The first in row-major order, however the pass goes over memory; and there, the first cast.
void first_misfit(Context& context) {
  const Array stored = zeros(context.device, {300, 200}, float32);
  const Array x = stored.transpose().slice({{.step = -1}});
  const Array out = empty(context.device, {300, 200}, int8).transpose();
  const ExpressionPlan doubled = plan(context, {{out, cast(x * 2, int16)}});
  doubled.run();

  x.set({150, 3}, 1e6);
  x.set({40, 299}, 100);
  x.set({41, 0}, 101);
  expect_misfit({40, 299}, 200, int8, [&] { doubled.run(); });
  x.set({40, 7}, -20'000);
  expect_misfit({40, 7}, -40'000, int16, [&] { doubled.run(); });
}

/// Whatever a plugin keeps from a plan's first run, later ones see the values of their own time.
void plan_runs_again(Context& context) {
  const Array x = counting(context.device, {3});
  const Array step = constant(context.device, {3}, 10);
  const ExpressionPlan shifted = plan(context, {{x, x.slice(0, {.step = -1}) + step}});
  shifted.run();
  expect_values(x, {12, 11, 10});
  step.fill(100);
  shifted.run();
  expect_values(x, {110, 111, 112});
  step.set({1}, -11);
  shifted.run();
  expect_values(x, {212, 100, 210});
}

void failure_in_place(Context& context) {
  const Array x = from_values(context.device, {1, 100, 2}, int8);
  const ExpressionPlan doubled = plan(context, {{x, x * Scalar(2)}});
  expect_misfit({1}, 200, int8, [&] { doubled.run(); });
  expect_values(x, {1, 100, 2});
}

void short_vectors(Context& context) {
  const Array points = counting(context.device, {3, 3}).as_vectors();
  const Expression p = points;
  const Array weights = from_values(context.device, {1, 10, 100});
  plan(context, {{points, make_vector({p.lane(2), p.lane(0), -p.lane(1)}) * weights}}).run();
  expect_values(points.as_lanes(), {2, 0, -1, 50, 30, -40, 800, 600, -700});
}

}  // namespace

void add_expression_cases(Cases& cases) {
  const Cases own{{"shared-subexpressions", shared_subexpressions},
                  {"scalars", scalars},
                  {"indices", indices},
                  {"no-axes-and-no-elements", no_axes_and_no_elements},
                  {"no-contraction", no_contraction},
                  {"rounded-casts", rounded_casts},
                  {"narrow-integers", narrow_integers_wrap},
                  {"narrow-floats-round-once", narrow_floats_round_once},
                  {"narrow-floats-compare-as-stored", narrow_floats_compare_as_stored},
                  {"casts/checked", [](Context& context) { casts(context, Mode::checked); }},
                  {"casts/saturate", [](Context& context) { casts(context, Mode::saturate); }},
                  {"layouts", layouts},
                  {"long-rows", long_rows},
                  {"overlap", overlap},
                  {"first-misfit", first_misfit},
                  {"plan-runs-again", plan_runs_again},
                  {"failure-in-place", failure_in_place},
                  {"short-vectors", short_vectors}};
  for (const auto& [name, run] : own) cases.push_back({"expression/" + name, run});
}

}  // namespace crosscast::conformance
