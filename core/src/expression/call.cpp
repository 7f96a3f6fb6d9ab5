// A user function's place in an expression.
#include <string>

#include "array/assignment.hpp"
#include "crosscast/detail/function_facts.hpp"
#include "crosscast/detail/wording.hpp"
#include "crosscast/error.hpp"
#include "expression/value.hpp"
#include "function/function_state.hpp"

namespace crosscast {
namespace {

using detail::make_node;
using detail::NodePointer;
using detail::Parameter;
using detail::Value;

NodePointer pointer_to(const Value& value, const Parameter& parameter,
                       const std::string& function) {
  const auto refuse = [&](const detail::Wording& reason) {
    return detail::Worded<>(ErrorCode::invalid_argument,
                            "the parameter " + parameter.name + " of " + function +
                                " is a pointer to " + std::string(parameter.dtype.name()) +
                                ", but " + reason);
  };
  if (!value.array) throw refuse("its argument is not an array");
  const detail::ArrayState& array = detail::state_of(*value.array);
  const bool writes = parameter.passing == XC_BY_POINTER;
  if (array.dtype != parameter.dtype)
    throw refuse("the array is " + std::string(array.dtype.name()));
  if (array.size == 0) throw refuse("the array is empty");
  if (!is_dense_and_aligned(array))
    throw refuse("the array is not contiguous and aligned; " + detail::clone_advice("it"));
  if (writes && !array.writable)
    throw refuse("the array is read-only, and the pointer is not const");
  return make_node(
      {.kind = XC_NODE_POINTER, .dtype = parameter.dtype, .array = value.array, .writes = writes});
}

Expression call_builtin(const detail::Definition& alias, DType result,
                        std::span<const Expression> arguments) {
  std::vector<Expression> converted;
  converted.reserve(arguments.size());
  for (const Parameter& parameter : alias.signature.parameters) {
    converted.push_back(cast(arguments[converted.size()], parameter.dtype));
  }
  return cast(apply_builtin(alias.builtin, converted), result, Mode::unchecked);
}

}  // namespace

std::vector<DType> detail::parameter_dtypes(const Function& function) {
  std::vector<DType> dtypes;
  for (const Parameter& parameter : function_of(function).signature().parameters) {
    dtypes.push_back(parameter.dtype);
  }
  return dtypes;
}

Expression Function::call(std::span<const Expression> arguments) const {
  const auto& [result, base_name, parameters] = state_->signature();
  if (arguments.size() != parameters.size()) {
    throw Error(ErrorCode::invalid_argument,
                "the function " + name() + " takes " + std::to_string(parameters.size()) +
                    " arguments, not " + std::to_string(arguments.size()));
  }
  if (result && !state_->definition().builtin.empty()) {
    return call_builtin(state_->definition(), *result, arguments);
  }

  detail::Domain domain;
  detail::Nodes nodes;
  for (const Parameter& parameter : parameters) {
    const Value& value = detail::value_of(arguments[nodes.size()]);
    if (parameter.passing == XC_BY_VALUE) {
      domain.join(value.domain);
      nodes.push_back(value.node_as(parameter.dtype, Mode::checked));
    } else {
      domain.join_device(value.domain);
      nodes.push_back(pointer_to(value, parameter, name()));
    }
  }
  const NodePointer call = make_node({.kind = XC_NODE_CALL,
                                      .dtype = result.value_or(DType(0)),
                                      .arguments = std::move(nodes),
                                      .function = state_.shared()});
  if (!result) return detail::make_expression({{call}, std::nullopt, domain});
  return detail::make_expression({unpack(call), result->lane_dtype(), domain});
}

}  // namespace crosscast
