// Running expressions element by element.
#include "crosscast/evaluate.hpp"

#include <vector>

#include "c_api/errors.hpp"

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
      outputs.push_back({destination, sources[outputs.size()], mode});
    }
    assign(outputs);
  });
}

crosscast_status crosscast_evaluate(crosscast_expression* value, xc_dtype dtype,
                                    const crosscast_cast_options* options, crosscast_array** result,
                                    crosscast_error** error) {
  return produce(result, error, [&] {
    return evaluate(expression_of(value, "value"), optional_dtype_numbered(dtype),
                    mode_numbered(options_of(options).mode));
  });
}

crosscast_status crosscast_for_each(crosscast_expression* call, crosscast_error** error) {
  return guard(error, [&] { for_each(expression_of(call, "call")); });
}
