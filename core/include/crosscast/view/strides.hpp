#pragma once

#include <cstddef>
#include <cstdint>
#include <type_traits>
#include <utility>

#include "crosscast/view/detail/per_axis.hpp"
#include "crosscast/view/shape.hpp"

namespace crosscast {

/// For each axis, how many elements lie between neighbours. It may be negative, or zero.
template <int Rank, class Stride = std::int64_t>
class Strides : public detail::typed::MutablePerAxis<Strides, Rank, Stride> {
 public:
  using detail::typed::MutablePerAxis<crosscast::Strides, Rank, Stride>::MutablePerAxis;

  /// The strides of a dense array. Fails if one does not fit.
  template <class Index = std::int64_t>
  CROSSCAST_HOST_DEVICE static constexpr Strides row_major(const Shape<Rank, Index>& shape) {
    Strides strides;
    std::int64_t stride = 1;
    for (int axis = Rank - 1; axis >= 0; --axis) {
      strides[axis] = detail::typed::checked_cast<Stride>(stride);
      stride *= detail::typed::greater(shape[axis], 1);
    }
    return strides;
  }
};

template <detail::typed::Integer... Values>
Strides(Values...) -> Strides<sizeof...(Values)>;

}  // namespace crosscast

template <int Rank, class Stride>
struct std::tuple_size<crosscast::Strides<Rank, Stride>>
    : std::integral_constant<std::size_t, Rank> {};

template <std::size_t Axis, int Rank, class Stride>
struct std::tuple_element<Axis, crosscast::Strides<Rank, Stride>> : std::type_identity<Stride> {};
