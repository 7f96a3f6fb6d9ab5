// The ways to make an expression, other than by an operation or a function.
#include "crosscast/expression.hpp"

#include <algorithm>
#include <string>

#include "crosscast/error.hpp"
#include "expression/promotion.hpp"
#include "expression/value.hpp"
#include "values/shape.hpp"

namespace crosscast {

using detail::make_expression;
using detail::make_node;
using detail::Value;
using detail::value_of;

namespace {

Value load(const Array& array) {
  const DType stored = array.dtype();
  const DType dtype = stored.lanes() > 1 ? stored : stored.carrier();
  return {.lanes = unpack(make_node({.kind = XC_NODE_LOAD, .dtype = dtype, .array = array})),
          .dtype = dtype.lane_dtype(),
          .domain = detail::Domain::of(array),
          .array = array};
}

/// Each lane counts as an element, as it does in a copy.
detail::Counter draw_numbers(const Dims& shape, const Rounding& rounding, int lanes, int lane) {
  return {shape, detail::contiguous_strides(shape, lanes), rounding.first_index() + lane};
}

}  // namespace

Expression::Expression(const Array& array) : state_(std::make_shared<const Value>(load(array))) {}

Expression::Expression(Scalar value) : Expression(value, /*is_weak=*/false) {}

Expression::Expression(Scalar value, bool is_weak)
    : state_(std::make_shared<const Value>(Value{.lanes = {detail::scalar_node(value)},
                                                 .dtype = value.dtype(),
                                                 .is_weak = is_weak && value.dtype() != bool_})) {}

DType Expression::dtype() const { return vector_dtype(state_->lane_dtype(), state_->lane_count()); }

const Dims& Expression::shape() const { return state_->domain.shape; }

Expression Expression::lane(int number) const {
  const DType whole = dtype();
  if (number < 0 || number >= whole.lanes()) {
    throw Error(ErrorCode::out_of_bounds,
                std::string(whole.name()) + " has no lane " + std::to_string(number));
  }
  return make_expression({{state_->lanes[number]}, state_->dtype, state_->domain});
}

Expression cast(const Expression& value, DType dtype, Mode mode) {
  if (!dtype.lane_dtype().is_builtin()) {
    throw Error(ErrorCode::invalid_argument, "an expression cannot hold " +
                                                 std::string(dtype.name()) +
                                                 "; assign it to an array of that dtype");
  }
  const Value& source = value_of(value);
  const int lanes = dtype.lanes() > 1 ? dtype.lanes() : source.lane_count();
  return make_expression(
      {source.lanes_as(dtype.lane_dtype(), lanes, mode), dtype.lane_dtype(), source.domain});
}

Expression cast(const Expression& value, DType dtype, const Rounding& rounding, Mode mode) {
  if (rounding == Rounding()) return cast(value, dtype, mode);
  // This refuses what makes no sense, and gives the result's shape and lanes.
  Value result = value_of(cast(value, dtype, Mode::unchecked));
  const Value& source = value_of(value);
  const int lanes = result.lane_count();
  for (int lane = 0; lane < lanes; ++lane) {
    result.lanes[lane] =
        detail::round_node(source.lanes[lane % source.lane_count()], dtype.lane_dtype(), mode,
                           rounding, draw_numbers(source.domain.shape, rounding, lanes, lane));
  }
  return make_expression(std::move(result));
}

Expression detail::truth_of(const Expression& value) { return cast(as_stored(value), bool_); }

Expression where(const Expression& condition, const Expression& a, const Expression& b) {
  return detail::apply("where", {condition, a, b});
}

Expression element_index(std::optional<int> axis) {
  return make_expression(
      {{make_node({.kind = XC_NODE_INDEX, .dtype = int64, .axis = axis})}, int64});
}

Expression make_vector(const std::vector<Expression>& parts) {
  const DType dtype = detail::common_dtype(parts);
  Value vector{{}, dtype};
  for (const Expression& part : parts) {
    const Expression chosen = detail::as_candidate(part, dtype);
    const Value& value = value_of(chosen);
    vector.domain.join(value.domain);
    const Mode mode = value.is_weak ? Mode::checked : Mode::unchecked;
    std::ranges::copy(value.lanes_as(detail::computed_as(dtype), value.lane_count(), mode),
                      std::back_inserter(vector.lanes));
  }
  vector_dtype(dtype, vector.lane_count());  // It refuses a number of lanes that no vector has.
  return make_expression(std::move(vector));
}

}  // namespace crosscast
