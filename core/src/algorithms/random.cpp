// Random values from a counter-based generator. docs/expressions.md defines them, and they never
// change.
#include <cmath>
#include <numbers>
#include <string>

#include "algorithms/operands.hpp"
#include "crosscast/dual_function.hpp"
#include "crosscast/sdk/random.hpp"
#include "crosscast/sequences.hpp"
#include "expression/promotion.hpp"

namespace crosscast {
namespace detail {
namespace {

const Function& threefry() {
// One macro within another has its arguments expanded, so the function's text is the body's.
#define CROSSCAST_EXPANDED_FUNCTION(...) CROSSCAST_FUNCTION(__VA_ARGS__)
  CROSSCAST_EXPANDED_FUNCTION(ulong, crosscast_threefry, (ulong counter, ulong key),
                              CROSSCAST_DETAIL_THREEFRY);
#undef CROSSCAST_EXPANDED_FUNCTION
  return crosscast_threefry;
}

/// 64 bits for each position. A second draw has the top bit of its counter set.
Expression draw(const Device& device, const Dims& shape, std::uint64_t seed,
                bool is_second = false) {
  const Expression counter = cast(positions_in(device, shape), uint64, Mode::unchecked);
  return threefry()(is_second ? counter | std::uint64_t{1} << 63 : counter, Scalar(seed));
}

/// The top `digits` bits, as a fraction below 1.
Expression fraction_of(const Expression& bits, int digits, DType computed) {
  const Expression top = cast(bits >> (64 - digits), digits < 32 ? int32 : int64, Mode::unchecked);
  return cast(top, computed, Mode::unchecked) * std::ldexp(1.0, -digits);
}

int digits_of(DType dtype) {
  // Those narrower than a byte, and the one without a zero, lack the fractions that are drawn.
  if (!dtype.is_builtin() || !is_float(dtype) || dtype.bits() < 8 || dtype == float8_e8m0fnu) {
    refuse("draw random values", "their dtype must be a signed float of 8 bits or more, not " +
                                     std::string(dtype.name()));
  }
  return sdk::format_of(dtype.id()).digits();
}

}  // namespace
}  // namespace detail

Expression random_uniform(const Device& device, const Dims& shape, std::uint64_t seed,
                          DType dtype) {
  const int digits = detail::digits_of(dtype);
  return cast(
      detail::fraction_of(detail::draw(device, shape, seed), digits, detail::computed_as(dtype)),
      dtype, Mode::unchecked);
}

// By the Box-Muller transform.
Expression random_normal(const Device& device, const Dims& shape, std::uint64_t seed, DType dtype) {
  detail::digits_of(dtype);
  const DType computed = detail::computed_as(dtype);
  const int digits = detail::digits_of(computed);
  const Expression bits = detail::draw(device, shape, seed);
  const Expression more =
      dtype == float64 ? detail::draw(device, shape, seed, /*is_second=*/true) : bits << 32;
  const Expression radius = detail::apply(
      "sqrt", {-2 * detail::apply("log", {1 - detail::fraction_of(bits, digits, computed)})});
  const Expression angle = detail::fraction_of(more, digits, computed) * (2 * std::numbers::pi);
  return cast(radius * detail::apply("cos", {angle}), dtype, Mode::unchecked);
}

}  // namespace crosscast
