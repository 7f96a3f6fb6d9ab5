// Sorts of whole arrays, by key and along an axis.
#include <string>
#include <utility>
#include <vector>

#include "algorithms/operands.hpp"
#include "crosscast/algorithms.hpp"
#include "crosscast/axes.hpp"
#include "crosscast/creation.hpp"
#include "crosscast/evaluate.hpp"
#include "expression/promotion.hpp"
#include "function/function_state.hpp"
#include "values/conversions.hpp"
#include "values/dtype_catalog.hpp"
#include "values/shape.hpp"

namespace crosscast {
namespace detail {
namespace {

using Role = Operand::Role;

/// What a plugin gets keys of the dtype `own` as.
DType sortable_dtype(DType own, const SortOrder& order) {
  if (order.less && order.descending) {
    refuse("sort",
           "it cannot both descend and have a comparator; swap the comparator's arguments instead");
  }
  if (order.less) return operand_dtype(*order.less, "sort", /*compares=*/true);
  require_scalars(own, "sort", "give a comparator");
  require_real(own);
  // Plugins order only the basic dtypes, so another goes by one that holds all its values.
  if (is_basic(own)) return own;
  if (!is_float(own)) return int8;
  return can_fail(own, bfloat16, Mode::exact) ? float32 : bfloat16;
}

/// Keys that have been computed are rounded to their own dtype first.
Array sortable_keys(const Expression& keys, const Lines& lines, const SortOrder& order) {
  const DType dtype = sortable_dtype(keys.dtype(), order);
  const Array own = lines.buffer_of(keys, keys.dtype());
  return dtype == own.dtype() ? own : own.to(dtype, Mode::exact);
}

struct Sorted {
  Array keys;
  Array values;  ///< The keys again, if there were none.
};

/// See xc_sort. The keys have one axis.
Sorted sort_flat(const Array& keys, const std::optional<Array>& values, const SortOrder& order) {
  const Array sorted_keys = empty_like(keys);
  const Sorted sorted{sorted_keys, values ? empty_like(*values) : sorted_keys};
  if (keys.size() == 0) return sorted;

  const bool has_values = values && values->size() > 0;
  std::vector<Operand> operands{{Role::read_whole, keys}, {Role::filled_whole, sorted.keys}};
  if (has_values)
    operands.insert(operands.end(),
                    {{Role::read_whole, values}, {Role::filled_whole, sorted.values}});
  const FunctionState* less = order.less ? &function_of(*order.less) : nullptr;
  const auto call = [&](Binding& binding, xc_sink* sink) {
    const xc_sort sort{.struct_size = sizeof(xc_sort),
                       .device = binding.operand(0).device,
                       .count = keys.size(),
                       .keys = &binding.operand(0),
                       .sorted_keys = &binding.operand(1),
                       .less = abi_of(less, binding.device()),
                       .values = has_values ? &binding.operand(2) : nullptr,
                       .sorted_values = has_values ? &binding.operand(3) : nullptr,
                       .value_size = has_values ? sorted.values.size_bytes() / keys.size() : 0};
    return call_plugin(binding.plugin(),
                       order.descending ? &xc_expressions::sort_descending : &xc_expressions::sort,
                       sort, sink);
  };
  Dispatch(device_state_of(keys), {}, operands).run({"a sort", "sort", name_of(less), call});
  return sorted;
}

enum class Result { keys, positions };

/// Returns false if the device declines.
bool sort_rows_in_place(const Array& keys, const Array& result, bool is_descending, Result wanted) {
  const std::int64_t length = keys.shape()[keys.rank() - 1];
  const std::vector<Operand> operands{{Role::read_whole, keys}, {Role::filled_whole, result}};
  const auto call = [&](Binding& binding, xc_sink* sink) {
    const xc_row_sort sort{.struct_size = sizeof(xc_row_sort),
                           .device = binding.operand(0).device,
                           .rows = keys.size() / length,
                           .row_length = length,
                           .keys = &binding.operand(0),
                           .destination = &binding.operand(1),
                           .is_descending = is_descending ? 1U : 0U,
                           .gives_positions = wanted == Result::positions ? 1U : 0U};
    return call_plugin(binding.algorithms(), &xc_algorithms::sort_rows, sort, sink);
  };
  return Dispatch(device_state_of(keys), {}, operands)
      .run_in_place({"a sort", "sort", "", call})
      .has_value();
}

/// All the keys are sorted together, and then stably by their rows, which parts those again.
Array sort_rows_together(const Array& keys, std::int64_t length, const SortOrder& order,
                         Result wanted) {
  const Device device = keys.device();
  const std::int64_t rows = keys.size() / length;
  if (rows == 1 && wanted == Result::keys) return sort_flat(keys, std::nullopt, order).keys;

  const DType narrowest = rows <= 1 << 8     ? uint8
                          : rows <= 1 << 16  ? uint16
                          : rows <= 1L << 32 ? uint32
                                             : uint64;
  const Sorted all = sort_flat(keys, evaluate(positions_in(device, keys.shape())), order);
  if (rows == 1) return all.values;
  const Array row_numbers = evaluate(all.values / length, narrowest, Mode::unchecked);
  if (wanted == Result::positions) all.values %= length;
  return sort_flat(row_numbers, wanted == Result::keys ? all.keys : all.values, {}).values;
}

Array sort_lines(const Expression& keys, int axis, const SortOrder& order, Result wanted) {
  value_of(keys).domain.require_device("sort");
  const Lines lines(keys.shape(), resolve_axis(axis, keys.shape()));
  const Array source = sortable_keys(keys, lines, order);
  Array result = empty_like(source, wanted == Result::keys ? source.dtype() : int64);
  if (source.size() > 0 &&
      (order.less || !sort_rows_in_place(source, result, order.descending, wanted))) {
    result = sort_rows_together(source.reshape({-1}), lines.length(), order, wanted)
                 .reshape(lines.shape());
  }
  return in_dtype(lines.restored(result), wanted == Result::keys ? keys.dtype() : int64);
}

Sorted sort_whole(const Expression& keys, const std::optional<Array>& values,
                  const SortOrder& order) {
  const Sorted sorted =
      sort_flat(sortable_keys(keys, Lines(keys.shape(), 0), order), values, order);
  return {in_dtype(sorted.keys, keys.dtype()), sorted.values};
}

Array sort_keys(const Expression& keys, const SortOrder& order) {
  require_one_axis(keys, "sort");
  return sort_whole(keys, std::nullopt, order).keys;
}

std::pair<Array, Array> sort_pairs(const Expression& keys, const Expression& values,
                                   const SortOrder& order) {
  require_one_axis(keys, "sort");
  Domain domain = value_of(keys).domain;
  domain.join_device(value_of(values).domain);

  // Values without an axis, such as element_index(), take the keys' shape.
  const Dims& shape = values.shape().empty() ? keys.shape() : values.shape();
  if (shape[0] != keys.shape()[0]) refuse_values("sort", keys, shape);
  const Array dense = dense_array(within({shape, domain.device}, values), stored_dtype(values));
  const Sorted sorted = sort_whole(within(domain, keys), dense, order);
  return {sorted.keys, sorted.values};
}

}  // namespace
}  // namespace detail

Array sort(const Expression& keys, const std::optional<Function>& less) {
  return detail::sort_keys(keys, {.less = less});
}

Array sort_descending(const Expression& keys) {
  return detail::sort_keys(keys, {.descending = true});
}

std::pair<Array, Array> sort_by_key(const Expression& keys, const Expression& values,
                                    const std::optional<Function>& less) {
  return detail::sort_pairs(keys, values, {.less = less});
}

std::pair<Array, Array> sort_by_key_descending(const Expression& keys, const Expression& values) {
  return detail::sort_pairs(keys, values, {.descending = true});
}

Array sort_along(const Expression& keys, int axis, const SortOrder& order) {
  return detail::sort_lines(keys, axis, order, detail::Result::keys);
}

Array argsort(const Expression& keys, int axis, const SortOrder& order) {
  return detail::sort_lines(keys, axis, order, detail::Result::positions);
}

}  // namespace crosscast
