// "algorithm/by-key/..."

#include "crosscast/by_key.hpp"

#include <cmath>
#include <limits>

#include "axis_trials.hpp"
#include "cases/folds.hpp"
#include "cases/groups.hpp"
#include "cases/lengths.hpp"
#include "evaluation.hpp"
#include "random_layout.hpp"

namespace crosscast::conformance {
namespace {

CROSSCAST_FUNCTION(bool, same_parity, (int a, int b), { return (a & 1) == (b & 1); });

/// Some runs have one key, and some reach over many tiles. Keys come back after others.
Draw runs_of_keys(Random& random) {
  return [&random, left = std::int64_t{0}, key = std::int64_t{0}]() mutable {
    if (left-- == 0) {
      left = random.below(random.one_in(40) ? 9000 : random.pick({1, 3, 70}));
      key = random.below(5);
    }
    return static_cast<Real>(key);
  };
}

void check(Context& context, const KnownFold& fold, const PlacedArray& keys, const Input& values,
           bool by_parity) {
  constexpr std::uint32_t initial = 0x7005'0003;
  // A built-in reduction is in 64 bits, where a scan keeps its dtype.
  const auto* builtin = std::get_if<Fold>(&fold.combine);
  const bool widens = builtin != nullptr && (*builtin == Fold::sum || *builtin == Fold::prod);
  const auto reduced = [&](Real a, Real b) -> Real {
    if (!widens) return fold(a, b);
    return *builtin == Fold::sum ? a + b
                                 : static_cast<std::uint64_t>(a) * static_cast<std::uint64_t>(b);
  };

  ExpectedArray inclusive{uint32, values.shape(), values.numbers};
  ExpectedArray exclusive{uint32, values.shape(), Numbers(values.numbers.size(), initial)};
  Numbers first_keys;
  Numbers totals;
  for (std::size_t at = 0; at < values.numbers.size(); ++at) {
    const Real key = keys.numbers()[at];
    if (at == 0 || std::fmod(key - keys.numbers()[at - 1], by_parity ? 2 : 5) != 0) {
      first_keys.push_back(key);
      totals.push_back(values.numbers[at]);
      continue;
    }
    totals.back() = reduced(totals.back(), values.numbers[at]);
    inclusive.numbers[at] = fold(inclusive.numbers[at - 1], values.numbers[at]);
    exclusive.numbers[at] = fold(exclusive.numbers[at - 1], values.numbers[at - 1]);
  }

  const ByKeyOptions options{fold.combine,
                             by_parity ? std::optional<Function>(same_parity) : std::nullopt};
  const auto subject = [&](const char* work) {
    return text(values.subject(work, {0}), " by ", keys.model());
  };
  const auto found =
      under_test(context, [&] { return reduce_by_key(keys.array(), values.values(), options); });
  expect_numbers(found.first, {int32, {std::ssize(totals)}, first_keys},
                 subject("the keys of the reduction"));
  expect_numbers(found.second, {widens ? uint64 : uint32, {std::ssize(totals)}, totals},
                 subject("the reduction"));
  expect_numbers(
      under_test(context,
                 [&] { return inclusive_scan_by_key(keys.array(), values.values(), options); }),
      inclusive, subject("the inclusive scan"));
  expect_numbers(
      under_test(
          context,
          [&] { return exclusive_scan_by_key(keys.array(), values.values(), initial, options); }),
      exclusive, subject("the exclusive scan"));
  values.expect_unchanged();
}

void lengths(Context& context, const KnownFold& fold) {
  std::vector<std::int64_t> counts{0, 50'001};
  if (context.depth != Depth::quick) counts = algorithm_lengths(context);
  for (const std::int64_t count : counts) {
    const PlacedArray keys(context, {int32, dense(count)}, runs_of_keys(context.random));
    check(context, fold, keys, {context, {uint32, dense(count)}, odd_numbers(context.random)},
          /*by_parity=*/false);
  }
}

void layouts_and_equality(Context& context) {
  Random& random = context.random;
  for (int trial = 0; trial < trial_count(context); ++trial) {
    const Dims shape{random.between(1, 30'000)};
    const PlacedArray keys(context, {int32, random_source_layout(random, shape)},
                           runs_of_keys(random));
    const Input values(context, {uint32, random_source_layout(random, shape)}, odd_numbers(random),
                       /*is_fused=*/trial % 2 == 0);
    check(context, composition(), keys, values, /*by_parity=*/true);
  }
}

void float_keys(Context& context) {
  constexpr float nan = std::numeric_limits<float>::quiet_NaN();
  const Array keys = from_values(context.device, {0.0F, -0.0F, nan, nan, 2.0F, 2.0F});
  const auto found = under_test(context, [&] { return reduce_by_key(keys, 1.5F); });
  expect_numbers(found.first, {float32, {4}, {0, nan, nan, 2}}, "the keys of runs of floats");
  expect_numbers(found.second, {float32, {4}, {3, 1.5, 1.5, 3}}, "the sums of runs of floats");
}

}  // namespace

void add_by_key_cases(Cases& cases, Depth depth) {
  for (const KnownFold& fold : scan_folds(depth)) {
    cases.push_back(
        {text("algorithm/by-key/", fold.name), [=](Context& context) { lengths(context, fold); }});
  }
  if (depth == Depth::quick) return;
  cases.push_back({"algorithm/by-key/layouts-and-equality", layouts_and_equality});
  cases.push_back({"algorithm/by-key/float-keys", float_keys});
}

}  // namespace crosscast::conformance
