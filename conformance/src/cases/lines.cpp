// "algorithm/lines/...": scans and sorts along an axis.

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>

#include "axis_trials.hpp"
#include "cases/folds.hpp"
#include "cases/groups.hpp"
#include "cases/lengths.hpp"
#include "crosscast/axes.hpp"
#include "evaluation.hpp"

namespace crosscast::conformance {
namespace {

CROSSCAST_FUNCTION(bool, by_tens, (uint a, uint b), { return a / 10 > b / 10; });

/// Calls `visit(input, axis)` for each trial, and then along the rows of each large shape. Its
/// columns are left to the deeper runs, since they only add a copy.
template <class Visit>
void for_each_input(Context& context, DType dtype, const Draw& draw, const Visit& visit) {
  for (int trial = 0; trial < trial_count(context); ++trial) {
    const Input input = trial_input(context, trial, dtype, draw);
    visit(input, static_cast<int>(trial_axes(context, trial, input.shape(), 1)[0]));
    input.expect_unchanged();
  }
  if (dtype.size() != 4) return;
  for (const Dims& shape : large_shapes(context)) {
    const Input input(context, {dtype, row_major(shape)}, draw);
    visit(input, 1);
    if (context.depth != Depth::quick) visit(input, 0);
    input.expect_unchanged();
  }
}

void scans(Context& context, const KnownFold& fold) {
  constexpr std::uint32_t initial = 0x7005'0003;
  for_each_input(context, uint32, odd_numbers(context.random), [&](const Input& input, int axis) {
    const Lines lines(input.shape(), {axis});
    ExpectedArray inclusive{uint32, input.shape(), input.numbers};
    ExpectedArray exclusive{uint32, input.shape(), Numbers(input.numbers.size(), initial)};
    for (std::int64_t line = 0; line < lines.count(); ++line) {
      for (std::int64_t step = 1; step < lines.length(); ++step) {
        const std::int64_t before = lines.position(line, step - 1);
        const std::int64_t at = lines.position(line, step);
        inclusive.numbers[at] = fold(inclusive.numbers[before], input.numbers[at]);
        exclusive.numbers[at] = fold(exclusive.numbers[before], input.numbers[before]);
      }
    }
    expect_numbers(
        under_test(context,
                   [&] { return inclusive_scan_along(input.values(), axis, fold.combine); }),
        inclusive, input.subject("the inclusive scan", {axis}));
    if (context.depth == Depth::quick && !input.second) return;
    expect_numbers(
        under_test(
            context,
            [&] { return exclusive_scan_along(input.values(), axis, initial, fold.combine); }),
        exclusive, input.subject("the exclusive scan", {axis}));
  });
}

template <class Less>
void check_sorts(Context& context, DType dtype, const Draw& draw, const SortOrder& order,
                 const Less& less) {
  for_each_input(context, dtype, draw, [&](const Input& input, int axis) {
    const Lines lines(input.shape(), {axis});
    ExpectedArray keys{dtype, input.shape(), input.numbers};
    ExpectedArray positions{int64, input.shape(), input.numbers};
    for (std::int64_t line = 0; line < lines.count(); ++line) {
      const Numbers numbers = lines.line_of(input.numbers, line);
      std::vector<std::int64_t> steps(lines.length());
      std::iota(steps.begin(), steps.end(), 0);
      std::ranges::stable_sort(steps, less, [&](std::int64_t step) { return numbers[step]; });
      for (std::int64_t step = 0; step < lines.length(); ++step) {
        keys.numbers[lines.position(line, step)] = numbers[steps[step]];
        positions.numbers[lines.position(line, step)] = steps[step];
      }
    }
    expect_numbers(under_test(context, [&] { return argsort(input.values(), axis, order); }),
                   positions, input.subject("the argsort", {axis}));
    expect_numbers(under_test(context, [&] { return sort_along(input.values(), axis, order); }),
                   keys, input.subject("the sort", {axis}));
  });
}

/// Few keys differ, so that only a stable sort gives the right positions.
void default_order(Context& context, DType dtype, bool descends) {
  Random& random = context.random;
  const bool has_nan = dtype.kind() == DTypeKind::floating_point;
  const bool has_sign = has_nan || dtype.kind() == DTypeKind::signed_integer;
  const Draw whole = whole_numbers(random, has_sign ? -7 : 0, dtype == bool_ ? 1 : 7);
  const Draw draw = [&] {
    return has_nan && random.one_in(20) ? std::numeric_limits<Real>::quiet_NaN() : whole();
  };
  check_sorts(context, dtype, draw, {.descending = descends}, [&](Real a, Real b) {
    if (descends) std::swap(a, b);
    return !std::isnan(a) && (std::isnan(b) || a < b);
  });
}

void comparator(Context& context) {
  check_sorts(context, uint32, whole_numbers(context.random, 0, 99), {.less = by_tens},
              [](Real a, Real b) { return static_cast<int>(a) / 10 > static_cast<int>(b) / 10; });
}

}  // namespace

void add_line_cases(Cases& cases, Depth depth) {
  Cases own;
  for (const KnownFold& fold : scan_folds(depth)) {
    own.push_back({text("scan/", fold.name), [=](Context& context) { scans(context, fold); }});
  }
  for (const DType dtype : algorithm_dtypes(depth)) {
    own.push_back({text("sort/", dtype),
                   [=](Context& context) { default_order(context, dtype, /*descends=*/false); }});
  }
  if (depth != Depth::quick) {
    own.push_back({"sort/descending",
                   [](Context& context) { default_order(context, float32, /*descends=*/true); }});
    own.push_back({"sort/comparator", comparator});
  }
  for (const auto& [name, run] : own) cases.push_back({"algorithm/lines/" + name, run});
}

}  // namespace crosscast::conformance
