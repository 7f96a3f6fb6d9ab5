// Indices, masks and joins.
#include "crosscast/indexing.hpp"

#include "crosscast/detail/c_api/errors.hpp"

using namespace crosscast;
using namespace crosscast::c_api;

crosscast_status crosscast_take(crosscast_expression* values, int32_t count,
                                crosscast_expression* const* indices, int32_t first_axis,
                                crosscast_array** result, crosscast_error** error) {
  return produce(result, error, [&] {
    return take_points(expression_of(values, "values"), expressions_of(count, indices, "indices"),
                       first_axis);
  });
}

crosscast_status crosscast_scatter(crosscast_array* destination, int32_t count,
                                   crosscast_expression* const* indices, int32_t first_axis,
                                   crosscast_expression* values,
                                   const crosscast_scatter_options* options,
                                   crosscast_error** error) {
  return guard(error, [&] {
    const crosscast_scatter_options given = options_of(options);
    scatter_points(value_of(destination, "destination"), expressions_of(count, indices, "indices"),
                   expression_of(values, "values"), first_axis,
                   combination_of(given.combine, given.fold));
  });
}

crosscast_status crosscast_take_where(crosscast_expression* values, crosscast_expression* mask,
                                      crosscast_array** result, crosscast_error** error) {
  return produce(result, error, [&] {
    return take_where(expression_of(values, "values"), expression_of(mask, "mask"));
  });
}

crosscast_status crosscast_scatter_where(crosscast_array* destination, crosscast_expression* mask,
                                         crosscast_expression* values, crosscast_error** error) {
  return guard(error, [&] {
    scatter_where(value_of(destination, "destination"), expression_of(mask, "mask"),
                  expression_of(values, "values"));
  });
}

crosscast_status crosscast_concatenate(int32_t count, crosscast_expression* const* parts,
                                       int32_t axis, crosscast_array** result,
                                       crosscast_error** error) {
  return produce(result, error,
                 [&] { return concatenate(expressions_of(count, parts, "parts"), axis); });
}

crosscast_status crosscast_stack(int32_t count, crosscast_expression* const* parts, int32_t axis,
                                 crosscast_array** result, crosscast_error** error) {
  return produce(result, error, [&] { return stack(expressions_of(count, parts, "parts"), axis); });
}
