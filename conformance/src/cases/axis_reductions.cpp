// "algorithm/axes/...": reductions along axes.

#include <algorithm>
#include <cmath>
#include <functional>
#include <limits>
#include <numeric>

#include "axis_trials.hpp"
#include "cases/groups.hpp"
#include "cases/lengths.hpp"
#include "crosscast/axes.hpp"
#include "crosscast/dual_function.hpp"
#include "evaluation.hpp"
#include "expectations.hpp"

namespace crosscast::conformance {
namespace {

// It commutes and is associative, since it is (a + 1) * (b + 1) - 1.
CROSSCAST_FUNCTION(uint, grown, (uint a, uint b), { return a * b + a + b; });

constexpr Real not_a_number = std::numeric_limits<Real>::quiet_NaN();

Real sum_of(const Numbers& line) { return std::accumulate(line.begin(), line.end(), Real{0}); }
Real mean_of(const Numbers& line) { return sum_of(line) / static_cast<Real>(line.size()); }

Real product_of(const Numbers& line) {
  return std::accumulate(line.begin(), line.end(), Real{1}, std::multiplies());
}

Real variance_of(const Numbers& line) {
  const Real mean = mean_of(line);
  Real squares = 0;
  for (const Real number : line) squares += (number - mean) * (number - mean);
  return squares / static_cast<Real>(line.size());
}

template <class Precedes>
Real position_of_extreme(const Numbers& line) {
  std::size_t best = 0;
  for (std::size_t at = 1; at < line.size() && !std::isnan(line[best]); ++at) {
    if (std::isnan(line[at]) || Precedes()(line[at], line[best])) best = at;
  }
  return static_cast<Real>(best);
}

template <class Precedes>
Real extreme_of(const Numbers& line) {
  return line[static_cast<std::size_t>(position_of_extreme<Precedes>(line))];
}

Real grown_of(const Numbers& line) {
  std::uint32_t product = 1;
  for (const Real number : line) product *= static_cast<std::uint32_t>(number) + 1;
  return product - 1;
}

bool is_float(DType dtype) { return dtype.kind() == DTypeKind::floating_point; }

DType own_dtype(DType dtype) { return dtype; }
DType position_dtype(DType /*dtype*/) { return int64; }
DType mean_dtype(DType dtype) { return is_float(dtype) && dtype != float64 ? float32 : float64; }

DType total_dtype(DType dtype) {
  if (is_float(dtype)) return mean_dtype(dtype);
  return dtype.kind() == DTypeKind::unsigned_integer ? uint64 : int64;
}

struct Reduction {
  const char* name;
  Array (*run)(const Expression& values, const Dims& axes, bool keepdims);
  Real (*reference)(const Numbers& line);
  DType (*result_dtype)(DType);
};

constexpr Reduction by_sum{"sum", sum_along, sum_of, total_dtype};
constexpr Reduction by_prod{"prod", prod_along, product_of, total_dtype};
constexpr Reduction by_min{"min", min_along, extreme_of<std::less<>>, own_dtype};
constexpr Reduction by_max{"max", max_along, extreme_of<std::greater<>>, own_dtype};
constexpr Reduction by_mean{"mean", mean_along, mean_of, mean_dtype};
constexpr Reduction by_var{"var",
                           [](const Expression& values, const Dims& axes, bool keepdims) {
                             return var_along(values, axes, keepdims);
                           },
                           variance_of, mean_dtype};
constexpr Reduction by_argmin{"argmin", argmin_along, position_of_extreme<std::less<>>,
                              position_dtype};
constexpr Reduction by_argmax{"argmax", argmax_along, position_of_extreme<std::greater<>>,
                              position_dtype};
constexpr Reduction by_function{"a function",
                                [](const Expression& values, const Dims& axes, bool keepdims) {
                                  return reduce_along(values, grown, axes, keepdims);
                                },
                                grown_of, own_dtype};

/// Without a tolerance, the reference is rounded or wrapped as the result's dtype does it.
Array check(Context& context, const Reduction& reduction, const Input& input, const Dims& axes,
            Real tolerance = 0) {
  const bool keepdims = context.random.one_in(2);
  const Lines lines(input.shape(), axes);
  const DType dtype = reduction.result_dtype(input.first.model().dtype);
  ExpectedArray expected{dtype, lines.reduced_shape(keepdims), {}, tolerance};
  for (std::int64_t line = 0; line < lines.count(); ++line) {
    const Real exact = reduction.reference(lines.line_of(input.numbers, line));
    // A product that large is a power of two.
    const bool wraps_to_zero = !is_float(dtype) && exact >= 0x1p64L;
    expected.numbers.push_back(wraps_to_zero ? 0 : real_of(dtype, bits_of(dtype, exact)));
  }
  const Array result =
      under_test(context, [&] { return reduction.run(input.values(), axes, keepdims); });
  expect_numbers(result, expected, input.subject(reduction.name, axes));
  return result;
}

/// Small whole numbers add up exactly in any order, and ones and twos multiply so.
void layouts(Context& context, const Reduction& reduction, DType dtype) {
  Random& random = context.random;
  Draw draw = whole_numbers(random, 0, dtype == bool_ ? 1 : 7);
  if (reduction.reference == product_of && dtype != bool_)
    draw = [&] { return random.one_in(30) ? 2 : 1; };
  const bool divides = reduction.result_dtype == mean_dtype;
  const Real tolerance = divides ? 64 * ulp_of(mean_dtype(dtype), 1) : 0;
  for (int trial = 0; trial < trial_count(context); ++trial) {
    const Input input = trial_input(context, trial, dtype, draw);
    check(context, reduction, input, trial_axes(context, trial, input.shape(), 3), tolerance);
    input.expect_unchanged();
  }
}

/// Calls `visit(input, axes)` along each axis of each large shape.
template <class Visit>
void for_each_large(Context& context, DType dtype, const Draw& draw, const Visit& visit) {
  for (const Dims& shape : large_shapes(context)) {
    const Input input(context, {dtype, row_major(shape)}, draw);
    for (const std::int64_t axis : {0, 1}) visit(input, Dims{axis});
  }
}

void check_large(Context& context, const Reduction& reduction, DType dtype, const Draw& draw,
                 Real tolerance = 0) {
  for_each_large(context, dtype, draw, [&](const Input& input, const Dims& axes) {
    check(context, reduction, input, axes, tolerance);
  });
}

void large_sums(Context& context) {
  check_large(context, by_sum, float32, whole_numbers(context.random, -9, 9));
}

/// Even numbers, so that no factor is even and the product keeps every value.
void large_function(Context& context) {
  check_large(context, by_function, uint32, [&] { return 2 * context.random.between(1, 1 << 30); });
}

/// One after another, 33,001 tenths add up to 3 parts in 10,000 too much in float32.
void accuracy(Context& context) {
  check_large(context, by_sum, float32, [] { return 0.1L; }, 2e-6L);
}

void repeatable(Context& context) {
  const Draw sevenths = [&] { return context.random.between(-999, 999) / 7.0L; };
  for_each_large(context, float32, sevenths, [&](const Input& input, const Dims& axes) {
    const Column first =
        to_column(under_test(context, [&] { return sum_along(input.values(), axes); }));
    for (int run = 0; run < 3; ++run) {
      expect_column(sum_along(input.values(), axes), float32, first,
                    input.subject("a repeated sum", axes));
    }
  });
}

/// Each extreme occurs many times, in several tiles, and some lines have NaN more than once.
void first_extreme(Context& context, const Reduction& reduction) {
  Random& random = context.random;
  for (const std::int64_t rarity : {500, 40'000}) {
    const Draw draw = [&] {
      const Real number = random.between(0, 3000);
      return random.one_in(rarity) ? not_a_number : number;
    };
    const std::int64_t length = large_shapes(context).front()[0];
    const Input tall(context, {float32, row_major({length, 3})}, draw);
    check(context, reduction, tall, {0});
    if (context.depth != Depth::quick) check_large(context, reduction, float32, draw);
  }
}

/// The squares of these values have no digit left for their variance.
void large_mean(Context& context) {
  const Draw draw = whole_numbers(context.random, 4'000'000, 4'000'007);
  check(context, by_var, trial_input(context, 0, float32, draw), {-1}, 1e-5L);
  if (context.depth != Depth::quick) check_large(context, by_var, float32, draw, 1e-5L);
}

void empty_and_wrong_axes(Context& context) {
  const Array none = empty(context.device, {2, 0}, float32);
  expect_numbers(under_test(context, [&] { return sum_along(none, {1}); }), {float32, {2}, {0, 0}},
                 "a sum of nothing");
  expect_numbers(prod_along(none, {1}, true), {float32, {2, 1}, {1, 1}}, "a product of nothing");
  expect_numbers(max_along(none, {0}), {float32, {0}}, "a max with no result");
  expect_error(ErrorCode::invalid_argument, "the min of nothing", [&] { min_along(none, {1}); });
  expect_error(ErrorCode::invalid_argument, "the argmax of nothing",
               [&] { argmax_along(none, {1}); });
  expect_error(ErrorCode::invalid_argument, "a repeated axis", [&] { sum_along(none, {0, -2}); });
  expect_error(ErrorCode::out_of_bounds, "an axis past the last", [&] { sum_along(none, {2}); });
}

/// The first in row-major order is not the first that a column's sum meets.
void first_misfit(Context& context) {
  const Array values = zeros(context.device, {301, 301}, int32);
  values.set({200, 0}, 500);
  values.set({7, 300}, 400);
  expect_misfit({7, 300}, 400, uint8, [&] { sum_along(cast(values, uint8), {0}); });
  values.fill(0);
  under_test(context, [&] { return sum_along(cast(values, uint8), {0}); });
}

}  // namespace

void add_axis_reduction_cases(Cases& cases, Depth depth) {
  Cases own{{"empty-and-wrong-axes", empty_and_wrong_axes},
            {"large/sum", large_sums},
            {"accuracy", accuracy},
            {"repeatable", repeatable},
            {"large-mean", large_mean},
            {"function", [](Context& context) { layouts(context, by_function, uint32); }}};
  std::vector<Reduction> extremes{by_argmax};
  if (depth != Depth::quick) {
    own.insert(own.end(), {{"large/function", large_function}, {"first-misfit", first_misfit}});
    extremes.insert(extremes.end(), {by_argmin, by_min, by_max});
  }
  for (const Reduction& reduction : extremes) {
    own.push_back({text("first-extreme/", reduction.name),
                   [=](Context& context) { first_extreme(context, reduction); }});
  }
  for (const Reduction& reduction :
       {by_sum, by_prod, by_min, by_max, by_mean, by_var, by_argmin, by_argmax}) {
    for (const DType dtype : algorithm_dtypes(depth)) {
      own.push_back({text(reduction.name, '/', dtype),
                     [=](Context& context) { layouts(context, reduction, dtype); }});
    }
  }
  for (const auto& [name, run] : own) cases.push_back({"algorithm/axes/" + name, run});
}

}  // namespace crosscast::conformance
