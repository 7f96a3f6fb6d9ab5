// Short vectors, and what the dialect asks about types, since it cannot include <type_traits>.
#pragma once

#include "crosscast/sdk/operation_rows.hpp"

namespace crosscast::dialect {

using uchar = unsigned char;
using ushort = unsigned short;
using uint = unsigned int;
using ulong = unsigned long;
static_assert(sizeof(long) == 8, "the dialect's long has 64 bits");

namespace detail {

template <class T, int Lanes>
struct NamedLanes;

// clang-format off
#ifdef __CUDACC_RTC__
// NVRTC 12.0 has no anonymous structs, so there is no array beside the names.
template <class T>
struct NamedLanes<T, 2> { union { T s0, x; }; union { T s1, y; }; };
template <class T>
struct NamedLanes<T, 3> { union { T s0, x; }; union { T s1, y; }; union { T s2, z; }; };
template <class T>
struct NamedLanes<T, 4> {
  union { T s0, x; }; union { T s1, y; }; union { T s2, z; }; union { T s3, w; };
};
template <class T>
struct NamedLanes<T, 8> { T s0, s1, s2, s3, s4, s5, s6, s7; };
template <class T>
struct NamedLanes<T, 16> { T s0, s1, s2, s3, s4, s5, s6, s7, s8, s9, sa, sb, sc, sd, se, sf; };

#define CROSSCAST_LANES (&this->s0)
#define CROSSCAST_LANES_ARE(...) {__VA_ARGS__}
#else
template <class T>
struct NamedLanes<T, 2> {
  __extension__ union { T lanes[2]; struct { T s0, s1; }; struct { T x, y; }; };
};
template <class T>
struct NamedLanes<T, 3> {
  __extension__ union { T lanes[3]; struct { T s0, s1, s2; }; struct { T x, y, z; }; };
};
template <class T>
struct NamedLanes<T, 4> {
  __extension__ union { T lanes[4]; struct { T s0, s1, s2, s3; }; struct { T x, y, z, w; }; };
};
template <class T>
struct NamedLanes<T, 8> {
  __extension__ union { T lanes[8]; struct { T s0, s1, s2, s3, s4, s5, s6, s7; }; };
};
template <class T>
struct NamedLanes<T, 16> {
  __extension__ union {
    T lanes[16];
    struct { T s0, s1, s2, s3, s4, s5, s6, s7, s8, s9, sa, sb, sc, sd, se, sf; };
  };
};

#define CROSSCAST_LANES this->lanes
#define CROSSCAST_LANES_ARE(...) {{{__VA_ARGS__}}}
#endif
// clang-format on

template <bool Condition, class Yes, class No>
struct Choice {
  using Type = Yes;
};
template <class Yes, class No>
struct Choice<false, Yes, No> {
  using Type = No;
};
template <bool Condition, class Yes, class No>
using Choose = typename Choice<Condition, Yes, No>::Type;

/// Takes a template out of overload resolution, unless the condition holds.
template <bool Condition>
struct Requirement {};
template <>
struct Requirement<true> {
  using Type = int;
};
template <bool Condition>
using Require = typename Requirement<Condition>::Type;

}  // namespace detail

/// 2, 3, 4, 8 or 16 values, back to back and aligned as one of them is.
///
/// A scalar does not convert to one. If it did, OpenCL's literal `(float4)(a, b, c, d)` would
/// compile, and give d four times.
template <class T, int Lanes>
struct Vector : detail::NamedLanes<T, Lanes> {
  Vector() = default;
  template <class... Values, detail::Require<sizeof...(Values) == Lanes> = 0>
  constexpr Vector(Values... values)
      : detail::NamedLanes<T, Lanes> CROSSCAST_LANES_ARE(static_cast<T>(values)...) {}

  constexpr T& operator[](int lane) { return CROSSCAST_LANES[lane]; }
  constexpr const T& operator[](int lane) const { return CROSSCAST_LANES[lane]; }
};

#undef CROSSCAST_LANES_ARE
#undef CROSSCAST_LANES

namespace detail {

template <class A, class B>
inline constexpr bool is_same = false;
template <class A>
inline constexpr bool is_same<A, A> = true;

template <class T>
inline constexpr bool is_float = is_same<T, float> || is_same<T, double>;
template <class T>
inline constexpr bool is_signed = static_cast<T>(-1) < static_cast<T>(1);
template <class T>
inline constexpr int width = 8 * static_cast<int>(sizeof(T));

template <int Width, class Of8, class Of16, class Of32, class Of64>
using ByWidth = Choose<Width == 8, Of8, Choose<Width == 16, Of16, Choose<Width == 32, Of32, Of64>>>;
template <int Width, bool Signed>
using Integer = Choose<Signed, ByWidth<Width, signed char, short, int, long>,
                       ByWidth<Width, uchar, ushort, uint, ulong>>;
template <class T>
using Signed = Integer<width<T>, true>;
template <class T>
using Unsigned = Integer<width<T>, false>;
template <class T>
using Wider = Integer<2 * width<T>, is_signed<T>>;
/// Holds the bits of T, and wraps in arithmetic instead of turning into an int that can overflow.
template <class T>
using Wrapping = Choose<width<T> == 64, ulong, uint>;

template <class T>
inline constexpr T highest = static_cast<T>(~0UL >> (64 - width<T> + is_signed<T>));
template <class T>
inline constexpr T lowest = static_cast<T>(~highest<T>);

/// A scalar counts as one lane. C++ has spare names for some integers, and lets char be unsigned:
/// `Lane` is the one type that the dialect computes with.
template <class T>
struct Shape {
  using Lane =
      Choose<is_same<T, char>, signed char,
             Choose<is_same<T, long long>, long, Choose<is_same<T, unsigned long long>, ulong, T>>>;
  static constexpr int lanes = 1;
};
template <class T, int Lanes>
struct Shape<Vector<T, Lanes>> {
  using Lane = typename Shape<T>::Lane;
  static constexpr int lanes = Lanes;
};
template <class V>
using Lane = typename Shape<V>::Lane;
template <class V>
inline constexpr int lane_count = Shape<V>::lanes;
template <class V>
inline constexpr bool is_vector = lane_count<V> > 1;

template <class T, int Lanes>
using WithLanes = Choose<Lanes == 1, T, Vector<T, Lanes>>;

/// A scalar is the same in every lane.
template <class V>
constexpr Lane<V> lane_of(const V& value, [[maybe_unused]] int lane) {
  if constexpr (is_vector<V>) {
    return static_cast<Lane<V>>(value[lane]);
  } else {
    return static_cast<Lane<V>>(value);
  }
}

/// The scalar or vector whose lanes are `lane_at(0)`, `lane_at(1)` and so on.
template <class V, class Function>
inline V from_lanes(Function lane_at) {
  if constexpr (is_vector<V>) {
    V result;
    for (int lane = 0; lane < lane_count<V>; ++lane) {
      result[lane] = static_cast<Lane<V>>(lane_at(lane));
    }
    return result;
  } else {
    return static_cast<V>(lane_at(0));
  }
}

/// Converts each lane as a cast does. A scalar fills every lane.
template <class To, class From>
inline To convert(From value) {
  return from_lanes<To>([&](int lane) { return lane_of(value, lane); });
}

namespace type_sets {

enum TypeSet : uint {
  bool_ = 1,
  int8 = 2,
  int16 = 4,
  int32 = 8,
  int64 = 16,
  uint8 = 32,
  uint16 = 64,
  uint32 = 128,
  uint64 = 256,
  float32 = 512,
  float64 = 1024,
#define CROSSCAST_SET(name, members) name = members,
  CROSSCAST_TYPE_SETS(CROSSCAST_SET)
#undef CROSSCAST_SET
};

template <class T>
constexpr bool contains(TypeSet set) {
  const auto is = [set](bool same, TypeSet member) { return same && (set & member) != 0; };
  return is(is_same<T, bool>, bool_) || is(is_same<T, signed char>, int8) ||
         is(is_same<T, short>, int16) || is(is_same<T, int>, int32) ||
         is(is_same<T, long>, int64) || is(is_same<T, uchar>, uint8) ||
         is(is_same<T, ushort>, uint16) || is(is_same<T, uint>, uint32) ||
         is(is_same<T, ulong>, uint64) || is(is_same<T, float>, float32) ||
         is(is_same<T, double>, float64);
}

}  // namespace type_sets
}  // namespace detail
}  // namespace crosscast::dialect
