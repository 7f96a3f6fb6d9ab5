#include "algorithms/sequences.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <string>
#include <utility>

#include "algorithms/operands.hpp"
#include "crosscast/sdk/detail/float_environment.hpp"
#include "crosscast/sequences.hpp"
#include "expression/promotion.hpp"

namespace crosscast {
namespace detail {
namespace {

[[noreturn]] void refuse_range(const std::string& reason) { refuse("make a range", reason); }

Expression whole_range(const Device& device, std::int64_t start, std::int64_t stop,
                       std::int64_t step) {
  if (step == 0) refuse_range("the step is zero");
  // As unsigned numbers, no distance overflows.
  const auto low = static_cast<std::uint64_t>(std::min(start, stop));
  const auto high = static_cast<std::uint64_t>(std::max(start, stop));
  const auto stride =
      step < 0 ? 0 - static_cast<std::uint64_t>(step) : static_cast<std::uint64_t>(step);
  const bool is_empty = step > 0 ? start >= stop : start <= stop;
  const std::uint64_t length = is_empty ? 0 : (high - low - 1) / stride + 1;
  if (!std::in_range<std::int64_t>(length)) refuse_range("it would have 2^63 elements or more");
  // Integers wrap in an expression, so a product that overflows does no harm.
  Expression values = positions_in(device, {static_cast<std::int64_t>(length)});
  if (step != 1) values = values * step;
  return start != 0 ? values + start : values;
}

Expression real_range(const Device& device, double start, double stop, double step) {
  const sdk::detail::DefaultFloatEnvironment environment;
  if (step == 0) refuse_range("the step is zero");
  const double length = std::ceil((stop - start) / step);
  if (!(length < 0x1p63) || !std::isfinite(step)) {
    refuse_range("from " + to_string(Scalar(start)) + " to " + to_string(Scalar(stop)) +
                 " in steps of " + to_string(Scalar(step)) +
                 " is no number of elements below 2^63");
  }
  // NumPy takes the step from the first two values, which rounding may have changed.
  const double taken = length > 1 ? start + step - start : 0;
  return cast(positions_in(device, {static_cast<std::int64_t>(std::max(length, 0.0))}), float64) *
             taken +
         start;
}

}  // namespace

Expression evenly_spaced(const Device& device, Scalar start, Scalar stop, std::int64_t count,
                         bool endpoint) {
  const Expression position = positions_in(device, {count});
  const std::int64_t steps = std::max<std::int64_t>(endpoint ? count - 1 : count, 1);
  const Expression values =
      cast(position, start.dtype()) * ((Expression(stop) - start) / steps) + start;
  return endpoint && count > 1 ? where(position == count - 1, stop, values) : values;
}

}  // namespace detail

Expression arange(const Device& device, Scalar start, Scalar stop, Scalar step,
                  std::optional<DType> dtype) {
  const bool is_real = std::ranges::any_of(
      std::array{start, stop, step}, [](Scalar bound) { return detail::is_float(bound.dtype()); });
  const Expression values =
      is_real ? detail::real_range(device, start.as<double>(), stop.as<double>(), step.as<double>())
              : detail::whole_range(device, start.as<std::int64_t>(), stop.as<std::int64_t>(),
                                    step.as<std::int64_t>());
  return dtype ? cast(values, *dtype) : values;
}

Expression linspace(const Device& device, double start, double stop, std::int64_t count,
                    bool endpoint, DType dtype) {
  if (count < 0) detail::refuse("space values evenly", "their count is " + std::to_string(count));
  const Expression values = detail::evenly_spaced(device, start, stop, count, endpoint);
  return cast(detail::is_integer(dtype) ? detail::apply("floor", {values}) : values, dtype);
}

}  // namespace crosscast
