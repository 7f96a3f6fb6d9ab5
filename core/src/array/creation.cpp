#include "crosscast/creation.hpp"

#include <algorithm>
#include <cstdlib>
#include <memory>

#include "array/array_state.hpp"
#include "array/assignment.hpp"
#include "crosscast/error.hpp"
#include "crosscast/sdk/detail/host_memory.hpp"

namespace crosscast {
namespace {

using detail::Access;
using detail::ElementBytes;
using detail::Storage;

/// A contiguous array over the storage that `make_storage` gives for its size in bytes.
template <class MakeStorage>
Array make_contiguous(const Dims& shape, DType dtype, const MakeStorage& make_storage) {
  const std::int64_t size = detail::multiply(element_count(shape), dtype.size(), shape);
  Dims strides = detail::contiguous_strides(shape, dtype.size());
  return detail::make_array({make_storage(size), dtype, shape, std::move(strides)});
}

ElementBytes element_for(const Device& device, Scalar value, OptionalDType dtype, Mode mode) {
  return ElementBytes::of(value).to(Access::state(device)->runtime(),
                                    dtype.value_or(value.dtype()).lane_dtype(), mode);
}

/// calloc leaves it to the system to clear a large block's pages, when each is first used.
std::shared_ptr<Storage> zeroed_on_host(const std::shared_ptr<detail::DeviceState>& host,
                                        std::int64_t size) {
  constexpr std::size_t cache_line = 64;
  std::size_t room = size + cache_line;
  void* first = std::calloc(room, 1);
  if (first == nullptr) {
    throw Error(ErrorCode::out_of_memory,
                host->name() + ": cannot allocate " + std::to_string(size) + " bytes");
  }
  Owner owner(first, [](void* memory) { std::free(memory); });
  std::align(cache_line, size, first, room);
  sdk::detail::prefer_huge_pages(first, size);
  return std::make_shared<Storage>(host, host->container(), detail::Memory{first, size},
                                   std::move(owner));
}

}  // namespace

Array empty(const Device& device, const Dims& shape, DType dtype, std::string_view container) {
  const auto& owner = Access::state(device);
  return make_contiguous(shape, dtype, [&](std::int64_t size) {
    return std::make_shared<Storage>(owner.shared(), owner->container(container), size);
  });
}

Array full(const Device& device, const Dims& shape, Scalar value, OptionalDType dtype, Mode mode) {
  const ElementBytes element = element_for(device, value, dtype, mode);
  const auto& owner = Access::state(device);
  const bool is_zero = std::ranges::count(element.bytes, std::byte{}) == std::ssize(element.bytes);
  if (is_zero && owner->container().id == XC_CONTAINER_HOST && element_count(shape) > 0) {
    return make_contiguous(shape, dtype.value_or(element.dtype),
                           [&](std::int64_t size) { return zeroed_on_host(owner.shared(), size); });
  }
  Array array = empty(device, shape, dtype.value_or(element.dtype));
  detail::fill(detail::state_of(array.as_lanes()), element, mode);
  return array;
}

Array constant(const Device& device, const Dims& shape, Scalar value, OptionalDType dtype,
               Mode mode) {
  if (dtype && dtype->lanes() > 1) return full(device, shape, value, dtype, mode);
  const ElementBytes element = element_for(device, value, dtype, mode);
  return make_contiguous(shape, element.dtype, [&](std::int64_t size) {
    return std::make_shared<Storage>(Access::state(device).shared(), size, element);
  });
}

namespace detail {

Array from_buffer(const Device& device, const void* values, DType values_dtype, const Dims& shape,
                  OptionalDType dtype, Mode mode) {
  return device.runtime()
      .wrap_bytes(values, values_dtype, shape)
      .to(device, dtype.value_or(values_dtype), mode);
}

void throw_ragged(std::size_t axis, std::int64_t first, std::int64_t other) {
  throw Error(ErrorCode::invalid_argument, "the values are ragged: axis " + std::to_string(axis) +
                                               " has the lengths " + std::to_string(first) +
                                               " and " + std::to_string(other) +
                                               "; copy_flat takes ragged data");
}

void throw_missing_index(const Dims& index) {
  throw Error(ErrorCode::invalid_argument, "the map has no value for index " + to_string(index));
}

void throw_extra_indices(const Dims& shape, std::int64_t given) {
  throw Error(ErrorCode::out_of_bounds, "the map has " + std::to_string(given) +
                                            " values, more than shape " + to_string(shape) +
                                            " has elements");
}

}  // namespace detail
}  // namespace crosscast
