/// @file
/// Copies between typed views. To convert, broadcast or use many threads, copy Arrays instead.
#pragma once

#include <concepts>
#include <cstddef>
#include <type_traits>

#include "crosscast/view/detail/copier.hpp"
#include "crosscast/view/detail/failure.hpp"
#include "crosscast/view/detail/layout.hpp"
#include "crosscast/view/detail/view_base.hpp"

namespace crosscast {

namespace detail::typed {

/// Views of one rank and one plain element type, of which the second is writable.
template <class Source, class Destination>
concept Copyable = AnyView<Source> && AnyView<Destination> && Source::rank == Destination::rank &&
                   std::same_as<typename Source::value_type, typename Destination::element_type> &&
                   std::is_trivially_copyable_v<typename Source::value_type>;

template <class Source, class Destination>
CROSSCAST_HOST_DEVICE constexpr void require_copyable(const Source& source,
                                                      const Destination& destination) {
  if (source.shape() != destination.shape()) {
    fail("cannot copy shape ", source.shape(), " to shape ", destination.shape());
  }
  const auto to = layout_of(destination);
  for (int axis = 0; axis < Destination::rank; ++axis) {
    if (to.steps(axis) && to.strides[axis] == 0) {
      fail("cannot copy to shape ", to.shape, " with strides ", to.strides,
           ": a broadcast view is not writable");
    }
  }
}

template <class Source, class Destination>
CROSSCAST_HOST_DEVICE constexpr Copier<typename Source::value_type, Source::rank> copier_for(
    const Source& source, const Destination& destination) {
  return {source.pointer(), layout_of(source), destination.pointer(), layout_of(destination)};
}

}  // namespace detail::typed

/// Copies every element, on the calling thread. Fails, before it writes, if the shapes differ or
/// the destination is broadcast. An address that it repeats in another way gets any of its values.
///
/// The views may overlap: the result is as if the source had been read first. A view and a shifted
/// copy of it are handled in place. Any other two whose address ranges meet take a temporary buffer
/// on the host, and fail in a kernel.
template <class Source, class Destination>
  requires detail::typed::Copyable<Source, Destination> &&
           std::default_initializable<typename Source::value_type>
CROSSCAST_HOST_DEVICE constexpr void copy(const Source& source, const Destination& destination) {
  detail::typed::require_copyable(source, destination);
  if (destination.empty()) return;
  auto copier = detail::typed::copier_for(source, destination);
  // A constant expression cannot compare unrelated addresses, so it must assume the worst.
  if (__builtin_is_constant_evaluated()) return copier.assign_through_scratch();
  if (copier.order_for_overlap()) return copier.assign();
#ifdef __CUDA_ARCH__
  copier.refuse_overlap();
#else
  copier.assign_through_scratch();
#endif
}

/// The same through `copy_bytes(void* destination, const void* source, std::size_t bytes)`. Nothing
/// else touches the elements, so they may be another device's. What it returns is ignored.
///
/// It is called once for each longest run of bytes that is contiguous on both sides, in whatever
/// order the axes lie in memory, and never with two ranges that overlap. A view and a shifted copy
/// of it may overlap if the calls take effect in order; runs are then no longer than the shift. Any
/// other two views whose address ranges meet fail before the first call.
template <class Source, class Destination, std::invocable<void*, const void*, std::size_t> Memcpy>
  requires detail::typed::Copyable<Source, Destination>
CROSSCAST_HOST_DEVICE void copy(const Source& source, const Destination& destination,
                                Memcpy&& copy_bytes) {
  detail::typed::require_copyable(source, destination);
  if (destination.empty()) return;
  auto copier = detail::typed::copier_for(source, destination);
  if (!copier.order_for_overlap()) copier.refuse_overlap();
  copier.call(copy_bytes);
}

}  // namespace crosscast
