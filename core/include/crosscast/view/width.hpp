/// @file
/// Moving shapes, strides, indices and views between 32 and 64 bits. To choose the index and stride
/// widths separately, construct the type that has them.
#pragma once

#include <cstdint>
#include <type_traits>

#include "crosscast/view/dense_view.hpp"
#include "crosscast/view/detail/layout.hpp"
#include "crosscast/view/detail/per_axis.hpp"
#include "crosscast/view/strided_view.hpp"

namespace crosscast {

namespace detail::typed {

/// `AtWidth<X, To>::Type` is X with every index and stride a `To`.
template <class X, class To>
struct AtWidth {};

template <template <int, class> class Kind, int Rank, class Value, class To>
  requires std::is_base_of_v<PerAxis<Kind, Rank, Value>, Kind<Rank, Value>>
struct AtWidth<Kind<Rank, Value>, To> {
  using Type = Kind<Rank, To>;
};

template <class T, int Rank, class Index, class To>
struct AtWidth<View<T, Rank, Index>, To> {
  using Type = View<T, Rank, To>;
};

template <class T, int Rank, class Index, class Stride, class To>
struct AtWidth<StridedView<T, Rank, Index, Stride>, To> {
  using Type = StridedView<T, Rank, To, To>;
};

}  // namespace detail::typed

/// The same shape, strides, indices or view in 64 bits.
template <class X, class Wide = typename detail::typed::AtWidth<X, std::int64_t>::Type>
CROSSCAST_HOST_DEVICE constexpr Wide widen(const X& value) {
  return value;
}

/// The same in 32 bits, which GPUs compute faster in. Fails unless `can_narrow`.
template <class X, class Narrow = typename detail::typed::AtWidth<X, std::int32_t>::Type>
CROSSCAST_HOST_DEVICE constexpr Narrow narrow(const X& value) {
  return Narrow(value);
}

/// Whether every number fits 32 bits, and, for a view, the offset of every element.
template <template <int, class> class Kind, int Rank, class Value>
CROSSCAST_HOST_DEVICE constexpr bool can_narrow(
    const detail::typed::PerAxis<Kind, Rank, Value>& values) {
  for (const Value value : values) {
    if (!detail::typed::fits<std::int32_t>(value)) return false;
  }
  return true;
}

template <class T, int Rank, class Index>
CROSSCAST_HOST_DEVICE constexpr bool can_narrow(const View<T, Rank, Index>& view) {
  return detail::typed::volume_within(view.shape(), detail::typed::offset_limit<T, std::int32_t>);
}

template <class T, int Rank, class Index, class Stride>
CROSSCAST_HOST_DEVICE constexpr bool can_narrow(const StridedView<T, Rank, Index, Stride>& view) {
  using namespace detail::typed;
  return can_narrow(view.shape()) && layout_of(view).reach_within(offset_limit<T, std::int32_t>);
}

}  // namespace crosscast
