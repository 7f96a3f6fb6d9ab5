#pragma once

#include <cstddef>
#include <cstdint>
#include <stdexcept>
#include <type_traits>
#include <utility>

#include "crosscast/view/detail/layout.hpp"
#include "crosscast/view/detail/view_base.hpp"
#include "crosscast/view/shape.hpp"
#include "crosscast/view/strided_view.hpp"
#include "crosscast/view/strides.hpp"

namespace crosscast {

/// A pointer and a shape, over row-major elements without gaps. It owns nothing, and is passed by
/// value, to kernels too.
///
/// Offsets are worked out in `Index`. No view exists whose size does not fit that: whatever would
/// make one fails. docs/typed-views.md lists the ways to reach an element.
template <class T, int Rank, class Index = std::int64_t>
class View : public detail::typed::ViewBase<View<T, Rank, Index>, T, Rank, Index> {
  using Base = detail::typed::ViewBase<View, T, Rank, Index>;
  using Strided = StridedView<T, Rank, Index>;
  using Unchecked = detail::typed::Unchecked;

 public:
  using stride_type = Index;  ///< The type of its strides.

  /// An empty view. Rank 0 has none, since it always has one element.
  View()
    requires(Rank > 0)
  = default;

  CROSSCAST_HOST_DEVICE constexpr View(T* first, const Shape<Rank, Index>& shape)
      : Base(first, shape) {
    using namespace detail::typed;
    this->require_memory();
    if (!volume_within(shape, offset_limit<T, Index>)) {
      fail<std::out_of_range>("shape ", shape, " has too many elements for ", bit_count<Index>,
                              "-bit offsets");
    }
  }

  /// Adds const or changes the width. Narrowing is explicit, and fails if the view does not fit.
  template <detail::typed::ViewableAs<T> U, class Other>
  CROSSCAST_HOST_DEVICE constexpr explicit(detail::typed::narrows<Other, Index>)
      View(const View<U, Rank, Other>& other)
      : View(other.data(), Shape<Rank, Index>(other.shape())) {}

  /// Fails unless the strided view is contiguous.
  template <detail::typed::ViewableAs<T> U, class OtherIndex, class OtherStride>
  CROSSCAST_HOST_DEVICE constexpr explicit View(
      const StridedView<U, Rank, OtherIndex, OtherStride>& strided)
      : View(strided.pointer(), Shape<Rank, Index>(strided.shape())) {
    if (!strided.is_contiguous()) {
      detail::typed::fail("shape ", strided.shape(), " with strides ", strided.strides(),
                          " is not contiguous; keep it strided, or copy it into a dense view");
    }
  }

  /// The elements as one contiguous run, in row-major order.
  CROSSCAST_HOST_DEVICE constexpr T* data() const { return this->first_; }
  /// The first element.
  CROSSCAST_HOST_DEVICE constexpr T* begin() const { return data(); }
  /// One past the last element.
  CROSSCAST_HOST_DEVICE constexpr T* end() const { return data() + this->size(); }

  /// Those of row-major order, in elements.
  CROSSCAST_HOST_DEVICE constexpr Strides<Rank, Index> strides() const {
    return Strides<Rank, Index>::row_major(this->shape_);
  }

  /// Always true.
  CROSSCAST_HOST_DEVICE constexpr bool is_contiguous() const { return true; }

  /// The indices of the element at a row-major position. Fails if there is none.
  CROSSCAST_HOST_DEVICE constexpr Indices<Rank, Index> indices_of(
      detail::typed::Integer auto offset) const {
    return this->shape_.indices_of(offset);
  }

  /// As StridedView::slice. The result stays dense on axis 0, when no step is given.
  template <int Axis = 0>
    requires(0 <= Axis && Axis < Rank)
  CROSSCAST_HOST_DEVICE constexpr auto slice(std::int64_t start, std::int64_t stop) const {
    const Strided part = slice<Axis>(start, stop, 1);
    if constexpr (Axis == 0) {
      return View(Unchecked{}, part.pointer(), part.shape());
    } else {
      return part;
    }
  }

  template <int Axis = 0>
    requires(0 <= Axis && Axis < Rank)
  CROSSCAST_HOST_DEVICE constexpr Strided slice(std::int64_t start, std::int64_t stop,
                                                std::int64_t step) const {
    return Strided(*this).template slice<Axis>(start, stop, step);
  }

  /// As StridedView::permute.
  template <int... Axes>
    requires detail::typed::Permutation<Rank, Axes...>
  CROSSCAST_HOST_DEVICE constexpr Strided permute() const {
    return Strided(*this).template permute<Axes...>();
  }

  /// The same elements in another shape of the same size.
  template <int NewRank, class Other>
  CROSSCAST_HOST_DEVICE constexpr View<T, NewRank, Index> reshape(
      const Shape<NewRank, Other>& shape) const {
    detail::typed::require_same_size<Rank, NewRank>(this->shape_, shape);
    return {data(), Shape<NewRank, Index>(shape)};
  }

  /// As StridedView::reinterpret. The result stays dense.
  template <class U>
    requires detail::typed::Reinterpretable<T, U, Rank>
  CROSSCAST_HOST_DEVICE auto reinterpret() const {
    using Target = detail::typed::KeepConst<T, U>;
    return View<Target, Rank, Index>(Strided(*this).template reinterpret<U>());
  }

  /// For `auto [pointer, shape] = view`.
  template <std::size_t Part>
    requires(Part < 2)
  CROSSCAST_HOST_DEVICE constexpr auto get() const {
    if constexpr (Part == 0) {
      return data();
    } else {
      return this->shape_;
    }
  }

 private:
  template <class, int, class>
  friend class View;
  friend Base;

  CROSSCAST_HOST_DEVICE constexpr View(Unchecked /*tag*/, T* first, const Shape<Rank, Index>& shape)
      : Base(first, shape) {}

  template <int Count>
  CROSSCAST_HOST_DEVICE constexpr Index locate(const Indices<Count, Index>& indices) const {
    return detail::typed::row_major_offset<Index>(this->shape_, indices);
  }

  template <int Count>
  CROSSCAST_HOST_DEVICE constexpr View<T, Rank - Count, Index> inner(T* first) const {
    return {Unchecked{}, first, this->shape_.template slice<Count>()};
  }
};

template <class T, std::size_t Rank>
View(T*, const detail::typed::AnyInteger (&)[Rank]) -> View<T, Rank>;

template <class T, int Rank, class Index, class Stride>
View(StridedView<T, Rank, Index, Stride>) -> View<T, Rank, std::common_type_t<Index, Stride>>;

}  // namespace crosscast

template <class T, int Rank, class Index>
struct std::tuple_size<crosscast::View<T, Rank, Index>> : std::integral_constant<std::size_t, 2> {};

template <std::size_t Part, class T, int Rank, class Index>
struct std::tuple_element<Part, crosscast::View<T, Rank, Index>>
    : std::conditional<Part == 0, T*, crosscast::Shape<Rank, Index>> {};
