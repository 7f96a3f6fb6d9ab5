// Sorts of whole arrays, by key and along an axis.
#include "crosscast/algorithms.hpp"
#include "crosscast/axes.hpp"
#include "crosscast/detail/c_api/errors.hpp"

using namespace crosscast;
using namespace crosscast::c_api;

namespace {

SortOrder order_of(const crosscast_sort_options* options) {
  const crosscast_sort_options given = options_of(options);
  require_flags(given.flags, CROSSCAST_SORT_DESCENDING);
  if (given.flags != 0 && given.less != nullptr) {
    throw BadArgument(
        "options.flags",
        "asks for a descending sort beside a comparator; swap the comparator's arguments instead");
  }
  return {.descending = given.flags != 0, .less = optional_value_of(given.less, "options.less")};
}

}  // namespace

crosscast_status crosscast_sort(crosscast_expression* keys, const crosscast_sort_options* options,
                                crosscast_array** result, crosscast_error** error) {
  return produce(result, error, [&] {
    const Expression& given = expression_of(keys, "keys");
    const SortOrder order = order_of(options);
    return order.descending ? sort_descending(given) : sort(given, order.less);
  });
}

crosscast_status crosscast_sort_by_key(crosscast_expression* keys, crosscast_expression* values,
                                       const crosscast_sort_options* options,
                                       crosscast_array** sorted_keys,
                                       crosscast_array** sorted_values, crosscast_error** error) {
  return produce_both({sorted_keys, "sorted_keys"}, {sorted_values, "sorted_values"}, error, [&] {
    const Expression& given_keys = expression_of(keys, "keys");
    const Expression& given_values = expression_of(values, "values");
    const SortOrder order = order_of(options);
    return order.descending ? sort_by_key_descending(given_keys, given_values)
                            : sort_by_key(given_keys, given_values, order.less);
  });
}

crosscast_status crosscast_sort_along(crosscast_expression* keys, int32_t axis,
                                      const crosscast_sort_options* options,
                                      crosscast_array** result, crosscast_error** error) {
  return produce(result, error,
                 [&] { return sort_along(expression_of(keys, "keys"), axis, order_of(options)); });
}

crosscast_status crosscast_argsort(crosscast_expression* keys, int32_t axis,
                                   const crosscast_sort_options* options, crosscast_array** result,
                                   crosscast_error** error) {
  return produce(result, error,
                 [&] { return argsort(expression_of(keys, "keys"), axis, order_of(options)); });
}
