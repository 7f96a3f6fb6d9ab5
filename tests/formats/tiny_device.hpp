// A backend whose one device has 8 KiB of memory, and counts the values that it converts.
#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <cstring>

#include "crosscast/abi.h"
#include "crosscast/runtime.hpp"
#include "crosscast/sdk/scalar_cast.hpp"

namespace crosscast::testing::tiny_device {

inline constexpr std::int64_t memory = 8192;
inline constexpr std::int64_t max_allocation = 1000;

inline std::atomic<std::int64_t> values_converted = 0;
inline std::atomic<std::int64_t> allocations = 0;

inline std::byte* address(void* handle, std::int64_t offset) {
  return static_cast<std::byte*>(handle) + offset;
}

/// From float32 to float16, checked.
inline xc_status convert(void* /*context*/, const xc_copy* copy, xc_sink* /*sink*/) {
  const xc_layout& layout = *copy->layout;
  std::int64_t count = 1;
  for (std::int64_t axis = 0; axis < layout.rank; ++axis) count *= layout.extents[axis];

  for (std::int64_t number = 0; number < count; ++number) {
    std::byte* from = address(copy->source->handle, copy->source->offset);
    std::byte* to = address(copy->destination->handle, copy->destination->offset);
    std::int64_t index = layout.index_origin;
    for (std::int64_t axis = layout.rank, rest = number; axis-- > 0; rest /= layout.extents[axis]) {
      const std::int64_t step = rest % layout.extents[axis];
      from += step * copy->source->strides[axis];
      to += step * copy->destination->strides[axis];
      index += step * layout.index_strides[axis];
    }
    std::uint32_t bits = 0;
    std::memcpy(&bits, from, sizeof bits);
    const sdk::CastResult result = sdk::cast_bits(
        sdk::format_of(XC_FLOAT32), sdk::format_of(XC_FLOAT16), bits, XC_MODE_CHECKED);
    std::memcpy(to, &result.bits, 2);
    if (!result.fits && (copy->misfit->index < 0 || index < copy->misfit->index)) {
      copy->misfit->index = index;
      std::memcpy(copy->misfit->value, &bits, sizeof bits);
    }
  }
  values_converted += count;
  return copy->misfit->index < 0 ? XC_OK : XC_DOES_NOT_FIT;
}

inline xc_plugin functions() {
  xc_plugin plugin{};
  plugin.struct_size = sizeof plugin;
  plugin.abi_major = XC_ABI_MAJOR;
  plugin.open = [](void*, std::int32_t, xc_device** device, xc_sink*) -> xc_status {
    *device = reinterpret_cast<xc_device*>(&allocations);
    return XC_OK;
  };
  plugin.close = [](xc_device*) {};
  plugin.allocate = [](xc_device*, xc_container, std::int64_t size, void** handle,
                       xc_sink*) -> xc_status {
    if (size > max_allocation || allocations >= memory / max_allocation) return XC_OUT_OF_MEMORY;
    ++allocations;
    *handle = std::malloc(size);
    return XC_OK;
  };
  plugin.release = [](xc_device*, xc_container, void* handle) {
    --allocations;
    std::free(handle);
  };
  plugin.upload = [](const xc_transfer* transfer, xc_sink*) -> xc_status {
    std::memcpy(address(transfer->handle, transfer->offset), transfer->host, transfer->size);
    return XC_OK;
  };
  plugin.download = [](const xc_transfer* transfer, xc_sink*) -> xc_status {
    std::memcpy(transfer->host, address(transfer->handle, transfer->offset), transfer->size);
    return XC_OK;
  };
  return plugin;
}

inline xc_status init(const xc_host* host, xc_sink* /*sink*/) {
  const xc_plugin plugin = functions();
  host->register_plugin(host, &plugin);

  const xc_container_info container{sizeof container, "tiny.memory", 0};
  xc_device_info device{sizeof device, "A tiny device", nullptr, memory, max_allocation, 0, 0, 0};
  host->register_container(host, &container, &device.container);
  host->register_device(host, &device);

  xc_copy_entry entry{};
  entry.struct_size = sizeof entry;
  entry.source_container = entry.destination_container = device.container;
  entry.source_dtype = XC_FLOAT32;
  entry.destination_dtype = XC_FLOAT16;
  entry.mode = XC_MODE_CHECKED;
  entry.copy = convert;
  return host->register_copy(host, &entry);
}

/// A runtime with this as its default device.
inline Runtime runtime() {
  return Runtime(Config{.backends = std::vector{BackendConfig{.name = "tiny", .entry = init}},
                        .default_device = "tiny"});
}

}  // namespace crosscast::testing::tiny_device
