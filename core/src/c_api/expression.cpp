// Building expressions and user functions.
#include "crosscast/expression.hpp"

#include <array>
#include <cstring>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "crosscast/detail/c_api/errors.hpp"
#include "crosscast/sequences.hpp"

using namespace crosscast;
using namespace crosscast::c_api;

namespace {

using Arguments = std::span<const Expression>;

/// An operator that C++ composes from others, so that apply_builtin has no name for it.
struct ComposedOperator {
  std::string_view name;
  std::size_t arity;
  Expression (*apply)(Arguments x);
};

constexpr std::array<ComposedOperator, 5> composed_operators{{
    {"greater", 2, [](Arguments x) { return x[0] > x[1]; }},
    {"greater_equal", 2, [](Arguments x) { return x[0] >= x[1]; }},
    {"logical_and", 2, [](Arguments x) { return x[0] && x[1]; }},
    {"logical_or", 2, [](Arguments x) { return x[0] || x[1]; }},
    {"logical_not", 1, [](Arguments x) { return !x[0]; }},
}};

Expression apply_named(std::string_view name, Arguments arguments, int which) {
  for (const ComposedOperator& composed : composed_operators) {
    if (composed.name != name) continue;
    if (arguments.size() != composed.arity) {
      throw BadArgument(name, "takes " + std::to_string(composed.arity) + " arguments, not " +
                                  std::to_string(arguments.size()));
    }
    if (which != 0) throw BadArgument(name, "has no result " + std::to_string(which));
    return composed.apply(arguments);
  }
  return apply_builtin(name, arguments, which);
}

/// As for an Expression, a C++ number is weak and a Scalar is not.
template <class Number>
Formula make_literal(Number value) {
  return {.expression = value, .literal = value};
}

}  // namespace

crosscast_status crosscast_expression_array(crosscast_array* array, crosscast_expression** result,
                                            crosscast_error** error) {
  return produce(result, error, [&] { return Formula{value_of(array, "array")}; });
}

crosscast_status crosscast_expression_int(int64_t value, crosscast_expression** result,
                                          crosscast_error** error) {
  return produce(result, error, [&] { return make_literal(value); });
}

crosscast_status crosscast_expression_float(double value, crosscast_expression** result,
                                            crosscast_error** error) {
  return produce(result, error, [&] { return make_literal(value); });
}

crosscast_status crosscast_expression_scalar(xc_dtype dtype, const void* value,
                                             crosscast_expression** result,
                                             crosscast_error** error) {
  return produce(result, error, [&] {
    const DType element = dtype_numbered(dtype);
    if (!element.is_builtin() || element.kind() == DTypeKind::complex) {
      throw BadArgument("dtype", "is " + std::string(element.name()) +
                                     ", but a scalar has a real built-in dtype; use an array");
    }
    require_pointer(value, "value");
    std::uint64_t bits = 0;
    std::memcpy(&bits, value, element.size());
    if (element == bool_) bits = bits != 0 ? 1 : 0;  // As in an array, any other byte is true.
    return make_literal(Scalar::from_bits(element, bits));
  });
}

crosscast_status crosscast_expression_element_index(crosscast_expression** result,
                                                    crosscast_error** error) {
  return produce(result, error, [] { return Formula{element_index()}; });
}

crosscast_status crosscast_expression_element_index_along(int32_t axis,
                                                          crosscast_expression** result,
                                                          crosscast_error** error) {
  return produce(result, error, [&] { return Formula{element_index(axis)}; });
}

crosscast_status crosscast_expression_arange(crosscast_device* device, xc_dtype dtype,
                                             crosscast_expression* start,
                                             crosscast_expression* stop, crosscast_expression* step,
                                             crosscast_expression** result,
                                             crosscast_error** error) {
  return produce(result, error, [&] {
    return Formula{arange(value_of(device, "device").device, literal_of(start, "start"),
                          literal_of(stop, "stop"), step != nullptr ? literal_of(step, "step") : 1,
                          optional_dtype_numbered(dtype))};
  });
}

crosscast_status crosscast_expression_linspace(crosscast_device* device, xc_dtype dtype,
                                               double start, double stop, int64_t count,
                                               const crosscast_linspace_options* options,
                                               crosscast_expression** result,
                                               crosscast_error** error) {
  return produce(result, error, [&] {
    const std::uint64_t flags = options_of(options).flags;
    require_flags(flags, CROSSCAST_LINSPACE_NO_ENDPOINT);
    return Formula{linspace(value_of(device, "device").device, start, stop, count,
                            /*endpoint=*/flags == 0, dtype_numbered(dtype))};
  });
}

crosscast_status crosscast_expression_random(crosscast_device* device, xc_dtype dtype, int32_t rank,
                                             const int64_t* shape, const char* name, uint64_t seed,
                                             crosscast_expression** result,
                                             crosscast_error** error) {
  return produce(result, error, [&] {
    const std::string distribution(text_of(name, "name"));
    if (distribution != "uniform" && distribution != "normal") {
      throw BadArgument("name",
                        '"' + distribution + "\" is no distribution; pass uniform or normal");
    }
    const auto draw = distribution == "uniform" ? random_uniform : random_normal;
    return Formula{draw(value_of(device, "device").device, dims_of(rank, shape, "shape"), seed,
                        dtype == 0 ? float32 : dtype_numbered(dtype))};
  });
}

crosscast_status crosscast_expression_apply(const char* name, int32_t count,
                                            crosscast_expression* const* arguments, int32_t which,
                                            crosscast_expression** result,
                                            crosscast_error** error) {
  return produce(result, error, [&] {
    const std::vector<Expression> operands = expressions_of(count, arguments, "arguments");
    return Formula{apply_named(text_of(name, "name"), operands, which)};
  });
}

crosscast_status crosscast_expression_cast(crosscast_expression* value, xc_dtype dtype,
                                           const crosscast_cast_options* options,
                                           crosscast_expression** result, crosscast_error** error) {
  return produce(result, error, [&] {
    const Expression& source = expression_of(value, "value");
    const Mode mode = mode_numbered(options_of(options).mode);
    return Formula{cast(source, dtype_numbered(dtype), rounding_of(options), mode)};
  });
}

crosscast_status crosscast_function_create(const char* text, int32_t count,
                                           crosscast_function* const* dependencies,
                                           const crosscast_function_options* options,
                                           crosscast_function** result, crosscast_error** error) {
  return produce(result, error, [&] {
    const FunctionOptions settings{
        .depends = values_of(count, dependencies, "dependencies"),
        .preamble = std::string(text_or_empty(options_of(options).preamble))};
    return function(text_of(text, "text"), settings);
  });
}

crosscast_status crosscast_expression_call(crosscast_function* function, int32_t count,
                                           crosscast_expression* const* arguments,
                                           crosscast_expression** result, crosscast_error** error) {
  return produce(result, error, [&] {
    const Function& callee = value_of(function, "function");
    const std::vector<Expression> operands = expressions_of(count, arguments, "arguments");
    return Formula{callee.call(Arguments(operands))};
  });
}

crosscast_status crosscast_expression_get_info(crosscast_expression* expression,
                                               crosscast_expression_info* info,
                                               crosscast_error** error) {
  return guard(error, [&] {
    const Expression& described = expression_of(expression, "expression");
    write_info(info, {.dtype = described.dtype().id(),
                      .rank = static_cast<std::int32_t>(described.shape().size()),
                      .shape = described.shape().data()});
  });
}
