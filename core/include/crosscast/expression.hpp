/// @file
/// Formulas over arrays, which run in one pass when they are assigned. See docs/expressions.md.
#pragma once

#include <concepts>
#include <initializer_list>
#include <optional>
#include <span>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

#include "crosscast/array.hpp"
#include "crosscast/detail/export.hpp"
#include "crosscast/detail/handle.hpp"

namespace crosscast {

namespace detail {
struct Value;
}

/// A value for each element of a shape, not yet computed.
///
/// It is an immutable, shared handle that keeps its arrays alive, and it reads them each time it is
/// evaluated. Building one throws Error for dtypes, shapes or devices that do not go together.
///
/// The operators `+ - * / % & | ^ << >> == != < <= > >= && ||` take arrays, expressions and
/// numbers, and give one. An Array also has `+=` and its kin. The built-ins, such as `sin`, are
/// functions of this namespace, and docs/builtins.md lists them.
class CROSSCAST_API Expression {
 public:
  Expression(const Array& array);
  /// A scalar that keeps its dtype.
  Expression(Scalar value);
  /// A C++ integer, float or double is weak: it takes the dtype of what it meets.
  template <RealElement T>
  Expression(T value) : Expression(value, std::is_arithmetic_v<T>) {}

  /// Throws Error for the call of a function that has no result.
  DType dtype() const;
  /// That of its arrays, broadcast together.
  const Dims& shape() const;

  /// One lane of a short vector.
  Expression lane(int number) const;

 private:
  friend struct detail::Access;
  Expression(Scalar value, bool is_weak);
  explicit Expression(std::shared_ptr<const detail::Value> state) : state_(std::move(state)) {}

  detail::Handle<const detail::Value> state_;
};

/// Applies a built-in or an operator by its name in sdk/operation_table.hpp, for callers that know
/// it only at run time. `result` picks one of two.
CROSSCAST_API Expression apply_builtin(std::string_view name, std::span<const Expression> arguments,
                                       int result = 0);

/// Converts each value, or each lane. A value that the mode refuses throws ConversionError when the
/// expression is evaluated.
CROSSCAST_API Expression cast(const Expression& value, DType dtype, Mode mode = Mode::checked);
/// With a chosen rounding. A stochastic one goes by the index in the value's own shape.
CROSSCAST_API Expression cast(const Expression& value, DType dtype, const Rounding& rounding,
                              Mode mode = Mode::checked);

/// `condition ? a : b`. Both are computed.
CROSSCAST_API Expression where(const Expression& condition, const Expression& a,
                               const Expression& b);

/// As int64: each element's row-major position in the shape that is evaluated, or its index along
/// one axis of that shape.
CROSSCAST_API Expression element_index(std::optional<int> axis = std::nullopt);

/// A short vector of the lanes of all its parts.
CROSSCAST_API Expression make_vector(const std::vector<Expression>& parts);

namespace detail {

template <class T>
concept Lazy = std::same_as<T, Array> || std::same_as<T, Expression>;

/// What operators and functions take. At least one must be an array or an expression, so that they
/// never compete with those on plain numbers.
template <class... T>
concept Operands =
    (Lazy<T> || ...) && ((Lazy<T> || RealElement<T> || std::same_as<T, Scalar>) && ...);

inline Expression apply(std::string_view name, std::initializer_list<Expression> arguments,
                        int result = 0) {
  return apply_builtin(name, arguments, result);
}

CROSSCAST_API Expression truth_of(const Expression& value);

}  // namespace detail

#define CROSSCAST_OPERATOR(symbol, ...)                \
  template <class A, class B>                          \
    requires detail::Operands<A, B>                    \
  Expression operator symbol(const A& a, const B& b) { \
    return detail::apply(__VA_ARGS__);                 \
  }

// A compound assignment converts back to the array's dtype in the mode `checked`.
#define CROSSCAST_ASSIGNING_OPERATOR(symbol, name)      \
  CROSSCAST_OPERATOR(symbol, name, {a, b})              \
  template <class B>                                    \
    requires detail::Operands<Array, B>                 \
  void operator symbol##=(const Array& a, const B& b) { \
    a.assign(a symbol b);                               \
  }

CROSSCAST_ASSIGNING_OPERATOR(+, "add")
CROSSCAST_ASSIGNING_OPERATOR(-, "subtract")
CROSSCAST_ASSIGNING_OPERATOR(*, "multiply")
CROSSCAST_ASSIGNING_OPERATOR(/, "divide")
CROSSCAST_ASSIGNING_OPERATOR(%, "modulo")
CROSSCAST_ASSIGNING_OPERATOR(&, "bit_and")
CROSSCAST_ASSIGNING_OPERATOR(|, "bit_or")
CROSSCAST_ASSIGNING_OPERATOR(^, "bit_xor")
CROSSCAST_ASSIGNING_OPERATOR(<<, "shift_left")
CROSSCAST_ASSIGNING_OPERATOR(>>, "shift_right")
CROSSCAST_OPERATOR(==, "equal", {a, b})
CROSSCAST_OPERATOR(!=, "not_equal", {a, b})
CROSSCAST_OPERATOR(<, "less", {a, b})
CROSSCAST_OPERATOR(<=, "less_equal", {a, b})
CROSSCAST_OPERATOR(>, "less", {b, a})
CROSSCAST_OPERATOR(>=, "less_equal", {b, a})
CROSSCAST_OPERATOR(&&, "bit_and", {detail::truth_of(a), detail::truth_of(b)})
CROSSCAST_OPERATOR(||, "bit_or", {detail::truth_of(a), detail::truth_of(b)})
#undef CROSSCAST_ASSIGNING_OPERATOR
#undef CROSSCAST_OPERATOR

/// The same values, as an expression.
template <detail::Lazy A>
Expression operator+(const A& a) {
  return a;
}
/// Negates each value. Integers wrap.
template <detail::Lazy A>
Expression operator-(const A& a) {
  return detail::apply("negate", {a});
}
/// Inverts the bits of integers, and the truth of bools.
template <detail::Lazy A>
Expression operator~(const A& a) {
  return detail::apply("bit_not", {a});
}
/// True where a value is zero.
template <detail::Lazy A>
Expression operator!(const A& a) {
  return ~detail::truth_of(a);
}

template <Element To, detail::Lazy A>
Expression cast(const A& value, Mode mode = Mode::checked) {
  return cast(value, dtype_of<To>, mode);
}

}  // namespace crosscast
