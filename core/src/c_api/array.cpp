// Making arrays, describing them, and views of them.
#include <cstdint>
#include <memory>
#include <string>

#include "c_api/release_callback.hpp"
#include "crosscast/creation.hpp"
#include "crosscast/detail/c_api/errors.hpp"
#include "crosscast/native.hpp"

using namespace crosscast;
using namespace crosscast::c_api;

namespace {

/// As wrap_native, for the one device that has no driver.
Array wrap_host(const Runtime& runtime, void* memory, DType dtype, const Dims& shape,
                const NativeOptions& options) {
  if (!options.container.empty() && options.container != "host") {
    throw BadArgument("options.container",
                      "is " + options.container + ", but the cpu has only the container host");
  }
  auto* first = reinterpret_cast<void*>(reinterpret_cast<std::uintptr_t>(memory) + options.offset);
  return runtime.wrap_bytes(first, dtype, shape, options.byte_strides, options.owner);
}

std::uint64_t flags_of(const Array& array) {
  std::uint64_t flags = 0;
  if (array.is_writable()) flags |= CROSSCAST_ARRAY_WRITABLE;
  if (array.is_contiguous()) flags |= CROSSCAST_ARRAY_CONTIGUOUS;
  if (array.is_host_accessible()) flags |= CROSSCAST_ARRAY_HOST_ACCESSIBLE;
  return flags;
}

}  // namespace

crosscast_status crosscast_array_create(crosscast_device* device, xc_dtype dtype, int32_t rank,
                                        const int64_t* shape,
                                        const crosscast_array_options* options,
                                        crosscast_array** result, crosscast_error** error) {
  return produce(result, error, [&] {
    return empty(value_of(device, "device").device, dims_of(rank, shape, "shape"),
                 dtype_numbered(dtype), text_or_empty(options_of(options).container));
  });
}

crosscast_status crosscast_array_wrap(crosscast_device* device, void* memory, xc_dtype dtype,
                                      int32_t rank, const int64_t* shape, const int64_t* strides,
                                      const crosscast_wrap_options* options,
                                      crosscast_array** result, crosscast_error** error) {
  return produce(result, error, [&] {
    const Device& home = value_of(device, "device").device;
    const DType element = dtype_numbered(dtype);
    const Dims extents = dims_of(rank, shape, "shape");
    if (element_count(extents) > 0) require_pointer(memory, "memory");
    const crosscast_wrap_options given = options_of(options);
    require_flags(given.flags, CROSSCAST_WRAP_READ_ONLY);

    const auto owner = std::make_shared<ReleaseCallback>();
    const NativeOptions layout{
        .offset = given.offset,
        .byte_strides = strides != nullptr ? dims_of(rank, strides, "strides") : Dims{},
        .container = std::string(text_or_empty(given.container)),
        .owner = owner};
    const Runtime runtime = home.runtime();
    Array array = home == runtime.cpu() ? wrap_host(runtime, memory, element, extents, layout)
                                        : wrap_native(home, memory, element, extents, layout);
    if ((given.flags & CROSSCAST_WRAP_READ_ONLY) != 0) array = array.read_only();
    owner->arm(given.release, given.context);
    return array;
  });
}

crosscast_status crosscast_array_get_info(crosscast_array* array, crosscast_array_info* info,
                                          crosscast_error** error) {
  return guard(error, [&] {
    const Array& described = value_of(array, "array");
    write_info(info, {.dtype = described.dtype().id(),
                      .rank = described.rank(),
                      .shape = described.shape().data(),
                      .strides = described.byte_strides().data(),
                      .element_count = described.size(),
                      .container = described.container().c_str(),
                      .flags = flags_of(described)});
  });
}

crosscast_status crosscast_array_get_device(crosscast_array* array, crosscast_device** result,
                                            crosscast_error** error) {
  return produce(result, error, [&] { return value_of(array, "array").device(); });
}

crosscast_status crosscast_array_get_memory(crosscast_array* array, crosscast_memory_info* info,
                                            crosscast_error** error) {
  return guard(error, [&] {
    const Array& described = value_of(array, "array");
    const NativeMemory native = described.native();
    const bool has_address = described.is_host_accessible() && described.size() > 0;
    write_info(info, {.address = has_address ? const_cast<void*>(described.data()) : nullptr,
                      .memory = native.handle,
                      .offset = native.offset});
  });
}

crosscast_status crosscast_array_index(crosscast_array* array, int32_t axis, int64_t position,
                                       crosscast_array** result, crosscast_error** error) {
  return produce(result, error, [&] { return value_of(array, "array").index(axis, position); });
}

crosscast_status crosscast_array_slice(crosscast_array* array, int32_t axis, int64_t start,
                                       int64_t stop, int64_t step, crosscast_array** result,
                                       crosscast_error** error) {
  return produce(result, error,
                 [&] { return value_of(array, "array").slice(axis, {start, stop, step}); });
}

crosscast_status crosscast_array_permute(crosscast_array* array, int32_t rank, const int64_t* order,
                                         crosscast_array** result, crosscast_error** error) {
  return produce(result, error,
                 [&] { return value_of(array, "array").permute(dims_of(rank, order, "order")); });
}

crosscast_status crosscast_array_reshape(crosscast_array* array, int32_t rank, const int64_t* shape,
                                         crosscast_array** result, crosscast_error** error) {
  return produce(result, error,
                 [&] { return value_of(array, "array").reshape(dims_of(rank, shape, "shape")); });
}

crosscast_status crosscast_array_broadcast(crosscast_array* array, int32_t rank,
                                           const int64_t* shape, crosscast_array** result,
                                           crosscast_error** error) {
  return produce(result, error,
                 [&] { return value_of(array, "array").broadcast(dims_of(rank, shape, "shape")); });
}

crosscast_status crosscast_array_reinterpret(crosscast_array* array, xc_dtype dtype,
                                             crosscast_array** result, crosscast_error** error) {
  return produce(result, error,
                 [&] { return value_of(array, "array").reinterpret(dtype_numbered(dtype)); });
}

crosscast_status crosscast_array_read_only(crosscast_array* array, crosscast_array** result,
                                           crosscast_error** error) {
  return produce(result, error, [&] { return value_of(array, "array").read_only(); });
}

crosscast_status crosscast_array_real(crosscast_array* array, crosscast_array** result,
                                      crosscast_error** error) {
  return produce(result, error, [&] { return value_of(array, "array").real(); });
}

crosscast_status crosscast_array_imag(crosscast_array* array, crosscast_array** result,
                                      crosscast_error** error) {
  return produce(result, error, [&] { return value_of(array, "array").imag(); });
}
