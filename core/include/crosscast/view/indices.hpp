#pragma once

#include <cstddef>
#include <cstdint>
#include <type_traits>
#include <utility>

#include "crosscast/view/detail/per_axis.hpp"

namespace crosscast {

/// A place in a shape: one index for each axis.
template <int Rank, class Index = std::int64_t>
class Indices : public detail::typed::MutablePerAxis<Indices, Rank, Index> {
 public:
  using detail::typed::MutablePerAxis<crosscast::Indices, Rank, Index>::MutablePerAxis;
};

template <detail::typed::Integer... Values>
Indices(Values...) -> Indices<sizeof...(Values)>;

}  // namespace crosscast

template <int Rank, class Index>
struct std::tuple_size<crosscast::Indices<Rank, Index>>
    : std::integral_constant<std::size_t, Rank> {};

template <std::size_t Axis, int Rank, class Index>
struct std::tuple_element<Axis, crosscast::Indices<Rank, Index>> : std::type_identity<Index> {};
