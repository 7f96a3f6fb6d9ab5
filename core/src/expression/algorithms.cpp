#include "crosscast/algorithms.hpp"

#include <cstring>
#include <string>
#include <vector>

#include "array/array_state.hpp"
#include "crosscast/copy.hpp"
#include "crosscast/creation.hpp"
#include "crosscast/error.hpp"
#include "crosscast/evaluate.hpp"
#include "crosscast/runtime.hpp"
#include "expression/prepared_graph.hpp"
#include "expression/promotion.hpp"
#include "expression/scan_and_sort.hpp"
#include "expression/value.hpp"
#include "function/function_state.hpp"

namespace crosscast {
namespace detail {
namespace {

[[noreturn]] void refuse(std::string_view action, const std::string& reason) {
  throw Error(ErrorCode::invalid_argument, "cannot " + std::string(action) + ": " + reason);
}

/// The T of `T f(T, T)`, or of `bool f(T, T)` if it compares.
DType operand_dtype(const Function& function, std::string_view action, bool compares = false) {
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

/// The values as a contiguous, aligned array of `dtype`: their own, if they are one already.
Array dense_array(const Expression& values, DType dtype, Mode mode) {
  const std::optional<Array>& array = value_of(values).array;
  // A bool array may hold any byte.
  if (array && array->dtype() == dtype && dtype != bool_ && !array->is_constant()) {
    return is_dense_and_aligned(state_of(*array)) ? *array : array->clone();
  }
  return evaluate(values, dtype, mode);
}

Array in_dtype(const Array& array, DType dtype) {
  return array.dtype() == dtype ? array : array.to(dtype);
}

void require_one_axis(const Expression& values, std::string_view action) {
  value_of(values).domain.require_device(action);
  if (values.shape().size() != 1) {
    refuse(action, "it takes one axis, not shape " + to_string(values.shape()) +
                       "; index or reshape the array");
  }
}

void require_scalars(DType dtype, std::string_view action, std::string_view advice) {
  if (dtype.lanes() == 1) return;
  refuse(action, std::string(dtype.name()) + " is a short vector; " + std::string(advice));
}

/// One element of `dtype`, on the host.
Array reduce_as(const Expression& values, DType dtype, const Combiner& combiner) {
  const Value& value = value_of(values);
  const Device device = value.domain.require_device("reduce");
  if (element_count(values.shape()) == 0) refuse("reduce", "there is no value, nor an initial one");
  GraphBuilder builder(values.shape());
  builder.add(value.node_as(dtype, Mode::checked));
  const std::vector<std::byte> results =
      PreparedGraph(std::move(builder).finish(), *value.domain.device).reduce(combiner);
  if (std::ssize(results) > dtype.size()) {
    return reduce_as(device.runtime().wrap(results).reinterpret(dtype), dtype, combiner);
  }
  Array result = empty(device.runtime().cpu(), {}, dtype);
  std::memcpy(result.mutable_data(), results.data(), results.size());
  return result;
}

Scalar extreme_of(const Expression& values, xc_combiner kind) {
  const DType dtype = values.dtype();
  require_scalars(dtype, "find an extreme", "take one lane");
  return reduce_as(values, dtype == bool_ ? uint8 : computed_as(dtype), {kind}).get({}).to(dtype);
}

/// `initial` as one element of `dtype`, on the host.
Array initial_element(const Expression& initial, DType dtype, const Device& host) {
  const Domain& domain = value_of(initial).domain;
  const Array element = empty(domain.device ? domain.require_device("scan") : host, {}, dtype);
  element.assign(initial);
  return element.to(host);
}

Array scan(const Expression& values, const Expression* initial,
           const std::optional<Function>& combine) {
  require_one_axis(values, "scan");
  const DType own = values.dtype();
  if (!combine && own.lanes() > 1) {
    std::vector<Expression> lanes;
    for (int k = 0; k < own.lanes(); ++k) {
      std::optional<Expression> start;
      if (initial != nullptr) start = cast(*initial, own).lane(k);
      lanes.emplace_back(scan(values.lane(k), start ? &*start : nullptr, std::nullopt));
    }
    return evaluate(make_vector(lanes));
  }

  // Bools add up to whether any was true, which a count tells.
  DType dtype = own == bool_ ? int64 : computed_as(own);
  Combiner combiner{XC_COMBINE_ADD};
  if (combine) {
    dtype = operand_dtype(*combine, "scan");
    combiner = {XC_COMBINE_FUNCTION, &function_of(*combine)};
  }
  const Array source = dense_array(values, dtype, Mode::checked);
  const Device host = source.device().runtime().cpu();
  std::optional<Array> start;
  if (initial != nullptr) start = initial_element(*initial, dtype, host);
  const void* start_bytes = start ? start->data() : nullptr;

  const std::optional<Array>& given = value_of(values).array;
  const bool is_temporary = !given || state_of(*given).storage != state_of(source).storage;
  const Array result = is_temporary ? source : empty_like(source);
  if (source.size() > 0) run_scan(source, result, combiner, start_bytes);
  return in_dtype(result, own);
}

/// Plugins order floats by sign and magnitude, which would put a NaN that has the code of -0 among
/// the zeros.
DType sortable_dtype(DType dtype) {
  return sdk::format_of(dtype.id()).has_negative_zero ? dtype : float32;
}

/// The sorted keys, and then the values if there are any.
std::vector<Array> sort_with(const Expression& keys, const std::optional<Array>& values,
                             const std::optional<Function>& less, bool is_descending) {
  const DType own = keys.dtype();
  if (!less) require_scalars(own, "sort", "give a comparator");
  const DType dtype = less ? operand_dtype(*less, "sort", /*compares=*/true) : sortable_dtype(own);
  const SortOrder order{less ? &function_of(*less) : nullptr, is_descending};

  // Keys that have been computed are rounded to their own dtype first.
  std::vector<Array> inputs{dense_array(keys, own, Mode::checked)};
  if (dtype != own) inputs[0] = inputs[0].to(dtype, Mode::exact);
  if (values) inputs.push_back(*values);
  std::vector<Array> outputs;
  outputs.reserve(inputs.size());
  for (const Array& input : inputs) outputs.push_back(empty_like(input));

  if (inputs[0].size() > 0) run_sort(inputs, outputs, order);
  outputs[0] = in_dtype(outputs[0], own);
  return outputs;
}

Array sort_keys(const Expression& keys, const std::optional<Function>& less, bool is_descending) {
  require_one_axis(keys, "sort");
  return sort_with(keys, std::nullopt, less, is_descending)[0];
}

std::pair<Array, Array> sort_pairs(const Expression& keys, const Expression& values,
                                   const std::optional<Function>& less, bool is_descending) {
  require_one_axis(keys, "sort");
  const Value& value = value_of(values);
  Domain domain = value_of(keys).domain;
  domain.join_device(value.domain.device);

  // Values without an axis, such as element_index(), take the keys' shape.
  const Dims& shape = values.shape().empty() ? keys.shape() : values.shape();
  if (shape[0] != keys.shape()[0]) {
    refuse("sort", "there are " + std::to_string(keys.shape()[0]) +
                       " keys, but the values have shape " + to_string(shape));
  }
  const DType dtype = value.array ? value.array->dtype() : values.dtype();
  const bool has_shape = shape == values.shape();
  const Array dense = has_shape ? dense_array(values, dtype, Mode::checked)
                                : empty(domain.require_device("sort"), shape, dtype);
  if (!has_shape) dense.assign(values);
  const std::vector<Array> sorted = sort_with(keys, dense, less, is_descending);
  return {sorted[0], sorted[1]};
}

}  // namespace
}  // namespace detail

Scalar sum(const Expression& values) {
  const DType own = values.dtype();
  detail::require_scalars(own, "sum", "take one lane, or use reduce_vectors");
  DType dtype = own.kind() == DTypeKind::unsigned_integer ? uint64 : int64;
  if (detail::is_float(own)) dtype = detail::computed_as(own);
  if (element_count(values.shape()) == 0) return Scalar::from_bits(dtype, 0);
  return detail::reduce_as(values, dtype, {XC_COMBINE_ADD}).get({});
}

Scalar min(const Expression& values) { return detail::extreme_of(values, XC_COMBINE_MIN); }

Scalar max(const Expression& values) { return detail::extreme_of(values, XC_COMBINE_MAX); }

Scalar reduce(const Expression& values, const Function& combine, std::optional<Scalar> initial) {
  const DType dtype = detail::operand_dtype(combine, "reduce");
  detail::require_scalars(dtype, "reduce to one number", "use reduce_vectors");
  if (initial) initial = initial->to(dtype);
  if (initial && element_count(values.shape()) == 0) return *initial;

  const Scalar result = reduce_vectors(values, combine).get({});
  if (!initial) return result;
  // The function may run nowhere but on that device.
  const Device device = detail::value_of(values).domain.require_device("reduce");
  return evaluate(combine(full(device, {}, *initial), result)).get({});
}

Array reduce_vectors(const Expression& values, const Function& combine) {
  return detail::reduce_as(values, detail::operand_dtype(combine, "reduce"),
                           {XC_COMBINE_FUNCTION, &detail::function_of(combine)})
      .as_lanes();
}

Array inclusive_scan(const Expression& values, const std::optional<Function>& combine) {
  return detail::scan(values, nullptr, combine);
}

Array exclusive_scan(const Expression& values, const Expression& initial,
                     const std::optional<Function>& combine) {
  return detail::scan(values, &initial, combine);
}

Array sort(const Expression& keys, const std::optional<Function>& less) {
  return detail::sort_keys(keys, less, /*is_descending=*/false);
}

Array sort_descending(const Expression& keys) {
  return detail::sort_keys(keys, std::nullopt, /*is_descending=*/true);
}

std::pair<Array, Array> sort_by_key(const Expression& keys, const Expression& values,
                                    const std::optional<Function>& less) {
  return detail::sort_pairs(keys, values, less, /*is_descending=*/false);
}

std::pair<Array, Array> sort_by_key_descending(const Expression& keys, const Expression& values) {
  return detail::sort_pairs(keys, values, std::nullopt, /*is_descending=*/true);
}

}  // namespace crosscast
