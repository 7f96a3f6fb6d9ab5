// "algorithm/sort/..."

#include <algorithm>
#include <cmath>
#include <functional>
#include <numeric>
#include <optional>

#include "bits.hpp"
#include "cases/groups.hpp"
#include "cases/lengths.hpp"
#include "column.hpp"
#include "crosscast/algorithms.hpp"
#include "crosscast/dual_function.hpp"
#include "evaluation.hpp"
#include "expectations.hpp"

namespace crosscast::conformance {
namespace {

CROSSCAST_FUNCTION(bool, by_last_digit, (uint a, uint b), { return a % 10 > b % 10; });
CROSSCAST_FUNCTION(bool, erratic, (uint a, uint b), { return ((a * 31 + b) & 4) != 0; });

/// The positions of the keys, as a stable sort orders them.
template <class Less>
Column stable_order(const Column& keys, const Less& less) {
  Column order(keys.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, less);
  return order;
}

Column gathered(const Column& column, const Column& order) {
  Column result = order;
  for (std::uint64_t& position : result) position = column[position];
  return result;
}

enum class Direction { ascending, descending };

void default_order(Context& context, DType dtype, Direction direction) {
  const bool descends = direction == Direction::descending;
  for (const std::int64_t count : algorithm_lengths(context)) {
    const Column column = random_column(dtype, count, context.random);
    std::vector<Real> reals(count);
    std::ranges::transform(column, reals.begin(),
                           [&](std::uint64_t bits) { return real_of(dtype, bits); });
    const Column order = stable_order(column, [&](std::uint64_t a, std::uint64_t b) {
      if (descends) std::swap(a, b);
      return reals[a] < reals[b] || (std::isnan(reals[b]) && !std::isnan(reals[a]));
    });
    const Array keys = to_array(context.device, dtype, column);
    const auto [sorted, positions] = under_test(context, [&] {
      return descends ? sort_by_key_descending(keys, element_index())
                      : sort_by_key(keys, element_index());
    });
    expect_column(positions, int64, order, text("the order of ", count, " keys"));
    expect_column(sorted, dtype, gathered(column, order), text(count, " keys sorted with values"));

    // A plain sort may put either zero first.
    const Column plain = to_column(
        under_test(context, [&] { return descends ? sort_descending(keys) : sort(keys); }));
    for (std::int64_t k = 0; k < count; ++k) {
      const Real actual = real_of(dtype, plain[k]);
      if (actual == reals[order[k]] || (std::isnan(actual) && std::isnan(reals[order[k]])))
        continue;
      fail("element ", k, " of ", count, " sorted keys is ", describe_bits(dtype, plain[k]));
    }
    expect_column(keys, dtype, column, "the input of a sort");
  }
}

/// Sorts keys that have only the bits of `mask`, with rows of three bytes, which no wider word can
/// move.
template <class Less>
void rows_by_key(Context& context, std::uint32_t mask, const std::optional<Function>& comparator,
                 const Less& less) {
  for (const std::int64_t count : algorithm_lengths(context)) {
    Column column = random_column(uint32, count, context.random);
    for (std::uint64_t& key : column) key &= mask;
    const Column bytes = random_column(uint8, 3 * count, context.random);
    const Column order = stable_order(
        column, [&](std::uint64_t a, std::uint64_t b) { return less(column[a], column[b]); });
    Column rows;
    for (const std::uint64_t row : order)
      rows.insert(rows.end(), &bytes[3 * row], &bytes[3 * row] + 3);

    const Array keys = to_array(context.device, uint32, column);
    const Array values = to_array(context.device, uint8, bytes).reshape({count, 3});
    const auto sorted = under_test(context, [&] { return sort_by_key(keys, values, comparator); });
    expect_column(sorted.first, uint32, gathered(column, order), text(count, " sorted keys"));
    expect_column(sorted.second, uint8, rows, text("the values of ", count, " keys"));
  }
}

void few_distinct_keys(Context& context) {
  rows_by_key(context, 0x8000'0103, std::nullopt, std::less());
}

void comparator(Context& context) {
  rows_by_key(context, ~0U, by_last_digit,
              [](std::uint64_t a, std::uint64_t b) { return a % 10 > b % 10; });
}

void comparator_that_is_no_order(Context& context) {
  Column column = random_column(uint32, 70'001, context.random);
  const Array keys = to_array(context.device, uint32, column);
  Column result = to_column(under_test(context, [&] { return sort(keys, erratic); }));
  std::ranges::sort(column);
  std::ranges::sort(result);
  expect(result == column, "a sort loses no key, whatever its comparator says");
}

}  // namespace

void add_sort_cases(Cases& cases, Depth depth) {
  for (const DType dtype : algorithm_dtypes(depth)) {
    cases.push_back({text("algorithm/sort/", dtype), [=](Context& context) {
                       default_order(context, dtype, Direction::ascending);
                     }});
    cases.push_back({text("algorithm/sort/descending/", dtype), [=](Context& context) {
                       default_order(context, dtype, Direction::descending);
                     }});
  }
  cases.push_back({"algorithm/sort/few-distinct", few_distinct_keys});
  cases.push_back({"algorithm/sort/comparator", comparator});
  cases.push_back({"algorithm/sort/no-order", comparator_that_is_no_order});
}

}  // namespace crosscast::conformance
