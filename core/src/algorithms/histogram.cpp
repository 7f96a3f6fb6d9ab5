// An expression gives each value its bin, and a scatter adds up the bins.
#include "crosscast/histogram.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <string>

#include "algorithms/places.hpp"
#include "algorithms/sequences.hpp"
#include "crosscast/algorithms.hpp"
#include "crosscast/creation.hpp"
#include "crosscast/evaluate.hpp"
#include "crosscast/runtime.hpp"
#include "expression/promotion.hpp"
#include "values/shape.hpp"

namespace crosscast {
namespace detail {
namespace {

using Weights = std::optional<Expression>;
constexpr std::string_view action = "make a histogram";

/// The values where they are to be counted, ready to be computed more than once.
Expression countable(const Expression& values, const Weights& weights, std::string_view work) {
  require_scalars(values.dtype(), work, "take one lane");
  require_real(values.dtype());
  Domain domain = value_of(values).domain;
  if (weights) {
    require_broadcast("use as weights", weights->shape(), domain.shape);
    domain.join_device(value_of(*weights).domain);
  }
  domain.require_device(work);
  return as_stored(repeatable(within(domain, values)));
}

/// The totals of `size` bins, from `skipped` on. As many more at the end are dropped too.
Array count_bins(const Expression& bins, std::int64_t size, std::int64_t skipped,
                 const Weights& weights) {
  // A GPU adds 32-bit counters atomically.
  const DType counted = std::in_range<std::uint32_t>(element_count(bins.shape())) ? uint32 : int64;
  const Array totals = zeros(device_of(bins), {size + 2 * skipped}, weights ? float64 : counted);
  scatter_at(totals, bins, weights.value_or(1), {Fold::sum});
  return totals.offset(skipped, size).to(weights ? float64 : int64);
}

// Each of the next two numbers the bins from 1. What is below them gets 0, and what is above them
// the next number. NaN gets either.

Expression search_bins(const Expression& values, const Array& edges) {
  return rank_among(edges.slice(0, {0, -1}), values, /*counts_equals=*/true) +
         !(values <= edges[-1]);
}

/// Arithmetic finds a bin that is off by one at most, and that bin's edges then decide.
Expression compute_bins(const Expression& values, const Array& host_edges, Scalar scale) {
  const std::int64_t bins = host_edges.size() - 1;
  const Array host_tops = host_edges.offset(1).clone();
  const Array inner = host_tops.slice(0, {0, -1});
  inner.assign(apply("nextafter", {inner, -std::numeric_limits<double>::infinity()}));

  const Device device = device_of(values);
  const Expression real =
      apply("fmin", {apply("fmax", {(values - host_edges.get({0})) * scale, 0}), bins - 1});
  const Expression guess = cast(real, int32, Mode::unchecked);
  const auto edge = [&](const Array& edges) { return gather(edges.to(device), guess); };
  return guess + (values >= edge(host_edges)) + (values > edge(host_tops));
}

/// Those that are given are float64, and those that are found have the dtype of the edges.
std::pair<Scalar, Scalar> range_of(const Expression& values,
                                   std::optional<std::pair<double, double>> given) {
  std::pair<Scalar, Scalar> range = given.value_or(std::pair(0.0, 1.0));
  if (!given && element_count(values.shape()) > 0) range = {min(values), max(values)};
  const auto low = range.first.as<double>();
  const auto high = range.second.as<double>();
  if (!std::isfinite(low) || !std::isfinite(high) || low > high) {
    refuse(action, std::string(given ? "the range is" : "the values range") + " from " +
                       to_string(range.first) + " to " + to_string(range.second) +
                       "; give a finite range, from low to high");
  }
  const DType dtype = range.first.dtype();
  return low < high ? range : std::pair(Scalar(low - 0.5).to(dtype), Scalar(high + 0.5).to(dtype));
}

}  // namespace

}  // namespace detail

Histogram histogram(const Expression& values, std::int64_t bins,
                    std::optional<std::pair<double, double>> range,
                    const std::optional<Expression>& weights) {
  if (bins < 1 || bins > std::numeric_limits<std::int32_t>::max() - 2) {
    detail::refuse(detail::action, "it takes from 1 to 2^31 - 3 bins, not " + std::to_string(bins));
  }
  const Expression counted = detail::countable(values, weights, detail::action);
  const DType own = values.dtype();
  const DType dtype = detail::is_float(own) ? detail::computed_as(own) : float64;
  const Expression reals = cast(counted, dtype);
  const Device device = detail::device_of(reals);

  const auto [low, high] = detail::range_of(reals, range);
  const Array host_edges = evaluate(
      detail::evenly_spaced(device.runtime().cpu(), low, high, bins + 1, /*endpoint=*/true), dtype);
  const Expression widths = host_edges.offset(1) - host_edges.offset(0, bins);
  if (!min(widths > 0 && detail::apply("isfinite", {widths})).as<bool>()) {
    detail::refuse(detail::action, std::string(dtype.name()) + " cannot cut the range from " +
                                       to_string(low) + " to " + to_string(high) + " into " +
                                       std::to_string(bins) +
                                       " bins; give fewer bins, or another range");
  }

  const Array edges = host_edges.to(device);
  const Scalar scale = evaluate(bins / (host_edges[-1] - host_edges[0])).get({});
  const bool is_guess_close = bins <= 1 << 20 && std::isnormal(scale.as<double>());
  const Expression numbers = is_guess_close ? detail::compute_bins(reals, host_edges, scale)
                                            : detail::search_bins(reals, edges);
  return {detail::count_bins(numbers, bins, 1, weights), edges};
}

Histogram histogram(const Expression& values, const Array& edges,
                    const std::optional<Expression>& weights) {
  if (edges.rank() != 1 || edges.size() < 2 ||
      !min(edges.offset(1) >= edges.slice(0, {0, -1})).as<bool>()) {
    detail::refuse(detail::action,
                   "its edges must be two or more numbers on one axis, which do not decrease");
  }
  const Expression counted = detail::countable(values, weights, detail::action);
  const Array there = edges.to(detail::device_of(counted));
  return {detail::count_bins(detail::search_bins(counted, there), edges.size() - 1, 1, weights),
          there};
}

Array bincount(const Expression& values, std::int64_t min_length,
               const std::optional<Expression>& weights) {
  constexpr std::string_view action = "count integers";
  const Expression counted = detail::countable(values, weights, action);
  const DType own = values.dtype();
  if (detail::is_float(own)) detail::refuse(action, "the values are " + std::string(own.name()));
  if (min_length < 0) detail::refuse(action, "the least length is " + std::to_string(min_length));

  std::int64_t length = min_length;
  if (element_count(values.shape()) > 0) {
    const DType natural(sdk::integer_dtype(static_cast<int>(own.size()), /*is_signed=*/false));
    const auto greatest = max(cast(counted, natural)).as<std::uint64_t>();
    if (greatest >= std::uint64_t{1} << 60) {
      detail::refuse(action,
                     "no array can have a count for each number up to " + std::to_string(greatest));
    }
    length = std::max(length, static_cast<std::int64_t>(greatest) + 1);
  }
  // The bound is for the case that another thread is writing the values.
  const Expression bins =
      cast(counted, own.size() < 4 || own == int32 ? int32 : int64, Mode::unchecked);
  const auto last =
      std::min<std::int64_t>(length - 1, bins.dtype() == int32 ? INT32_MAX : INT64_MAX);
  return detail::count_bins(detail::apply("min", {bins, last}), length, 0, weights);
}

}  // namespace crosscast
