// From a row of the operation table and its arguments to typed nodes.
#include <algorithm>
#include <cmath>
#include <initializer_list>
#include <limits>
#include <string>

#include "crosscast/detail/wording.hpp"
#include "crosscast/error.hpp"
#include "expression/promotion.hpp"
#include "expression/short_vectors.hpp"
#include "expression/value.hpp"
#include "values/names.hpp"

namespace crosscast {
namespace detail {
namespace {

/// No mode and no dtype of the result would help, though the usual message offers those.
[[noreturn]] void refuse_literal(const ConversionError& error) {
  const std::string usual = error.what();
  throw ConversionError(
      {{}, error.value(), error.source_dtype(), error.destination_dtype(), error.mode()},
      usual.substr(0, usual.rfind("; ")) +
          "; cast the other operand to a dtype that holds this literal");
}

using Arguments = std::span<const Expression>;
using sdk::Operation;
using FewExpressions = boost::container::small_vector<Expression, 3>;

[[noreturn]] void refuse(const Operation& operation, const Wording& reason) {
  throw Worded<>(ErrorCode::invalid_argument, std::string(operation.name) + " " + reason);
}

DType element_dtype(const Operation& operation, Arguments arguments) {
  FewExpressions deciding;
  for (std::size_t k = 0; k < arguments.size(); ++k) {
    const char letter = operation.parameters[k];
    const DType dtype = value_of(arguments[k]).lane_dtype();
    require_real(dtype);
    if (letter == 'T' || letter == 'V') {
      deciding.push_back(arguments[k]);
    } else if (letter != 'b' && is_float(dtype)) {
      refuse(operation, "takes an integer as argument " + std::to_string(k + 1) + ", not " +
                            std::string(dtype.name()));
    }
  }
  // Only `nan` has no parameter of its own type. It gives a float as wide as its integer.
  if (deciding.empty()) return arguments[0].dtype().lane_dtype().size() == 8 ? float64 : float32;
  return common_dtype({deciding.data(), deciding.size()});
}

/// What does an operation's job on a dtype that its own row lacks, if anything does.
std::optional<std::string_view> substitute_for(std::string_view name, DType dtype) {
  if (is_float(dtype)) {
    if (name == "abs") return "fabs";
    if (name == "modulo") return "fmod";
  } else if (dtype == bool_) {
    if (name == "add" || name == "max") return "bit_or";
    if (name == "multiply" || name == "min") return "bit_and";
  }
  return std::nullopt;
}

Expression apply_lanewise(const Operation& operation, DType dtype, Arguments arguments,
                          int result) {
  const xc_dtype element = computed_as(dtype).id();
  const char result_letter = operation.results[result];
  const DType result_dtype(sdk::dtype_of_letter(result_letter, element));
  Value applied{{}, result_letter == 'T' ? dtype : result_dtype};
  const bool wraps = result_letter == 'T' && is_narrow_integer(dtype);

  int lanes = 1;
  for (const Expression& argument : arguments) {
    applied.domain.join(value_of(argument).domain);
    lanes = std::max(lanes, value_of(argument).lane_count());
  }
  boost::container::small_vector<Nodes, 1> by_lane(lanes);
  for (std::size_t k = 0; k < arguments.size(); ++k) {
    const Value& value = value_of(arguments[k]);
    const char letter = operation.parameters[k];
    const DType target(sdk::dtype_of_letter(letter, element));
    const bool may_not_fit = value.is_weak || letter == 'i' ||
                             (letter == 'U' && value.lane_dtype().size() > target.size());
    try {
      if (wraps && value.is_weak && letter == 'T') value.literal().to(dtype);  // It must fit.
      const Nodes converted =
          value.lanes_as(target, lanes, may_not_fit ? Mode::checked : Mode::unchecked);
      for (int lane = 0; lane < lanes; ++lane) by_lane[lane].push_back(converted[lane]);
    } catch (const ConversionError& error) {
      if (!value.is_weak || letter != 'T') throw;
      refuse_literal(error);
    }
  }
  for (Nodes& lane : by_lane) {
    applied.lanes.push_back(make_node({.kind = XC_NODE_APPLY,
                                       .dtype = result_dtype,
                                       .arguments = std::move(lane),
                                       .number = result,
                                       .element = element,
                                       .operation = &operation}));
    if (wraps) applied.lanes.back() = cast_node(applied.lanes.back(), dtype, Mode::unchecked);
  }
  return make_expression(std::move(applied));
}

bool is_one_of(const Operation& operation, std::initializer_list<std::string_view> names) {
  return std::ranges::find(names, operation.name) != names.end();
}

/// Whether it says how its operands lie, to one another or among the values of their dtype.
bool is_comparison(const Operation& operation) {
  return operation.results == "b" && operation.is_lanewise();
}

/// Whether the number that it gives jumps where a comparison's result does.
bool hinges_on_comparison(const Operation& operation) {
  return is_one_of(operation, {"maxmag", "minmag", "sign", "step"});
}

/// Whether it gives one of its operands. These need not round, since rounding keeps the order.
bool chooses_operand(const Operation& operation) {
  return is_one_of(operation, {"clamp", "fmax", "fmin", "max", "min", "where"});
}

/// An operand as a comparison in `dtype` sees it. A literal that does not fit keeps its value.
Expression comparable(const Expression& operand, DType dtype) {
  const Value& value = value_of(operand);
  if (!value.is_weak) return as_stored(operand);
  const auto fits = [&value](DType target) {
    return value.cast_literal(target, XC_MODE_CHECKED).fits;
  };
  if (is_narrow_float(dtype) && fits(dtype)) return value.literal().to(dtype);
  return fits(computed_as(dtype)) ? operand : Expression(value.literal());
}

/// A narrow float's subnormals are normal in the float32 that it is computed as.
Expression is_normal_narrow_float(const Expression& stored, DType dtype) {
  const double smallest = std::ldexp(1.0, sdk::format_of(dtype.id()).min_exponent());
  const Expression magnitude = apply("fabs", {cast(stored, float32)});
  return apply("isfinite", {magnitude}) && magnitude >= smallest;
}

Expression compare(const Operation& operation, DType promoted, Arguments arguments) {
  const DType taken = dtype_for(operation, promoted);
  const std::array both{comparable(arguments.front(), taken), comparable(arguments.back(), taken)};
  const Arguments operands = std::span(both).first(arguments.size());
  if (operation.name == "isnormal" && is_narrow_float(taken)) {
    return is_normal_narrow_float(operands[0], taken);
  }
  const DType dtype = common_dtype(operands);
  if (operation.group != "operators") {
    return apply_lanewise(operation, dtype_for(operation, dtype), operands, 0);
  }
  const DType first = value_of(operands[0]).lane_dtype();
  if (dtype != float64 || !is_integer(first) || !is_integer(value_of(operands[1]).lane_dtype())) {
    return apply_lanewise(operation, dtype, operands, 0);
  }
  // A uint64 and a signed integer promote to float64, which would round them.
  const bool first_is_signed = first != uint64;
  const bool if_negative =
      operation.name == "not_equal" || (operation.name != "equal" && first_is_signed);
  return where(operands[first_is_signed ? 0 : 1] < 0, if_negative,
               apply_lanewise(operation, uint64, operands, 0));
}

/// Narrow floats are computed as float32, which must not show in what an operation decides.
Expression decide(const Operation& operation, DType dtype, Arguments arguments) {
  std::vector<Expression> operands;
  operands.reserve(arguments.size());
  for (const Expression& argument : arguments) {
    const Value& value = value_of(argument);
    if (operation.parameters[operands.size()] == 'b') {
      operands.push_back(as_stored(argument));
    } else if (chooses_operand(operation)) {
      operands.push_back(as_candidate(argument, dtype));
    } else {
      if (value.is_weak) value.literal().to(computed_as(dtype));  // It must fit, as in arithmetic.
      operands.push_back(comparable(argument, dtype));
    }
  }
  return apply_lanewise(operation, dtype, operands, 0);
}

/// The count is taken modulo the dtype's width, and not the byte's.
Expression shift_narrow_integer(const Operation& operation, DType dtype, Arguments arguments) {
  const Expression count =
      cast(arguments[1], computed_as(dtype), Mode::unchecked) & (dtype.bits() - 1);
  return apply_lanewise(operation, dtype, std::array{arguments[0], count}, 0);
}

/// A power whose exponent is a small literal, by multiplying, dividing or a root. Each is within
/// the bound of `pow`, and has its special values.
std::optional<Expression> simple_power(DType dtype, const Expression& base,
                                       const Expression& exponent) {
  if (!value_of(exponent).is_weak || value_of(base).is_weak) return std::nullopt;
  const auto power = value_of(exponent).literal().as<double>();
  const double size = std::abs(power);
  const bool is_simple = size == 0.5 || size == 1 || size == 2 || power == 3 || power == 4;
  if (!is_simple) return std::nullopt;

  Expression x = cast(base, computed_as(dtype), Mode::unchecked);
  if (size == 0.5) {
    constexpr double infinity = std::numeric_limits<double>::infinity();
    x = where(x == -infinity, infinity, apply("sqrt", {x + 0.0}));  // The sum has no negative zero.
  }
  if (power < 0) x = 1.0 / x;
  const Expression square = x * x;
  Value result = value_of(size <= 1 ? x : size == 2 ? square : square * (size == 3 ? x : square));
  result.dtype = dtype;
  return make_expression(std::move(result));
}

const Operation& operation_named(std::string_view name) {
  if (const Operation* operation = sdk::find_operation(name)) return *operation;
  std::vector<std::string> known;
  known.reserve(sdk::operators.size() + sdk::builtins.size());
  for (const Operation& operation : sdk::operators) known.emplace_back(operation.name);
  for (const Operation& operation : sdk::builtins) known.emplace_back(operation.name);
  throw Error(ErrorCode::invalid_argument, unknown_name("built-in", name, known));
}

}  // namespace
}  // namespace detail

Expression apply_builtin(std::string_view name, std::span<const Expression> arguments, int result) {
  const sdk::Operation& operation = detail::operation_named(name);
  if (operation.is_atomic()) {
    detail::refuse(operation, "takes a pointer, so only a user function's body can call it");
  }
  if (arguments.size() != operation.parameters.size()) {
    detail::refuse(operation, "takes " + std::to_string(operation.parameters.size()) +
                                  " arguments, not " + std::to_string(arguments.size()));
  }
  if (result < 0 || result >= std::ssize(operation.results)) {
    detail::refuse(operation, "has no result " + std::to_string(result));
  }

  const DType dtype = detail::element_dtype(operation, arguments);
  if (const auto substitute = detail::substitute_for(name, dtype)) {
    return apply_builtin(*substitute, arguments);
  }
  if (dtype == bool_) {
    if (name == "bit_not") return arguments[0] ^ true;
    if (name == "subtract" || name == "negate") {
      detail::refuse(operation, "does not take bool; use ^ or " + detail::Wording("!", "~") +
                                    ", or cast to an integer");
    }
    if (name == "any" || name == "all") return detail::apply_whole(operation, dtype, arguments);
  }
  if (name == "select") return detail::select_lanes(arguments);
  if (detail::is_comparison(operation)) return detail::compare(operation, dtype, arguments);
  const DType taken = detail::dtype_for(operation, dtype);
  if (detail::is_narrow_integer(taken) && name.starts_with("shift_")) {
    return detail::shift_narrow_integer(operation, taken, arguments);
  }
  if (name == "pow") {
    if (auto simple = detail::simple_power(taken, arguments[0], arguments[1])) return *simple;
  }
  if (detail::chooses_operand(operation) || detail::hinges_on_comparison(operation)) {
    return detail::decide(operation, taken, arguments);
  }
  return operation.is_lanewise() ? detail::apply_lanewise(operation, taken, arguments, result)
                                 : detail::apply_whole(operation, taken, arguments);
}

}  // namespace crosscast
