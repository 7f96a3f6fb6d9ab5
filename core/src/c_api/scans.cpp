// Scans, and the reduction by key.
#include <optional>

#include "algorithms/operands.hpp"
#include "crosscast/axes.hpp"
#include "crosscast/by_key.hpp"
#include "crosscast/detail/c_api/errors.hpp"

using namespace crosscast;
using namespace crosscast::c_api;

namespace {

Array scan(const Expression& values, int axis, const crosscast_scan_options* options) {
  const crosscast_scan_options given = options_of(options);
  const Combination combine = combination_of(given.combine, given.fold).value_or(Fold::sum);
  if (given.initial == nullptr) return inclusive_scan_along(values, axis, combine);
  return exclusive_scan_along(values, axis, expression_of(given.initial, "options.initial"),
                              combine);
}

ByKeyOptions by_key_options_of(const crosscast_by_key_options& given) {
  return {combination_of(given.combine, given.fold).value_or(Fold::sum),
          optional_value_of(given.equal, "options.equal")};
}

}  // namespace

crosscast_status crosscast_scan(crosscast_expression* values, const crosscast_scan_options* options,
                                crosscast_array** result, crosscast_error** error) {
  return produce(result, error, [&] {
    const Expression& source = expression_of(values, "values");
    detail::require_one_axis(source, "scan");
    return scan(source, 0, options);
  });
}

crosscast_status crosscast_scan_along(crosscast_expression* values, int32_t axis,
                                      const crosscast_scan_options* options,
                                      crosscast_array** result, crosscast_error** error) {
  return produce(result, error,
                 [&] { return scan(expression_of(values, "values"), axis, options); });
}

crosscast_status crosscast_reduce_by_key(crosscast_expression* keys, crosscast_expression* values,
                                         const crosscast_by_key_options* options,
                                         crosscast_array** run_keys, crosscast_array** run_values,
                                         crosscast_error** error) {
  return produce_both({run_keys, "run_keys"}, {run_values, "run_values"}, error, [&] {
    const crosscast_by_key_options given = options_of(options);
    if (given.initial != nullptr) {
      throw BadArgument("options.initial", "is only for crosscast_scan_by_key; leave it null");
    }
    return reduce_by_key(expression_of(keys, "keys"), expression_of(values, "values"),
                         by_key_options_of(given));
  });
}

crosscast_status crosscast_scan_by_key(crosscast_expression* keys, crosscast_expression* values,
                                       const crosscast_by_key_options* options,
                                       crosscast_array** result, crosscast_error** error) {
  return produce(result, error, [&] {
    const Expression& given_keys = expression_of(keys, "keys");
    const Expression& source = expression_of(values, "values");
    const crosscast_by_key_options given = options_of(options);
    if (given.initial == nullptr)
      return inclusive_scan_by_key(given_keys, source, by_key_options_of(given));
    return exclusive_scan_by_key(given_keys, source,
                                 expression_of(given.initial, "options.initial"),
                                 by_key_options_of(given));
  });
}
