// The three kinds of memory. See kit::Driver for the contracts.
#pragma once

#include <cstdint>

#include "context.hpp"
#include "crosscast/kit/driver.hpp"

namespace crosscast::cuda {

inline constexpr kit::MemoryModel memory_model{.device_container = "cuda.device",
                                               .pinned_container = "cuda.pinned",
                                               .managed_container = "cuda.managed",
                                               .handles_are_addresses = true,
                                               .has_peer_copies = true};

void* allocate_memory(const Context& context, kit::MemoryKind kind, std::int64_t size);
void release_memory(const Context& context, kit::MemoryKind kind, void* handle) noexcept;
/// `ordinal` is the number of the context's device.
std::int64_t inspect_memory(const Context& context, int ordinal, kit::MemoryKind kind,
                            void* handle);

}  // namespace crosscast::cuda
