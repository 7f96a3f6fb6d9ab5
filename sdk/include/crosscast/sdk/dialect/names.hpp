// The names that a function body sees, both in the namespace and as members of Scope.
#pragma once

#include "crosscast/sdk/dialect/overloads.hpp"

namespace crosscast::dialect {
namespace detail {

/// OpenCL pads a vector of 3 lanes to 4.
template <class V>
inline constexpr int padded_width = width<Lane<V>> * (lane_count<V> == 3 ? 4 : lane_count<V>);

template <class To, class From>
inline To reinterpret(From value) {
  static_assert(padded_width<To> == padded_width<From>, "as_T takes a value of T's size");
  return primitives::bit_cast<To>(value);
}

template <class To, class From>
inline To convert_lanes(From value) {
  static_assert(lane_count<To> == lane_count<From>, "convert_T takes a value with T's lanes");
  return convert<To>(value);
}

template <class V, class... Values>
inline V make(Values... values) {
  if constexpr (sizeof...(Values) == 1) {
    return convert<V>(static_cast<Lane<V>>(values)...);
  } else {
    return V(values...);
  }
}

}  // namespace detail

// CROSSCAST_LINKAGE is `inline` in the namespace, and `static` in the class.
#define CROSSCAST_FORWARD(name, ...)                    \
  template <class... Arguments>                         \
  CROSSCAST_LINKAGE auto name(Arguments... arguments) { \
    return __VA_ARGS__(arguments...);                   \
  }
#define CROSSCAST_BUILTIN(name, ...) CROSSCAST_FORWARD(name, detail::call<rows::name>)
#define CROSSCAST_CASTS(name, Type)                       \
  CROSSCAST_FORWARD(as_##name, detail::reinterpret<Type>) \
  CROSSCAST_FORWARD(convert_##name, detail::convert_lanes<Type>)
#define CROSSCAST_VECTOR(name, T, lanes) \
  using name = Vector<T, lanes>;         \
  CROSSCAST_CASTS(name, name)            \
  CROSSCAST_FORWARD(make_##name, detail::make<name>)
#define CROSSCAST_TYPE(name, T)   \
  CROSSCAST_CASTS(name, T)        \
  CROSSCAST_VECTOR(name##2, T, 2) \
  CROSSCAST_VECTOR(name##3, T, 3) \
  CROSSCAST_VECTOR(name##4, T, 4) \
  CROSSCAST_VECTOR(name##8, T, 8) \
  CROSSCAST_VECTOR(name##16, T, 16)
#define CROSSCAST_SINGLE(name) \
  CROSSCAST_LINKAGE constexpr float name##_F = static_cast<float>(name);

#define CROSSCAST_NAMES             \
  CROSSCAST_TYPE(char, signed char) \
  CROSSCAST_TYPE(uchar, uchar)      \
  CROSSCAST_TYPE(short, short)      \
  CROSSCAST_TYPE(ushort, ushort)    \
  CROSSCAST_TYPE(int, int)          \
  CROSSCAST_TYPE(uint, uint)        \
  CROSSCAST_TYPE(long, long)        \
  CROSSCAST_TYPE(ulong, ulong)      \
  CROSSCAST_TYPE(float, float)      \
  CROSSCAST_TYPE(double, double)    \
  CROSSCAST_SINGLE(M_E)             \
  CROSSCAST_SINGLE(M_LOG2E)         \
  CROSSCAST_SINGLE(M_LOG10E)        \
  CROSSCAST_SINGLE(M_LN2)           \
  CROSSCAST_SINGLE(M_LN10)          \
  CROSSCAST_SINGLE(M_PI)            \
  CROSSCAST_SINGLE(M_PI_2)          \
  CROSSCAST_SINGLE(M_PI_4)          \
  CROSSCAST_SINGLE(M_1_PI)          \
  CROSSCAST_SINGLE(M_2_PI)          \
  CROSSCAST_SINGLE(M_2_SQRTPI)      \
  CROSSCAST_SINGLE(M_SQRT2)         \
  CROSSCAST_SINGLE(M_SQRT1_2)       \
  CROSSCAST_BUILTINS(CROSSCAST_BUILTIN)

// NOLINTBEGIN(bugprone-reserved-identifier, readability-identifier-naming): the names are OpenCL's.
#define CROSSCAST_LINKAGE inline
CROSSCAST_NAMES
#undef CROSSCAST_LINKAGE

/// In a class derived from this one, the dialect's names hide the program's own and <cmath>'s.
struct Scope {
  using uchar = dialect::uchar;
  using ushort = dialect::ushort;
  using uint = dialect::uint;
  using ulong = dialect::ulong;
#define CROSSCAST_LINKAGE static
  CROSSCAST_NAMES
#undef CROSSCAST_LINKAGE
};
// NOLINTEND(bugprone-reserved-identifier, readability-identifier-naming)

#undef CROSSCAST_FORWARD
#undef CROSSCAST_BUILTIN
#undef CROSSCAST_CASTS
#undef CROSSCAST_VECTOR
#undef CROSSCAST_TYPE
#undef CROSSCAST_SINGLE
#undef CROSSCAST_NAMES

}  // namespace crosscast::dialect
