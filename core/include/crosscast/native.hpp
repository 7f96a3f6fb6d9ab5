/// @file
/// For an application that also talks to a device's driver itself. docs/devices.md says what each
/// handle is on each backend. All of these throw Error if the backend has no such thing.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "crosscast/array.hpp"
#include "crosscast/detail/export.hpp"
#include "crosscast/device.hpp"
#include "crosscast/runtime.hpp"
#include "crosscast/stream.hpp"

namespace crosscast {

/// How an array lies in the application's memory.
struct NativeOptions {
  std::int64_t offset = 0;     ///< Bytes from the handle to the element at index zero.
  Dims byte_strides = {};      ///< None means row-major.
  std::string container = {};  ///< One of DeviceInfo::containers. Empty means the default.
  Owner owner = nullptr;       ///< Kept for as long as the array or a view of it is.
};

/// Shows the application's device memory as an array, without copying it or taking it over.
/// Array::native is the way back.
CROSSCAST_API Array wrap_native(const Device& device, void* handle, DType dtype, const Dims& shape,
                                const NativeOptions& options = {});

/// Queues Crosscast's work on the application's own stream, in order with the application's.
CROSSCAST_API Stream wrap_native_stream(const Device& device, void* handle, Owner owner = nullptr);

/// The device behind one of the application's streams, opened inside the application's own driver
/// context, so that the two can share memory. It stays open for as long as the runtime lives.
CROSSCAST_API Device adopt_device(const Runtime& runtime, std::string_view backend,
                                  void* stream_handle);

/// One of the driver's objects behind a device: "context" or "device". Crosscast still owns it.
CROSSCAST_API void* native_handle(const Device& device, std::string_view name);
CROSSCAST_API void* native_handle(const Stream& stream);

}  // namespace crosscast
