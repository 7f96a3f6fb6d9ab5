#include "expression/value.hpp"

#include <algorithm>
#include <cmath>
#include <string>

#include "array/array_state.hpp"
#include "crosscast/detail/wording.hpp"
#include "crosscast/error.hpp"
#include "expression/promotion.hpp"
#include "values/complex.hpp"

namespace crosscast::detail {
namespace {

/// The least magnitude that is out of range, for a float whose largest code is odd.
double first_overflow(const sdk::Format& format) {
  const sdk::ExactValue largest = sdk::decode(format, format.max_bits());
  return std::ldexp(static_cast<double>(2 * largest.significand + 1), largest.exponent - 1);
}

}  // namespace

Domain Domain::of(const Array& array) { return {array.shape(), state_of(array).storage->device()}; }

void Domain::join(const Domain& other) {
  join_device(other);
  if (shape == other.shape) return;
  const bool is_longer = shape.size() >= other.shape.size();
  const Dims& shorter = is_longer ? other.shape : shape;
  Dims joined = is_longer ? shape : other.shape;
  for (std::size_t back = 1; back <= shorter.size(); ++back) {
    const std::int64_t extent = shorter[shorter.size() - back];
    std::int64_t& joined_extent = joined[joined.size() - back];
    if (joined_extent == 1) joined_extent = extent;
    if (extent != 1 && extent != joined_extent) {
      throw Error(ErrorCode::invalid_argument,
                  "cannot combine the shapes " + to_string(shape) + " and " +
                      to_string(other.shape) +
                      ": counting from the last axis, the extents must be equal, or one must be 1");
    }
  }
  shape = std::move(joined);
}

void Domain::join_device(const Domain& joined) {
  const std::shared_ptr<DeviceState>& other = joined.device;
  if (!other || (device && joined.is_device_weak)) return;
  if (!device || is_device_weak) {
    device = other;
    is_device_weak = joined.is_device_weak;
  }
  if (other == device) return;
  // Host memory is the same to every runtime.
  if (device->container().is_builtin() && other->container().is_builtin()) return;
  const bool share_runtime = &device->runtime() == &other->runtime();
  throw Worded<>(ErrorCode::invalid_argument,
                 "an expression's arrays must be on one device, but these are on " +
                     device->name() + " and on " + other->name() +
                     (share_runtime ? "" : " of another runtime") + "; move one with " +
                     Wording("Array::to", ".to(device)"));
}

Device Domain::require_device(std::string_view action) const {
  if (!device) {
    throw Error(ErrorCode::invalid_argument,
                "cannot " + std::string(action) +
                    " an expression that has no array, and so no device; assign it to an array");
  }
  return Access::make<Device>(device);
}

DType Value::lane_dtype() const {
  if (!dtype) {
    throw Error(ErrorCode::invalid_argument,
                "the function returns void, so its call has no value; run it with for_each");
  }
  return *dtype;
}

sdk::CastResult Value::cast_literal(DType target, xc_mode mode) const {
  return sdk::cast_bits(sdk::format_of(lanes[0]->dtype.id()), sdk::format_of(target.id()),
                        lanes[0]->bits, mode);
}

Nodes Value::lanes_as(DType target, int count, Mode mode) const {
  const DType own = lane_dtype();
  if (lane_count() != 1 && lane_count() != count) {
    throw Error(ErrorCode::invalid_argument,
                "cannot use " + std::string(vector_dtype(own, lane_count()).name()) + " as " +
                    std::string(vector_dtype(target, count).name()) + ": their lanes differ");
  }
  if (!is_weak && lane_count() == count && count == 1) return {cast_node(lanes[0], target, mode)};
  Nodes converted;
  for (const NodePointer& lane : lanes) {
    const NodePointer known = is_weak ? scalar_node(literal().to(part_of(target), mode)) : lane;
    converted.push_back(cast_node(known, target, mode));
  }
  converted.resize(count, NodePointer(converted[0]));
  return converted;
}

Expression as_stored(const Expression& expression) {
  const Value& value = value_of(expression);
  const DType dtype = value.lane_dtype();
  const auto is_stored = [dtype](const NodePointer& lane) { return lane->dtype == dtype; };
  if (std::ranges::all_of(value.lanes, is_stored)) return expression;

  // As a float32, it is not taken for a narrow float that is still to be rounded.
  const Expression rounded = cast(cast(expression, dtype, Mode::unchecked), float32);
  const sdk::Format& format = sdk::format_of(dtype.id());
  const Expression is_in_range =
      format.has_nan ? apply("isfinite", {rounded})
                     : apply("fabs", {cast(expression, float32)}) < first_overflow(format);
  Value result = value_of(where(is_in_range, rounded, expression));
  result.dtype = dtype;
  return make_expression(std::move(result));
}

Expression as_candidate(const Expression& expression, DType dtype) {
  const Value& value = value_of(expression);
  if (!value.is_weak || !is_narrow_float(dtype)) return expression;
  const Scalar nearest = value.literal().to(float32);
  const bool rounds_alike = nearest.to(dtype, Mode::unchecked).bits() ==
                            value.cast_literal(dtype, XC_MODE_UNCHECKED).bits;
  if (rounds_alike) return expression;
  return from_bits<float>(value.cast_literal(float32, XC_MODE_ROUND_TO_ODD).bits);
}

}  // namespace crosscast::detail
