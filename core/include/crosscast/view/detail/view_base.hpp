#pragma once

#include <cstdint>
#include <type_traits>

#include "crosscast/view/detail/failure.hpp"
#include "crosscast/view/detail/integers.hpp"
#include "crosscast/view/indices.hpp"
#include "crosscast/view/shape.hpp"

namespace crosscast::detail::typed {

/// Whether a view of `From` may become a view of `To`: it may gain const, and nothing else.
template <class From, class To>
concept ViewableAs = std::is_convertible_v<From (*)[], To (*)[]>;

/// `To`, made const if `From` is.
template <class From, class To>
using KeepConst = std::conditional_t<std::is_const_v<From>, const To, To>;

/// Both types are plain bytes, and if their sizes differ there is an axis to make up for it.
template <class From, class To, int Rank>
concept Reinterpretable = std::is_trivially_copyable_v<From> && std::is_trivially_copyable_v<To> &&
                          (Rank > 0 || sizeof(From) == sizeof(To));

/// Whether `Axes` names each of `Rank` axes once.
template <int Rank, int... Axes>
concept Permutation = sizeof...(Axes) == Rank && ((0 <= Axes && Axes < Rank) && ...) &&
                      (0ULL | ... | (1ULL << Axes)) == (0ULL + ... + (1ULL << Axes));

/// Element access, which View and StridedView share. `Derived` supplies the layout:
/// `locate(indices)` is the offset of the first element under some leading indices, and
/// `inner<Count>(first)` is the view that is left once `Count` axes are fixed.
template <class Derived, class T, int Rank, class Index>
class ViewBase {
  static_assert(std::is_object_v<T>, "a view's elements are objects");

 public:
  using element_type = T;
  using value_type = std::remove_cv_t<T>;
  using index_type = Index;
  static constexpr int rank = Rank;

  CROSSCAST_HOST_DEVICE constexpr Shape<Rank, Index> shape() const { return shape_; }
  CROSSCAST_HOST_DEVICE constexpr std::int64_t size() const { return shape_.size(); }
  CROSSCAST_HOST_DEVICE constexpr bool empty() const { return size() == 0; }

  /// One element, for inner loops: the indices must be inside the shape, and are not checked.
  template <Integer... Values>
    requires(sizeof...(Values) == Rank)
  CROSSCAST_HOST_DEVICE constexpr T& operator()(Values... indices) const {
    return (*this)(Indices<Rank, Index>{static_cast<Index>(indices)...});
  }
  CROSSCAST_HOST_DEVICE constexpr T& operator()(const Indices<Rank, Index>& indices) const {
    return first_[derived().locate(indices)];
  }

  /// With all the indices, an element; with fewer, a view of the axes that are left. Fails for an
  /// index outside the shape, as any negative one is.
  template <Integer... Values>
    requires(sizeof...(Values) <= Rank)
  CROSSCAST_HOST_DEVICE constexpr decltype(auto) at(Values... indices) const {
    return at(Indices<sizeof...(Values)>{indices...});
  }
  template <int Count, class Other>
    requires(Count <= Rank)
  CROSSCAST_HOST_DEVICE constexpr decltype(auto) at(const Indices<Count, Other>& indices) const {
    if constexpr (Count == Rank) {
      return *pointer(indices);
    } else {
      return derived().template inner<Count>(pointer(indices));
    }
  }

  /// The address of what `at` gives, checked in the same way. It reads nothing, so the memory may
  /// be another device's. With no indices, it is the pointer that the view was made from.
  template <Integer... Values>
    requires(sizeof...(Values) <= Rank)
  CROSSCAST_HOST_DEVICE constexpr T* pointer(Values... indices) const {
    return pointer(Indices<sizeof...(Values)>{indices...});
  }
  template <int Count, class Other>
    requires(Count <= Rank)
  CROSSCAST_HOST_DEVICE constexpr T* pointer(const Indices<Count, Other>& indices) const {
    require_inside(shape_, indices);
    // An empty view may have a null pointer and any strides.
    if (Count < Rank && empty()) return first_;
    return first_ + derived().locate(Indices<Count, Index>(indices));
  }

  /// How many elements from `pointer()` an element lies in memory. Fails as `at` does.
  template <class Other = Index>
  CROSSCAST_HOST_DEVICE constexpr std::int64_t offset_of(
      const Indices<Rank, Other>& indices) const {
    return pointer(indices) - first_;
  }

 private:
  friend Derived;

  ViewBase() = default;
  CROSSCAST_HOST_DEVICE constexpr ViewBase(T* first, const Shape<Rank, Index>& shape)
      : first_(first), shape_(shape) {}

  CROSSCAST_HOST_DEVICE constexpr const Derived& derived() const {
    return static_cast<const Derived&>(*this);
  }

  CROSSCAST_HOST_DEVICE constexpr void require_memory() const {
    if (first_ == nullptr && !empty()) fail("cannot view a null pointer as shape ", shape_);
  }

  T* first_ = nullptr;
  Shape<Rank, Index> shape_;
};

/// A View or a StridedView.
template <class V>
concept AnyView =
    std::is_base_of_v<ViewBase<V, typename V::element_type, V::rank, typename V::index_type>, V>;

}  // namespace crosscast::detail::typed
