// The three kinds of memory. See kit::Driver for the contracts.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>

#include "context.hpp"
#include "crosscast/kit/driver.hpp"

namespace crosscast::cuda {

inline constexpr kit::MemoryModel memory_model{.device_container = "cuda.device",
                                               .pinned_container = "cuda.pinned",
                                               .managed_container = "cuda.managed",
                                               .handles_are_addresses = true,
                                               .has_peer_copies = true};

const char* container_of(kit::MemoryKind kind);

/// What the driver knows of an address.
struct Allocation {
  unsigned type = 0;
  unsigned is_managed = 0;
  int ordinal = 0;
  CUcontext context = nullptr;  ///< Null for memory of no one context, such as a pool's.
  CUdeviceptr start = 0;
  std::size_t size = 0;

  kit::MemoryKind kind() const;
};
/// It needs no context, and gives nothing for an address that is not CUDA's.
std::optional<Allocation> allocation_at(const DriverApi& api, CUdeviceptr address);

void* allocate_memory(const Context& context, kit::MemoryKind kind, std::int64_t size);
void release_memory(const Context& context, kit::MemoryKind kind, void* handle) noexcept;
/// `ordinal` is the number of the context's device.
std::int64_t inspect_memory(const Context& context, int ordinal, kit::MemoryKind kind,
                            void* handle);

}  // namespace crosscast::cuda
