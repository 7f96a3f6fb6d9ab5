/// @file
/// User functions whose body is unquoted code. The program's own compiler builds it, so one is also
/// an ordinary host functor, and the CPU plugin runs it without compiling anything.
#pragma once

#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <optional>
#include <string_view>
#include <type_traits>
#include <utility>

#include "crosscast/abi_expressions.h"
#include "crosscast/detail/quoted_function.hpp"
#include "crosscast/function.hpp"
#include "crosscast/sdk/dialect.hpp"

/// Defines the constant `name`, in a namespace or in a block:
///
///     CROSSCAST_FUNCTION(float, squared_radius, (float x, float y), { return x * x + y * y; });
///
/// After `inline`, it defines a static member of a class or of a class template:
///
///     inline CROSSCAST_FUNCTION(bool, compare, (T a, T b), { return a < b; });
///
/// Of the program's own types, the body may name those that the result and the parameters name.
#define CROSSCAST_FUNCTION(result, name, parameters, ...)                                          \
  static const auto name =                                                                         \
      CROSSCAST_DETAIL_DEFINE((), "()", "", void, #name, result, #result, parameters, #parameters, \
                              #__VA_ARGS__, __VA_ARGS__)

/// The same, after a list in parentheses of the functions and preambles that the body uses.
#define CROSSCAST_FUNCTION_USING(uses, result, name, parameters, ...)                    \
  static const auto name =                                                               \
      CROSSCAST_DETAIL_DEFINE(uses, #uses, "", void, #name, result, #result, parameters, \
                              #parameters, #__VA_ARGS__, __VA_ARGS__)

/// Defines the variable template `name`, in a namespace. This one is used as `less<float>`:
///
///     CROSSCAST_GENERIC_FUNCTION(T, bool, less, (T a, T b), { return a < b; });
#define CROSSCAST_GENERIC_FUNCTION(T, result, name, parameters, ...) \
  template <class T>                                                 \
  static const auto name = CROSSCAST_DETAIL_DEFINE(                  \
      (), "()", #T, T, #name, result, #result, parameters, #parameters, #__VA_ARGS__, __VA_ARGS__)

/// The same, after a list in parentheses of the functions and preambles that the body uses.
#define CROSSCAST_GENERIC_FUNCTION_USING(uses, T, result, name, parameters, ...)                   \
  template <class T>                                                                               \
  static const auto name =                                                                         \
      CROSSCAST_DETAIL_DEFINE(uses, #uses, #T, T, #name, result, #result, parameters, #parameters, \
                              #__VA_ARGS__, __VA_ARGS__)

/// Defines the constant `name`: types and helper functions, for the bodies that list it.
#define CROSSCAST_PREAMBLE(name, ...)                                      \
  static const auto name = [] {                                            \
    struct CrosscastPreamble : ::crosscast::dialect::Scope {               \
      __VA_ARGS__                                                          \
    };                                                                     \
    return ::crosscast::detail::Preamble<CrosscastPreamble>{#__VA_ARGS__}; \
  }()

// The public macros quote their own arguments, since passing them on would expand NAN and its like.
// C++ looks up no name in a base that depends on a template parameter, as that of CrosscastBody
// may. The class around it keeps the built-ins in sight even then.
#define CROSSCAST_DETAIL_DEFINE(uses, uses_text, type_name, Type, name, result, result_text,       \
                                parameters, parameter_text, body_text, ...)                        \
  [] {                                                                                             \
    struct CrosscastDialect : ::crosscast::dialect::Scope {                                        \
      struct CrosscastBody : decltype(::crosscast::detail::scope_for uses) {                       \
        result crosscast_call parameters __VA_ARGS__                                               \
      };                                                                                           \
    };                                                                                             \
    return ::crosscast::detail::make_dual<Type>(                                                   \
        &CrosscastDialect::CrosscastBody::crosscast_call, ::crosscast::detail::uses_of uses,       \
        {name, uses_text, type_name, result_text, parameter_text, body_text, __FILE__, __LINE__}); \
  }()

namespace crosscast {
namespace detail {

template <class T>
inline constexpr xc_dtype dialect_dtype = std::is_arithmetic_v<T> ? dtype_id<T> : 0;
template <>
inline constexpr xc_dtype dialect_dtype<char> = XC_INT8;
template <class T, int Lanes>
inline constexpr xc_dtype dialect_dtype<dialect::Vector<T, Lanes>> =
    XC_VECTOR_DTYPE(dialect_dtype<T>, Lanes);

template <class T>
constexpr ParameterType parameter_type() {
  using Target = std::remove_pointer_t<T>;
  constexpr xc_dtype id = dialect_dtype<std::remove_const_t<Target>>;
  static_assert(id != 0, "a parameter must be a number, a short vector, or a pointer to one");
  if (!std::is_pointer_v<T>) return {id, XC_BY_VALUE};
  return {id, std::is_const_v<Target> ? XC_BY_CONST_POINTER : XC_BY_POINTER};
}

template <class Code>
struct Preamble {
  const char* text;
};

/// A base whose names hide the program's own from a body: the built-ins, and the preambles' names.
template <class... Preambles>
struct Scope : Preambles... {
  template <class Code>
  Scope<Preambles..., Code> operator+(const Preamble<Code>&) const;
  Scope operator+(const Function&) const;
  using Base = std::conditional_t<sizeof...(Preambles) == 0, dialect::Scope, Scope>;
};

template <class... Used>
typename decltype((Scope<>() + ... + std::declval<Used>()))::Base scope_for(const Used&...);

inline Use use_of(const Function& function) { return {function, {}}; }
template <class Code>
Use use_of(const Preamble<Code>& preamble) {
  return {std::nullopt, preamble.text};
}

template <class... Used>
Uses uses_of(const Used&... used) {
  return {use_of(used)...};
}

template <class T>
T argument_at(void* values, std::int64_t position) {
  if constexpr (std::is_pointer_v<T>) {
    return static_cast<T>(values);
  } else {
    return static_cast<const T*>(values)[position];
  }
}

template <class Body, class Result, class... Parameters, std::size_t... K>
void run_loop(std::int64_t count, void* const* arguments, Result* __restrict results,
              std::index_sequence<K...> /*numbers*/) {
  // A copy that no store can change, so that the loop can be vectorised.
  [[maybe_unused]] void* const values[] = {arguments[K]..., nullptr};
  for (std::int64_t i = 0; i < count; ++i) {
    if constexpr (std::is_void_v<Result>) {
      Body().crosscast_call(argument_at<Parameters>(values[K], i)...);
    } else {
      results[i] = Body().crosscast_call(argument_at<Parameters>(values[K], i)...);
    }
  }
}

}  // namespace detail

/// What the macros define: a Function that can also be called on plain values.
template <class Body, class Result, class... Parameters>
class DualFunction : public Function {
 public:
  /// Only the macros need it.
  explicit DualFunction(const Function& function) : Function(function) {}

  using Function::operator();
  /// Runs the body here, on plain values.
  Result operator()(Parameters... arguments) const { return Body().crosscast_call(arguments...); }

  /// A call on plain values still runs the body.
  DualFunction with_native(std::string_view backend, std::string_view name) const {
    return DualFunction(Function::with_native(backend, name));
  }
};

namespace detail {

template <class TypeArgument, class Body, class Result, class... Parameters>
auto make_dual(Result (Body::* /*call*/)(Parameters...), const Uses& uses,
               const QuotedFunction& quoted) {
  static_assert(std::is_void_v<Result> || dialect_dtype<Result> != 0,
                "a function must return a number, a short vector, or nothing");
  const xc_host_loop loop = [](std::int64_t count, void* const* arguments, void* results) {
    run_loop<Body, Result, Parameters...>(count, arguments, static_cast<Result*>(results),
                                          std::index_sequence_for<Parameters...>());
  };
  const std::initializer_list<ParameterType> parameters{parameter_type<Parameters>()...};
  return DualFunction<Body, Result, Parameters...>(define_function(
      quoted, {dialect_dtype<TypeArgument>, dialect_dtype<Result>, parameters, loop}, uses));
}

}  // namespace detail
}  // namespace crosscast
