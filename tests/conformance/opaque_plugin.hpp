// The least that a device plugin can be: memory that the host cannot address, and no copy entries.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <vector>

#include "crosscast/abi.h"

namespace crosscast::testing {

inline xc_status opaque_plugin(const xc_host* host, xc_sink* /*sink*/) {
  using Memory = std::vector<std::byte>;
  static constexpr auto start_of = [](const xc_transfer* transfer) {
    return static_cast<Memory*>(transfer->handle)->data() + transfer->offset;
  };

  xc_plugin plugin{};
  plugin.struct_size = sizeof plugin;
  plugin.abi_major = XC_ABI_MAJOR;
  plugin.open = [](void*, std::int32_t, xc_device** device, xc_sink*) -> xc_status {
    *device = reinterpret_cast<xc_device*>(new std::byte);
    return XC_OK;
  };
  plugin.close = [](xc_device* device) { delete reinterpret_cast<std::byte*>(device); };
  plugin.allocate = [](xc_device*, xc_container, std::int64_t size, void** handle,
                       xc_sink*) -> xc_status {
    *handle = new Memory(size);
    return XC_OK;
  };
  plugin.release = [](xc_device*, xc_container, void* handle) {
    delete static_cast<Memory*>(handle);
  };
  plugin.upload = [](const xc_transfer* transfer, xc_sink*) -> xc_status {
    std::memcpy(start_of(transfer), transfer->host, transfer->size);
    return XC_OK;
  };
  plugin.download = [](const xc_transfer* transfer, xc_sink*) -> xc_status {
    std::memcpy(transfer->host, start_of(transfer), transfer->size);
    return XC_OK;
  };
  if (const xc_status status = host->register_plugin(host, &plugin); status != XC_OK) return status;

  xc_device_info device{};
  device.struct_size = sizeof device;
  device.description = "Opaque memory";
  device.max_allocation = 1 << 30;
  const xc_container_info container{sizeof container, "opaque.memory", 0};
  const xc_status status = host->register_container(host, &container, &device.container);
  return status == XC_OK ? host->register_device(host, &device) : status;
}

}  // namespace crosscast::testing
