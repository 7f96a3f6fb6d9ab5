// Counting values.
#include "crosscast/histogram.hpp"

#include <cstdint>
#include <optional>
#include <utility>

#include "crosscast/detail/c_api/errors.hpp"

using namespace crosscast;
using namespace crosscast::c_api;

namespace {

Histogram histogram_of(const Expression& values, const crosscast_histogram_options& given) {
  const auto weights = optional_expression_of(given.weights, "options.weights");
  std::optional<std::pair<double, double>> range;
  if (given.low != 0 || given.high != 0) range = {given.low, given.high};
  if (given.edges == nullptr) {
    constexpr std::int64_t default_bins = 10;
    return histogram(values, given.bins != 0 ? given.bins : default_bins, range, weights);
  }
  if (given.bins != 0 || range) {
    throw BadArgument("options.edges", "is given beside bins, low or high; leave those zero");
  }
  return histogram(values, value_of(given.edges, "options.edges"), weights);
}

}  // namespace

crosscast_status crosscast_histogram(crosscast_expression* values,
                                     const crosscast_histogram_options* options,
                                     crosscast_array** counts, crosscast_array** edges,
                                     crosscast_error** error) {
  return produce_both({counts, "counts"}, {edges, "edges"}, error, [&] {
    const Histogram found = histogram_of(expression_of(values, "values"), options_of(options));
    return std::pair(found.counts, found.edges);
  });
}

crosscast_status crosscast_bincount(crosscast_expression* values,
                                    const crosscast_bincount_options* options,
                                    crosscast_array** result, crosscast_error** error) {
  return produce(result, error, [&] {
    const crosscast_bincount_options given = options_of(options);
    return bincount(expression_of(values, "values"), given.min_length,
                    optional_expression_of(given.weights, "options.weights"));
  });
}
