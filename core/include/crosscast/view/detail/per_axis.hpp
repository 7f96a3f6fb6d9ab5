#pragma once

#include <cstddef>

#include "crosscast/sdk/detail/host_device.hpp"
#include "crosscast/view/detail/integers.hpp"

namespace crosscast::detail::typed {

/// Selects a constructor whose caller has already established the class's invariant.
struct Unchecked {};

/// One integer for each axis: what Shape, Strides and Indices have in common. `Kind` is which of
/// them this is, so that one never passes for another.
template <template <int, class> class Kind, int Rank, class Value>
class PerAxis {
  static_assert(Rank >= 0, "a rank cannot be negative");
  static_assert(Width<Value>, "indices and strides are std::int32_t or std::int64_t");

 public:
  using value_type = Value;
  static constexpr int rank = Rank;

  /// All zero.
  PerAxis() = default;

  /// From integers of any types. Fails if one does not fit.
  template <Integer... Values>
    requires(Rank > 0 && sizeof...(Values) == Rank)
  CROSSCAST_HOST_DEVICE constexpr PerAxis(Values... values)
      : values_{checked_cast<Value>(values)...} {}

  // Two constructors, because GCC 12 drops a conditional `explicit` from an inherited one.

  template <class Other>
    requires narrows<Value, Other>
  CROSSCAST_HOST_DEVICE constexpr PerAxis(const Kind<Rank, Other>& narrower) {
    for (int axis = 0; axis < Rank; ++axis) values_[axis] = narrower[axis];
  }

  /// Fails if a value does not fit.
  template <class Other>
    requires narrows<Other, Value>
  CROSSCAST_HOST_DEVICE constexpr explicit PerAxis(const Kind<Rank, Other>& wider) {
    for (int axis = 0; axis < Rank; ++axis) values_[axis] = checked_cast<Value>(wider[axis]);
  }

  CROSSCAST_HOST_DEVICE constexpr PerAxis(Unchecked /*tag*/, const Value* values) {
    for (int axis = 0; axis < Rank; ++axis) values_[axis] = values[axis];
  }

  /// `axis` must be in [0, Rank). `get` checks that at compile time.
  CROSSCAST_HOST_DEVICE constexpr Value operator[](int axis) const { return values_[axis]; }

  template <std::size_t Axis>
    requires(static_cast<std::size_t>(Rank) > Axis)
  CROSSCAST_HOST_DEVICE constexpr Value get() const {
    return values_[Axis];
  }

  CROSSCAST_HOST_DEVICE constexpr const Value* begin() const { return values_; }
  CROSSCAST_HOST_DEVICE constexpr const Value* end() const { return values_ + Rank; }

  /// The axes from `First` up to, and without, `Last`.
  template <int First, int Last = Rank>
    requires(0 <= First && First <= Last && Last <= Rank)
  CROSSCAST_HOST_DEVICE constexpr Kind<Last - First, Value> slice() const {
    return {Unchecked{}, values_ + First};
  }

  /// The listed axes, in the order given. An axis may be left out or repeated.
  template <int... Axes>
    requires((0 <= Axes && Axes < Rank) && ...)
  CROSSCAST_HOST_DEVICE constexpr Kind<sizeof...(Axes), Value> gather() const {
    return {values_[Axes]...};
  }

 protected:
  Value values_[Rank > 0 ? Rank : 1]{};
};

template <template <int, class> class Kind, int Rank, class A, class B>
CROSSCAST_HOST_DEVICE constexpr bool operator==(const PerAxis<Kind, Rank, A>& a,
                                                const PerAxis<Kind, Rank, B>& b) {
  for (int axis = 0; axis < Rank; ++axis) {
    if (a[axis] != b[axis]) return false;
  }
  return true;
}

/// For the kinds that have no invariant to protect.
template <template <int, class> class Kind, int Rank, class Value>
class MutablePerAxis : public PerAxis<Kind, Rank, Value> {
 public:
  using PerAxis<Kind, Rank, Value>::PerAxis;
  using PerAxis<Kind, Rank, Value>::operator[];

  CROSSCAST_HOST_DEVICE constexpr Value& operator[](int axis) { return this->values_[axis]; }
};

}  // namespace crosscast::detail::typed
