// "algorithm/count/...": histogram and bincount.

#include <algorithm>
#include <cmath>
#include <limits>
#include <optional>

#include "axis_trials.hpp"
#include "cases/groups.hpp"
#include "crosscast/histogram.hpp"
#include "evaluation.hpp"
#include "expectations.hpp"

namespace crosscast::conformance {
namespace {

/// Each value counts once, or as its weight, which is a whole number.
class Weighing {
 public:
  Weighing(Context& context, const Input& input, bool is_weighted) : input_(input) {
    if (!is_weighted) return;
    weights_.emplace(context, OperandModel{float32, row_major(input.shape())},
                     whole_numbers(context.random, -9, 9));
  }

  std::optional<Expression> weights() const {
    if (!weights_) return std::nullopt;
    return weights_->array();
  }

  ExpectedArray between(const Numbers& edges) const {
    const std::int64_t bins = std::ssize(edges) - 1;
    ExpectedArray expected{weights_ ? float64 : int64, {bins}, Numbers(bins)};
    for (std::size_t at = 0; at < input_.numbers.size(); ++at) {
      const Real number = input_.numbers[at];
      if (!(number >= edges.front() && number <= edges.back())) continue;
      const auto above = std::upper_bound(edges.begin(), edges.end() - 1, number);
      expected.numbers[above - edges.begin() - 1] += weights_ ? weights_->numbers()[at] : 1;
    }
    return expected;
  }

 private:
  const Input& input_;
  std::optional<PlacedArray> weights_;
};

Numbers even_edges(std::int64_t bins, Real width) {
  Numbers edges;
  for (std::int64_t k = 0; k <= bins; ++k) edges.push_back(width * static_cast<Real>(k));
  return edges;
}

/// The first is long enough for several groups.
Input counted_input(Context& context, int trial, DType dtype, const Draw& draw) {
  if (trial > 0) return trial_input(context, trial - 1, dtype, draw);
  return {context, {dtype, dense(150'001)}, draw};
}

/// Many values lie on an edge, and some are outside the range or NaN.
void histograms(Context& context, bool is_weighted) {
  Random& random = context.random;
  const Draw draw = [&] {
    return random.one_in(50) ? std::numeric_limits<Real>::quiet_NaN()
                             : random.between(-8, 80) / 8.0L;
  };
  for (int trial = 0; trial < trial_count(context); ++trial) {
    const Input input = counted_input(context, trial, float32, draw);
    const Weighing weighing(context, input, is_weighted);
    const Numbers edges = even_edges(12, 0.75);
    const Histogram found = under_test(
        context, [&] { return histogram(input.values(), 12, {{0, 9}}, weighing.weights()); });
    expect_numbers(found.edges, {float32, {13}, edges}, "the edges of a histogram");
    expect_numbers(found.counts, weighing.between(edges),
                   text("the histogram of ", input.first.model()));
    if (context.depth == Depth::quick) continue;

    const Array uneven = from_values(context.device, {-0.5F, 0.0F, 0.0F, 0.3F, 7.0F, 8.0F});
    expect_numbers(
        under_test(context,
                   [&] { return histogram(input.values(), uneven, weighing.weights()).counts; }),
        weighing.between({-0.5, 0, 0, 0.3, 7, 8}),
        text("the uneven histogram of ", input.first.model()));
  }
}

/// A device may keep few bins in local memory, and many in its own.
void bincounts(Context& context, bool is_weighted) {
  for (int trial = 0; trial < trial_count(context); ++trial) {
    for (const std::int64_t greatest : {2, 20'000}) {
      const Input input =
          counted_input(context, trial, int32, whole_numbers(context.random, 0, greatest));
      const Weighing weighing(context, input, is_weighted);
      const auto length =
          std::max<std::int64_t>(static_cast<std::int64_t>(std::ranges::max(input.numbers)) + 1, 5);
      expect_numbers(
          under_test(context, [&] { return bincount(input.values(), 5, weighing.weights()); }),
          weighing.between(even_edges(length, 1)), text("the bincount of ", input.first.model()));
    }
  }
}

void negative_count(Context& context) {
  const Array values = from_values(context.device, {1, 0, 3});
  expect_values(under_test(context, [&] { return bincount(values); }), {1, 1, 0, 1});
  values.set({1}, -2);
  expect_misfit({1}, -2, uint32, [&] { bincount(values); });
}

}  // namespace

void add_counting_cases(Cases& cases, Depth depth) {
  for (const bool is_weighted : {false, true}) {
    const char* suffix = is_weighted ? "/weighted" : "/plain";
    cases.push_back({text("algorithm/count/histogram", suffix),
                     [=](Context& context) { histograms(context, is_weighted); }});
    cases.push_back({text("algorithm/count/bincount", suffix),
                     [=](Context& context) { bincounts(context, is_weighted); }});
    if (depth == Depth::quick) return;
  }
  cases.push_back({"algorithm/count/negative", negative_count});
}

}  // namespace crosscast::conformance
