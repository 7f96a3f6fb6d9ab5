// Running expressions element by element.
#include "crosscast/evaluate.hpp"

#include <vector>

#include "crosscast/detail/c_api/errors.hpp"
#include "crosscast/detail/expression_tools.hpp"

using namespace crosscast;
using namespace crosscast::c_api;

crosscast_status crosscast_assign(int32_t count, crosscast_expression* const* values,
                                  crosscast_array* const* destinations,
                                  const crosscast_cast_options* options, crosscast_error** error) {
  return guard(error, [&] {
    const Mode mode = mode_numbered(options_of(options).mode);
    const std::vector<Expression> sources = expressions_of(count, values, "values");
    std::vector<Output> outputs;
    for (const Array& destination : values_of(count, destinations, "destinations")) {
      const Expression value = detail::rounded_for(sources[outputs.size()], destination.shape(),
                                                   destination.dtype(), rounding_of(options), mode);
      outputs.push_back({destination, value, mode});
    }
    assign(outputs);
  });
}

crosscast_status crosscast_evaluate(crosscast_expression* value, xc_dtype dtype,
                                    const crosscast_cast_options* options, crosscast_array** result,
                                    crosscast_error** error) {
  return produce(result, error, [&] {
    const Expression& source = expression_of(value, "value");
    const std::optional<DType> target = optional_dtype_numbered(dtype);
    const Mode mode = mode_numbered(options_of(options).mode);
    return evaluate(detail::rounded_for(source, {}, target.value_or(source.dtype()),
                                        rounding_of(options), mode),
                    target, mode);
  });
}

crosscast_status crosscast_for_each(crosscast_expression* call, crosscast_error** error) {
  return guard(error, [&] { for_each(expression_of(call, "call")); });
}
