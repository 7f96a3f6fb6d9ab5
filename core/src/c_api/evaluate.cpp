// Running expressions: assignments, reductions, scans and sorts.
#include "crosscast/evaluate.hpp"

#include <optional>
#include <string>
#include <vector>

#include "c_api/errors.hpp"
#include "crosscast/algorithms.hpp"
#include "crosscast/creation.hpp"

using namespace crosscast;
using namespace crosscast::c_api;

namespace {

Scalar reduce_named(const Expression& values, std::string_view name) {
  if (name == "sum") return sum(values);
  if (name == "min") return min(values);
  if (name == "max") return max(values);
  throw BadArgument("name", '"' + std::string(name) + "\" is no reduction; pass sum, min or max");
}

/// Where the result of a reduction goes.
const Device& device_of(const Formula& values) {
  if (values.device) return *values.device;
  throw BadArgument("values", "has no array, and so no device to run on; use an array in it");
}

std::optional<Function> comparator_of(const crosscast_sort_options* options) {
  return optional_value_of(options_of(options).less, "options.less");
}

bool is_descending(const crosscast_sort_options* options) {
  const crosscast_sort_options given = options_of(options);
  require_flags(given.flags, CROSSCAST_SORT_DESCENDING);
  if (given.flags != 0 && given.less != nullptr) {
    throw BadArgument(
        "options.flags",
        "asks for a descending sort beside a comparator; swap the comparator's arguments instead");
  }
  return given.flags != 0;
}

}  // namespace

crosscast_status crosscast_assign(int32_t count, crosscast_expression* const* values,
                                  crosscast_array* const* destinations,
                                  const crosscast_cast_options* options, crosscast_error** error) {
  return guard(error, [&] {
    const Mode mode = mode_numbered(options_of(options).mode);
    const std::vector<Formula> formulas = values_of(count, values, "values");
    std::vector<Output> outputs;
    for (const Array& destination : values_of(count, destinations, "destinations")) {
      outputs.push_back({destination, formulas[outputs.size()].expression, mode});
    }
    assign(outputs);
  });
}

crosscast_status crosscast_evaluate(crosscast_expression* value, xc_dtype dtype,
                                    const crosscast_cast_options* options, crosscast_array** result,
                                    crosscast_error** error) {
  return produce(result, error, [&] {
    return evaluate(value_of(value, "value").expression,
                    dtype != 0 ? std::optional(dtype_numbered(dtype)) : std::nullopt,
                    mode_numbered(options_of(options).mode));
  });
}

crosscast_status crosscast_for_each(crosscast_expression* call, crosscast_error** error) {
  return guard(error, [&] { for_each(value_of(call, "call").expression); });
}

// A reduction's result is a constant array, which goes to the device only if it is needed there.

crosscast_status crosscast_reduce(crosscast_expression* values, const char* name,
                                  const crosscast_reduce_options* options, crosscast_array** result,
                                  crosscast_error** error) {
  return produce(result, error, [&] {
    const Formula& source = value_of(values, "values");
    const Device& device = device_of(source);
    if (options_of(options).initial != nullptr) {
      throw BadArgument("options.initial", "is only for crosscast_reduce_with; leave it null");
    }
    return constant(device, {}, reduce_named(source.expression, text_of(name, "name")));
  });
}

crosscast_status crosscast_reduce_with(crosscast_expression* values, crosscast_function* combine,
                                       const crosscast_reduce_options* options,
                                       crosscast_array** result, crosscast_error** error) {
  return produce(result, error, [&] {
    const Formula& source = value_of(values, "values");
    const Device& device = device_of(source);
    const Function& combiner = value_of(combine, "combine");
    if (crosscast_expression* initial = options_of(options).initial) {
      const Scalar start = literal_of(initial, "options.initial");
      return constant(device, {}, reduce(source.expression, combiner, start));
    }
    const Array lanes = reduce_vectors(source.expression, combiner);
    return lanes.rank() == 0 ? constant(device, {}, lanes.get({})) : lanes.as_vectors().to(device);
  });
}

crosscast_status crosscast_scan(crosscast_expression* values, const crosscast_scan_options* options,
                                crosscast_array** result, crosscast_error** error) {
  return produce(result, error, [&] {
    const Expression& source = value_of(values, "values").expression;
    const crosscast_scan_options given = options_of(options);
    const std::optional<Function> combine = optional_value_of(given.combine, "options.combine");
    if (given.initial == nullptr) return inclusive_scan(source, combine);
    return exclusive_scan(source, value_of(given.initial, "options.initial").expression, combine);
  });
}

crosscast_status crosscast_sort(crosscast_expression* keys, const crosscast_sort_options* options,
                                crosscast_array** result, crosscast_error** error) {
  return produce(result, error, [&] {
    const Expression& given = value_of(keys, "keys").expression;
    return is_descending(options) ? sort_descending(given) : sort(given, comparator_of(options));
  });
}

crosscast_status crosscast_sort_by_key(crosscast_expression* keys, crosscast_expression* values,
                                       const crosscast_sort_options* options,
                                       crosscast_array** sorted_keys,
                                       crosscast_array** sorted_values, crosscast_error** error) {
  clear(sorted_keys);
  clear(sorted_values);
  return guard(error, [&] {
    require_pointer(sorted_keys, "sorted_keys");
    require_pointer(sorted_values, "sorted_values");
    const Expression& given_keys = value_of(keys, "keys").expression;
    const Expression& given_values = value_of(values, "values").expression;
    const std::pair<Array, Array> sorted =
        is_descending(options) ? sort_by_key_descending(given_keys, given_values)
                               : sort_by_key(given_keys, given_values, comparator_of(options));
    auto first = make_handle<crosscast_array>([&] { return sorted.first; });
    *sorted_values = make_handle<crosscast_array>([&] { return sorted.second; }).release();
    *sorted_keys = first.release();
  });
}
