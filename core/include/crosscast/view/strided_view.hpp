#pragma once

#include <cstddef>
#include <cstdint>
#include <stdexcept>
#include <type_traits>
#include <utility>

#include "crosscast/view/detail/layout.hpp"
#include "crosscast/view/detail/selection.hpp"
#include "crosscast/view/detail/view_base.hpp"
#include "crosscast/view/shape.hpp"
#include "crosscast/view/strides.hpp"

namespace crosscast {

template <class T, int Rank, class Index>
class View;

/// A pointer, a shape and strides. It owns nothing, and is passed by value, to kernels too.
///
/// Offsets are worked out in the wider of `Index` and `Stride`. No view exists whose offsets do not
/// fit that: whatever would make one fails. docs/typed-views.md lists the ways to reach an element.
template <class T, int Rank, class Index = std::int64_t, class Stride = Index>
class StridedView
    : public detail::typed::ViewBase<StridedView<T, Rank, Index, Stride>, T, Rank, Index> {
  using Base = detail::typed::ViewBase<StridedView, T, Rank, Index>;
  using Offset = std::common_type_t<Index, Stride>;
  using Unchecked = detail::typed::Unchecked;

  template <class OtherIndex, class OtherStride>
  static constexpr bool narrows =
      detail::typed::narrows<OtherIndex, Index> || detail::typed::narrows<OtherStride, Stride>;

 public:
  using stride_type = Stride;  ///< The type of its strides.

  /// An empty view. Rank 0 has none, since it always has one element.
  StridedView()
    requires(Rank > 0)
  = default;

  /// `first` is the element at index zero, which is not the lowest if a stride is negative.
  CROSSCAST_HOST_DEVICE constexpr StridedView(T* first, const Shape<Rank, Index>& shape,
                                              const Strides<Rank, Stride>& strides)
      : Base(first, shape), strides_(strides) {
    using namespace detail::typed;
    this->require_memory();
    if (!layout_of(*this).reach_within(offset_limit<T, Offset>)) {
      fail<std::out_of_range>("shape ", shape, " with strides ", strides,
                              " spans too much memory for ", bit_count<Offset>, "-bit offsets");
    }
  }

  /// Adds const or changes a width. Narrowing is explicit, and fails if the view does not fit.
  template <detail::typed::ViewableAs<T> U, class OtherIndex, class OtherStride>
  CROSSCAST_HOST_DEVICE constexpr explicit(narrows<OtherIndex, OtherStride>)
      StridedView(const StridedView<U, Rank, OtherIndex, OtherStride>& other)
      : StridedView(converted(other)) {}

  /// The same, from a dense view.
  template <detail::typed::ViewableAs<T> U, class OtherIndex>
  CROSSCAST_HOST_DEVICE constexpr explicit(narrows<OtherIndex, OtherIndex>)
      StridedView(const View<U, Rank, OtherIndex>& dense)
      : StridedView(converted(dense)) {}

  /// In elements.
  CROSSCAST_HOST_DEVICE constexpr Strides<Rank, Stride> strides() const { return strides_; }

  /// Row-major, without gaps. The stride of an axis of length one does not count.
  CROSSCAST_HOST_DEVICE constexpr bool is_contiguous() const {
    return detail::typed::layout_of(*this).is_contiguous();
  }

  /// The inverse of `offset_of`. Fails if no element is there, or if the axes repeat or interleave
  /// elements, which those of a sliced or permuted dense view never do.
  CROSSCAST_HOST_DEVICE constexpr Indices<Rank, Index> indices_of(std::int64_t offset) const {
    return Indices<Rank, Index>(detail::typed::layout_of(*this).indices_of(offset));
  }

  /// Python's start:stop:step. Negative bounds count from the end, and bounds past it are clipped.
  template <int Axis = 0>
    requires(0 <= Axis && Axis < Rank)
  CROSSCAST_HOST_DEVICE constexpr StridedView slice(std::int64_t start, std::int64_t stop,
                                                    std::int64_t step = 1) const {
    using namespace detail::typed;
    const Selection picked = select(this->shape_[Axis], start, stop, step);
    StridedView part = *this;
    part.shape_ = shortened(this->shape_, Axis, picked.count);
    if (part.empty()) return part;
    part.first_ += picked.first * strides_[Axis];
    if (picked.count > 1) part.strides_[Axis] = checked_cast<Stride>(strides_[Axis] * step);
    return part;
  }

  /// Axis k of the result is the k-th of `Axes`: `permute<1, 0>()` transposes a matrix.
  template <int... Axes>
    requires detail::typed::Permutation<Rank, Axes...>
  CROSSCAST_HOST_DEVICE constexpr StridedView permute() const {
    return {Unchecked{}, this->first_, this->shape_.template gather<Axes...>(),
            strides_.template gather<Axes...>()};
  }

  /// The same elements in the same row-major order. Fails if no strides can describe that.
  template <int NewRank, class Other>
  CROSSCAST_HOST_DEVICE constexpr StridedView<T, NewRank, Index, Stride> reshape(
      const Shape<NewRank, Other>& shape) const {
    return StridedView<T, NewRank, Index, Stride>::from_layout(
        this->first_, detail::typed::layout_of(*this).reshape(Shape<NewRank>(shape)));
  }

  /// The same bytes as elements of type U, const if T is. If the sizes differ, the last axis must
  /// be contiguous, and it changes length. C++'s aliasing rules apply to what is then accessed.
  template <class U>
    requires detail::typed::Reinterpretable<T, U, Rank>
  CROSSCAST_HOST_DEVICE auto reinterpret() const {
    using namespace detail::typed;
    using Target = KeepConst<T, U>;
    Layout<Rank> layout = layout_of(*this);
    if constexpr (sizeof(U) != sizeof(T)) layout = layout.resize_elements(sizeof(T), sizeof(U));
    if (!this->empty() && reinterpret_cast<std::uintptr_t>(this->first_) % alignof(U) != 0) {
      fail("cannot reinterpret a view whose address is not aligned to ", alignof(U), " bytes");
    }
    return StridedView<Target, Rank, Index, Stride>::from_layout(
        reinterpret_cast<Target*>(this->first_), layout);
  }

  /// For `auto [pointer, shape, strides] = view`.
  template <std::size_t Part>
    requires(Part < 3)
  CROSSCAST_HOST_DEVICE constexpr auto get() const {
    if constexpr (Part == 0) {
      return this->first_;
    } else if constexpr (Part == 1) {
      return this->shape_;
    } else {
      return strides_;
    }
  }

 private:
  template <class, int, class, class>
  friend class StridedView;
  friend Base;

  CROSSCAST_HOST_DEVICE constexpr StridedView(Unchecked /*tag*/, T* first,
                                              const Shape<Rank, Index>& shape,
                                              const Strides<Rank, Stride>& strides)
      : Base(first, shape), strides_(strides) {}

  CROSSCAST_HOST_DEVICE static constexpr StridedView from_layout(
      T* first, const detail::typed::Layout<Rank>& layout) {
    return {first, Shape<Rank, Index>(layout.shape), layout.template strides_as<Stride>()};
  }

  template <class Other>
  CROSSCAST_HOST_DEVICE static constexpr StridedView converted(const Other& other) {
    if constexpr (narrows<typename Other::index_type, typename Other::stride_type>) {
      return from_layout(other.pointer(), detail::typed::layout_of(other));
    } else {
      return {Unchecked{}, other.pointer(), other.shape(), other.strides()};
    }
  }

  template <int Count>
  CROSSCAST_HOST_DEVICE constexpr Offset locate(const Indices<Count, Index>& indices) const {
    Offset offset = 0;
    for (int axis = 0; axis < Count; ++axis) offset += Offset{indices[axis]} * strides_[axis];
    return offset;
  }

  template <int Count>
  CROSSCAST_HOST_DEVICE constexpr StridedView<T, Rank - Count, Index, Stride> inner(
      T* first) const {
    return {Unchecked{}, first, this->shape_.template slice<Count>(),
            strides_.template slice<Count>()};
  }

  Strides<Rank, Stride> strides_;
};

template <class T, std::size_t Rank>
StridedView(T*, const detail::typed::AnyInteger (&)[Rank],
            const detail::typed::AnyInteger (&)[Rank]) -> StridedView<T, Rank>;

template <class T, int Rank, class Index>
StridedView(View<T, Rank, Index>) -> StridedView<T, Rank, Index>;

}  // namespace crosscast

template <class T, int Rank, class Index, class Stride>
struct std::tuple_size<crosscast::StridedView<T, Rank, Index, Stride>>
    : std::integral_constant<std::size_t, 3> {};

template <std::size_t Part, class T, int Rank, class Index, class Stride>
struct std::tuple_element<Part, crosscast::StridedView<T, Rank, Index, Stride>> {
  using type =
      decltype(std::declval<crosscast::StridedView<T, Rank, Index, Stride>>().template get<Part>());
};
