// Derives all of OpenCL's overloads of a function from its row of the table and its one definition.
//
// A call that OpenCL resolves means the same here. Some that it finds ambiguous, such as
// max(1U, 0), are taken too, with C's usual conversions.
#pragma once

#include "crosscast/sdk/dialect/atomics.hpp"
#include "crosscast/sdk/dialect/float_math.hpp"
#include "crosscast/sdk/dialect/integer.hpp"
#include "crosscast/sdk/dialect/operators.hpp"
#include "crosscast/sdk/dialect/relational.hpp"
#include "crosscast/sdk/dialect/short_vectors.hpp"
#include "crosscast/sdk/operation_rows.hpp"

/// A type for each row. `define` is its definition, which is in the namespace of its group, and
/// takes exactly the types of the row's letters.
namespace crosscast::dialect::rows {

// NOLINTBEGIN(bugprone-reserved-identifier, readability-identifier-naming)
#define CROSSCAST_ROW(name, group, set, results, parameters, ulps)             \
  struct name {                                                                \
    static constexpr auto types = detail::type_sets::set;                      \
    static constexpr int arity = sizeof(parameters) - 1;                       \
    static constexpr int result_count = sizeof(results) - 1;                   \
    static constexpr char parameter(int number) { return parameters[number]; } \
    template <class... Arguments>                                              \
    static auto define(Arguments... arguments) {                               \
      return group::name(arguments...);                                        \
    }                                                                          \
  };
CROSSCAST_OPERATORS(CROSSCAST_ROW)
CROSSCAST_BUILTINS(CROSSCAST_ROW)
#undef CROSSCAST_ROW
// NOLINTEND(bugprone-reserved-identifier, readability-identifier-naming)

}  // namespace crosscast::dialect::rows

namespace crosscast::dialect::detail {

/// The type of a letter's lanes, when T is the element type.
template <char Letter, class T>
using TypeOfLetter =
    Choose<Letter == 'b', bool,
           Choose<Letter == 'i', int,
                  Choose<Letter == 'U', Unsigned<T>, Choose<Letter == 'I', Signed<T>, T>>>>;

/// Gives a value of the type that the leading T or V arguments agree on: a vector if there is one.
template <class Row, int Number = 1, class A>
constexpr auto agree(A a) {
  return a;
}

template <class Row, int Number = 1, class A, class B, class... Rest>
constexpr auto agree(A a, [[maybe_unused]] B b, [[maybe_unused]] Rest... rest) {
  if constexpr (Row::parameter(Number) != Row::parameter(0)) {
    return a;
  } else if constexpr (is_vector<A> || is_vector<B> || is_same<Lane<A>, Lane<B>>) {
    static_assert(!is_vector<A> || !is_vector<B> || is_same<A, B>,
                  "these vectors must have the same type");
    return agree<Row, Number + 1>(Choose<is_vector<B>, B, A>{}, rest...);
  } else {
    return agree<Row, Number + 1>(decltype(a + b){}, rest...);
  }
}

/// Gives a value of the element type that a call means, when its arguments agree on V.
template <class Row, class V>
constexpr auto element_for() {
  if constexpr (Row::parameter(0) == 'U') {
    return Choose<width<Lane<V>> == 64, double, float>{};
  } else if constexpr (Row::types == type_sets::only_uint32) {
    return uint{};
  } else if constexpr (Row::types == type_sets::only_uint64) {
    return ulong{};
  } else if constexpr (is_vector<V> || type_sets::contains<Lane<V>>(Row::types)) {
    return Lane<V>{};
  } else {
    return +Lane<V>{};
  }
}

template <class Row, class... Arguments>
struct Overload {
  static_assert(sizeof...(Arguments) == Row::arity, "wrong number of arguments for this built-in");
  using Agreed = decltype(agree<Row>(Arguments{}...));
  using T = decltype(element_for<Row, Agreed>());
  static_assert(type_sets::contains<T>(Row::types), "this built-in is not defined for this type");
  static constexpr int lanes = lane_count<Agreed>;

  template <char Letter, class Argument>
  static auto argument(const Argument& value, int lane) {
    static_assert(!is_vector<Argument> || lane_count<Argument> == lanes,
                  "these arguments must have the same number of lanes");
    if constexpr (Letter != 'I') {
      return static_cast<TypeOfLetter<Letter, T>>(lane_of(value, lane));
    } else if constexpr (is_vector<Argument>) {
      return integer::top_bit(value[lane]);
    } else {
      return value != 0;
    }
  }

  template <class A>
  static auto at(int lane, const A& a) {
    return Row::define(argument<Row::parameter(0)>(a, lane));
  }
  template <class A, class B>
  static auto at(int lane, const A& a, const B& b) {
    return Row::define(argument<Row::parameter(0)>(a, lane), argument<Row::parameter(1)>(b, lane));
  }
  template <class A, class B, class C>
  static auto at(int lane, const A& a, const B& b, const C& c) {
    return Row::define(argument<Row::parameter(0)>(a, lane), argument<Row::parameter(1)>(b, lane),
                       argument<Row::parameter(2)>(c, lane));
  }

  static auto one_result(const Arguments&... arguments) {
    using Result = decltype(at(0, arguments...));
    if constexpr (!is_same<Result, bool>) {
      return from_lanes<WithLanes<Result, lanes>>([&](int lane) { return at(lane, arguments...); });
    } else if constexpr (lanes == 1) {
      return int{at(0, arguments...)};
    } else {
      return from_lanes<Vector<Signed<T>, lanes>>(
          [&](int lane) { return at(lane, arguments...) ? -1 : 0; });
    }
  }

  template <class Second>
  static auto two_results(Second* second, const Arguments&... arguments) {
    static_assert(is_same<Second, WithLanes<decltype(at(0, arguments...).second), lanes>>,
                  "the pointer for the second result has the wrong type");
    return from_lanes<WithLanes<T, lanes>>([&](int lane) {
      const auto results = at(lane, arguments...);
      if constexpr (lanes == 1) {
        *second = results.second;
      } else {
        (*second)[lane] = results.second;
      }
      return results.first;
    });
  }
};

template <class Row, class A, class Second>
inline auto call_for_two(A a, Second* second) {
  return Overload<Row, A>::two_results(second, a);
}

template <class Row, class A, class B, class Second>
inline auto call_for_two(A a, B b, Second* second) {
  return Overload<Row, A, B>::two_results(second, a, b);
}

template <class Row, class T, class... Values>
inline T call_atomic(volatile T* place, Values... values) {
  static_assert(type_sets::contains<T>(Row::types), "this atomic is not defined for this type");
  return Row::define(const_cast<T*>(place), static_cast<T>(values)...);
}

template <class Row, class... Arguments>
inline auto call(Arguments... arguments) {
  if constexpr (Row::parameter(0) == 'P') {
    return call_atomic<Row>(arguments...);
  } else if constexpr (Row::result_count == 2) {
    return call_for_two<Row>(arguments...);
  } else if constexpr (Row::parameter(0) != 'V') {
    return Overload<Row, Arguments...>::one_result(arguments...);
  } else if constexpr (Overload<Row, Arguments...>::lanes == 1) {
    return Row::define(static_cast<typename Overload<Row, Arguments...>::T>(arguments)...);
  } else {
    return Row::define(arguments...);
  }
}

}  // namespace crosscast::dialect::detail
