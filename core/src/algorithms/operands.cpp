#include "algorithms/operands.hpp"

#include <algorithm>
#include <array>
#include <vector>

#include "array/array_state.hpp"
#include "crosscast/copy.hpp"
#include "crosscast/creation.hpp"
#include "crosscast/error.hpp"
#include "crosscast/evaluate.hpp"
#include "expression/promotion.hpp"
#include "function/function_state.hpp"
#include "values/names.hpp"

namespace crosscast {

Fold parse_fold(std::string_view name) {
  const std::vector<std::string> names{"sum", "prod", "min", "max"};
  return static_cast<Fold>(detail::index_of_name("combination", name, names));
}

namespace detail {

void require_one_axis(const Expression& values, std::string_view action) {
  value_of(values).domain.require_device(action);
  if (values.shape().size() != 1) {
    refuse(action, "it takes one axis, not shape " + to_string(values.shape()) +
                       "; index or reshape the array, or work along an axis");
  }
}

void refuse_values(std::string_view action, const Expression& keys, const Dims& shape) {
  refuse(action, "there are " + std::to_string(keys.shape()[0]) +
                     " keys, but the values have shape " + to_string(shape));
}

void require_scalars(DType dtype, std::string_view action, std::string_view advice) {
  if (dtype.lanes() == 1) return;
  refuse(action, std::string(dtype.name()) + " is a short vector; " + std::string(advice));
}

DType operand_dtype(const Function& function, std::string_view action, bool compares) {
  const Signature& signature = function_of(function).signature();
  const auto& parameters = signature.parameters;
  const auto is_operand = [&](const Parameter& parameter) {
    return parameter.passing == XC_BY_VALUE && parameter.dtype == parameters[0].dtype;
  };
  if (parameters.size() != 2 || !std::ranges::all_of(parameters, is_operand) ||
      signature.result != (compares ? bool_ : parameters[0].dtype)) {
    refuse(action, "the function " + function.name() + " must have the form " +
                       (compares ? "bool" : "T") + " f(T, T)");
  }
  return parameters[0].dtype;
}

Array dense_array(const Expression& values, DType dtype) {
  const std::optional<Array>& array = value_of(values).array;
  // A bool array may hold any byte.
  if (array && array->dtype() == dtype && dtype != bool_ && !array->is_constant()) {
    return is_dense_and_aligned(state_of(*array)) ? *array : array->clone();
  }
  return evaluate(values, dtype);
}

bool is_borrowed(const Array& array, const Expression& values) {
  const std::optional<Array>& given = value_of(values).array;
  return given && state_of(*given).storage == state_of(array).storage;
}

Array in_dtype(const Array& array, DType dtype) {
  return array.dtype() == dtype && array.is_contiguous() ? array : array.to(dtype);
}

DType stored_dtype(const Expression& values) {
  const std::optional<Array>& array = value_of(values).array;
  return array ? array->dtype() : values.dtype();
}

void write(const Array& destination, const Expression& values) {
  const std::optional<Array>& array = value_of(values).array;
  const bool can_copy = array && array->dtype().lanes() == destination.dtype().lanes();
  can_copy ? copy(*array, destination) : destination.assign(values);
}

DeviceState& device_state_of(const Array& array) { return *state_of(array).storage->device(); }

std::string name_of(const FunctionState* function) {
  return function != nullptr ? function->name() : "";
}

Combiner::Combiner(const Combination& combine, DType own, bool widens, std::string_view action)
    : Combiner(XC_COMBINE_FUNCTION, own) {
  require_real(own);
  if (const auto* given = std::get_if<Function>(&combine)) {
    function = &function_of(*given);
    result = dtype = operand_dtype(*given, action);
    return;
  }
  require_scalars(own, action, "take one lane, or give a function");
  constexpr std::array<xc_combiner, 4> kinds{XC_COMBINE_ADD, XC_COMBINE_MULTIPLY, XC_COMBINE_MIN,
                                             XC_COMBINE_MAX};
  kind = kinds.at(static_cast<std::size_t>(std::get<Fold>(combine)));
  if (kind == XC_COMBINE_MIN || kind == XC_COMBINE_MAX) {
    dtype = own == bool_ ? uint8 : computed_as(own);
  } else if (own == bool_ || (widens && !is_float(own))) {
    result = dtype = own.kind() == DTypeKind::unsigned_integer ? uint64 : int64;
  } else {
    result = dtype = computed_as(own);
  }
}

Expression combined(const Combination& combine, const Expression& a, const Expression& b) {
  if (const auto* function = std::get_if<Function>(&combine)) return (*function)(a, b);
  const Fold fold = std::get<Fold>(combine);
  if (fold == Fold::sum || fold == Fold::prod) return fold == Fold::sum ? a + b : a * b;
  // NOLINTNEXTLINE(misc-redundant-expression): only NaN differs from itself.
  return where((fold == Fold::min ? b < a : b > a) || b != b, b, a);
}

Lines::Lines(const Dims& shape, std::size_t axis) {
  const auto last = static_cast<std::int64_t>(shape.size()) - 1;
  for (std::size_t k = 0; k < shape.size(); ++k) {
    order_.push_back(k == axis ? last : std::ssize(shape_));
    if (k != axis) shape_.push_back(shape[k]);
  }
  shape_.push_back(shape[axis]);
}

Array Lines::buffer_of(const Expression& values, DType dtype) const {
  if (std::ranges::is_sorted(order_)) return dense_array(values, dtype);
  const Array buffer = empty(device_of(values), shape_, dtype);
  restored(buffer).assign(values);
  return buffer;
}

}  // namespace detail
}  // namespace crosscast
