// A binary search, as an expression.
#include <array>
#include <bit>
#include <cstdint>

#include "algorithms/places.hpp"
#include "algorithms/sequences.hpp"
#include "crosscast/detail/expression_tools.hpp"
#include "expression/promotion.hpp"

namespace crosscast::detail {

Expression rank_among(const Array& sorted, const Expression& values, bool counts_equals) {
  require_one_axis(sorted, "search");
  const DType common = common_dtype(std::array<Expression, 2>{sorted, values});
  const DType dtype = common == bool_ ? uint8 : computed_as(common);
  Domain domain = value_of(values).domain;
  domain.join_device(Domain::of(sorted));
  const Expression value = cast(as_stored(values), dtype);
  const Array table = dense_array(sorted, dtype);

  // Steps of half the length each time find the last element that comes before the value.
  const Expression last = Scalar(sorted.size() - 1);
  Expression found = Scalar(std::int64_t{-1});
  for (auto step = std::bit_floor<std::uint64_t>(sorted.size()); step > 0; step /= 2) {
    const Expression probe = apply("min", {found + step, last});
    const Expression element = gather(table, probe);
    Expression is_before = counts_equals ? element <= value : element < value;
    if (is_float(dtype)) {
      const Expression is_last = apply("isnan", {value});
      is_before = is_before || (counts_equals ? is_last : is_last && !apply("isnan", {element}));
    }
    found = where(is_before, probe, found);
  }
  return within(domain, found + 1);
}

}  // namespace crosscast::detail
