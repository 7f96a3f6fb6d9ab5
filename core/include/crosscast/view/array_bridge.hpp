/// @file
/// Conversions between Array and the typed views. None copies an element. They run on the host,
/// link against libcrosscast, and throw Error.
#pragma once

#include <cstddef>
#include <cstdint>
#include <stdexcept>
#include <string>
#include <type_traits>
#include <utility>

#include "crosscast/array.hpp"
#include "crosscast/detail/export.hpp"
#include "crosscast/element.hpp"
#include "crosscast/error.hpp"
#include "crosscast/runtime.hpp"
#include "crosscast/view.hpp"

namespace crosscast {

namespace detail::typed {

/// The address of an array's element at index zero, in whichever memory holds it.
inline void* address_of(const Array& array) {
  if (array.is_host_accessible()) return const_cast<void*>(array.data());
  const NativeMemory memory = array.native();
  if (!memory.is_address) {
    fail("its memory (", array.container().c_str(),
         ") has no address; copy the array to the CPU first");
  }
  return reinterpret_cast<void*>(reinterpret_cast<std::uintptr_t>(memory.handle) + memory.offset);
}

template <class T, int Rank>
StridedView<T, Rank> view_of(const Array& array) {
  if (array.dtype() != dtype_of<T>) fail("the dtypes differ; convert or reinterpret it first");
  if (array.rank() != Rank) fail("the ranks differ; reshape it first");
  if (!std::is_const_v<T> && !array.is_writable()) fail("it is read-only; view it as const");

  constexpr auto size = static_cast<std::int64_t>(sizeof(T));
  Layout<Rank> layout{shape_from<Rank>(array.shape().data()), {}};
  for (int axis = 0; axis < Rank; ++axis) {
    const std::int64_t bytes = array.byte_strides()[axis];
    if (layout.steps(axis) && bytes % size != 0) {
      fail("its stride of ", bytes, " bytes is not a whole number of elements; clone it first");
    }
    layout.strides[axis] = bytes / size;
  }
  void* first = address_of(array);
  if (array.size() > 0 && reinterpret_cast<std::uintptr_t>(first) % alignof(T) != 0) {
    fail("its elements are not aligned; clone it first");
  }
  return {static_cast<T*>(first), layout.shape, layout.strides};
}

/// Makes a view of an array, and turns the reason why there is none into an Error.
template <class V>
V view_or_error(const Array& array) {
  using T = typename V::element_type;
  try {
    return V(view_of<T, V::rank>(array));
  } catch (const std::logic_error& reason) {
    throw Error(
        ErrorCode::invalid_argument,
        join("cannot view an array of ", std::string(array.dtype().name()), " and shape ",
             array.shape(), " as ", element_name<T>(), " of rank ", V::rank, ": ", reason.what()));
  }
}

/// As Runtime::wrap, for an address on any device.
CROSSCAST_API Array wrap_address(const Device& device, void* first, DType dtype, const Dims& shape,
                                 const Dims& strides, Owner owner);

}  // namespace detail::typed

/// An array's elements as a typed view, which does not keep them alive. A constant array gets its
/// storage.
///
/// If the array is not host-accessible the view holds a device address, to pass to a kernel or a
/// memcpy. Throws Error if the dtype or rank differs, T is not const for a read-only array, the
/// memory is misaligned or has no address (NativeMemory::is_address), or a width is too narrow.
template <Element T, int Rank, class Index = std::int64_t, class Stride = Index>
StridedView<T, Rank, Index, Stride> as_strided_view(const Array& array) {
  return detail::typed::view_or_error<StridedView<T, Rank, Index, Stride>>(array);
}

/// The same for an array that must also be contiguous.
template <Element T, int Rank, class Index = std::int64_t>
View<T, Rank, Index> as_view(const Array& array) {
  return detail::typed::view_or_error<View<T, Rank, Index>>(array);
}

/// A view of host memory as an Array, read-only if its elements are const. As with Runtime::wrap,
/// the memory must outlive the array, which an owner can see to.
template <detail::typed::AnyView V>
  requires Element<typename V::element_type>
Array as_array(const Runtime& runtime, const V& view, Owner owner = nullptr) {
  return runtime.wrap(view.pointer(), view.shape(), view.strides(), std::move(owner));
}

/// The same for a view of a device's default kind of memory, as `wrap_native` takes it. Throws
/// Error if that memory has no addresses.
template <detail::typed::AnyView V>
  requires Element<typename V::element_type>
Array as_array(const Device& device, const V& view, Owner owner = nullptr) {
  using T = typename V::element_type;
  const Array array =
      detail::typed::wrap_address(device, const_cast<std::remove_const_t<T>*>(view.pointer()),
                                  dtype_of<T>, view.shape(), view.strides(), std::move(owner));
  return std::is_const_v<T> ? array.read_only() : array;
}

}  // namespace crosscast
