#pragma once

#include <cstddef>
#include <cstdint>
#include <stdexcept>
#include <type_traits>
#include <utility>

#include "crosscast/view/detail/failure.hpp"
#include "crosscast/view/detail/per_axis.hpp"
#include "crosscast/view/indices.hpp"

namespace crosscast {

namespace detail::typed {

/// Whether the extents multiply to at most `limit`. Zeros are left out, so that the answer also
/// holds for every subset of the axes.
template <class Extents>
CROSSCAST_HOST_DEVICE constexpr bool volume_within(const Extents& extents, std::int64_t limit) {
  std::int64_t volume = 1;
  for (const std::int64_t extent : extents) {
    if (!product_within(volume, extent, limit)) return false;
    volume *= greater(extent, 1);
  }
  return true;
}

/// Fails unless each index lies within its axis. There may be fewer indices than axes.
template <class Extents, int Count, class Index>
CROSSCAST_HOST_DEVICE constexpr void require_inside(const Extents& shape,
                                                    const Indices<Count, Index>& indices) {
  for (int axis = 0; axis < Count; ++axis) {
    if (indices[axis] < 0 || indices[axis] >= shape[axis]) {
      fail<std::out_of_range>("index ", indices, " is outside shape ", shape);
    }
  }
}

/// The row-major offset of the first element under some leading indices.
template <class Offset, class Extents, int Count, class Index>
CROSSCAST_HOST_DEVICE constexpr Offset row_major_offset(const Extents& shape,
                                                        const Indices<Count, Index>& indices) {
  Offset offset = 0;
  for (int axis = 0; axis < Count; ++axis) offset = offset * shape[axis] + indices[axis];
  for (int axis = Count; axis < Extents::rank; ++axis) offset *= shape[axis];
  return offset;
}

}  // namespace detail::typed

/// The length of each axis. None is negative, and their product fits 64 bits whatever `Index` is.
template <int Rank, class Index = std::int64_t>
class Shape : public detail::typed::PerAxis<Shape, Rank, Index> {
  using Base = detail::typed::PerAxis<crosscast::Shape, Rank, Index>;

 public:
  using Base::Base;
  Shape() = default;  ///< All zero, or from one extent for each axis. Fails if one is negative.

  template <detail::typed::Integer... Extents>
    requires(Rank > 0 && sizeof...(Extents) == Rank)
  CROSSCAST_HOST_DEVICE constexpr Shape(Extents... extents) : Base(extents...) {
    using namespace detail::typed;
    for (const Index extent : *this) {
      if (extent < 0) fail("shape ", *this, " has a negative extent");
    }
    if (!volume_within(*this, largest<std::int64_t>)) {
      fail<std::out_of_range>("shape ", *this, " has more elements than 64 bits can count");
    }
  }

  /// The number of elements: one for rank 0.
  CROSSCAST_HOST_DEVICE constexpr std::int64_t size() const {
    std::int64_t count = 1;
    for (const Index extent : *this) count *= extent;
    return count;
  }

  /// How many elements come before this one in row-major order. Fails if it is outside the shape.
  template <class Other = Index>
  CROSSCAST_HOST_DEVICE constexpr std::int64_t offset_of(
      const Indices<Rank, Other>& indices) const {
    detail::typed::require_inside(*this, indices);
    return detail::typed::row_major_offset<std::int64_t>(*this, indices);
  }

  /// The inverse of `offset_of`. It divides in 32 bits when both `Index` and `Offset` allow.
  template <detail::typed::Integer Offset>
  CROSSCAST_HOST_DEVICE constexpr Indices<Rank, Index> indices_of(Offset offset) const {
    using namespace detail::typed;
    const auto wide = checked_cast<std::int64_t>(offset);
    if (wide < 0 || wide >= size()) {
      fail<std::out_of_range>("offset ", offset, " is outside shape ", *this);
    }
    using Unsigned = std::make_unsigned_t<std::common_type_t<Index, Offset>>;
    auto rest = static_cast<Unsigned>(wide);
    Indices<Rank, Index> indices;
    for (int axis = Rank - 1; axis > 0; --axis) {
      const auto extent = static_cast<Unsigned>((*this)[axis]);
      indices[axis] = static_cast<Index>(rest % extent);
      rest /= extent;
    }
    if constexpr (Rank > 0) indices[0] = static_cast<Index>(rest);
    return indices;
  }
};

template <detail::typed::Integer... Extents>
Shape(Extents...) -> Shape<sizeof...(Extents)>;

}  // namespace crosscast

template <int Rank, class Index>
struct std::tuple_size<crosscast::Shape<Rank, Index>> : std::integral_constant<std::size_t, Rank> {
};

template <std::size_t Axis, int Rank, class Index>
struct std::tuple_element<Axis, crosscast::Shape<Rank, Index>> : std::type_identity<Index> {};
