#include "memory.hpp"

#include <array>
#include <string>

namespace crosscast::cuda {
namespace {

using kit::MemoryKind;

[[noreturn]] void refuse(const std::string& why) { throw sdk::Failure(XC_INVALID_ARGUMENT, why); }

}  // namespace

MemoryKind Allocation::kind() const {
  if (is_managed != 0) return MemoryKind::managed;
  return type == CU_MEMORYTYPE_HOST ? MemoryKind::pinned : MemoryKind::device;
}

std::optional<Allocation> allocation_at(const DriverApi& api, CUdeviceptr address) {
  Allocation found;
  std::array names{CU_POINTER_ATTRIBUTE_MEMORY_TYPE,      CU_POINTER_ATTRIBUTE_IS_MANAGED,
                   CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL,   CU_POINTER_ATTRIBUTE_CONTEXT,
                   CU_POINTER_ATTRIBUTE_RANGE_START_ADDR, CU_POINTER_ATTRIBUTE_RANGE_SIZE};
  std::array<void*, names.size()> values{&found.type,    &found.is_managed,
                                         &found.ordinal, static_cast<void*>(&found.context),
                                         &found.start,   &found.size};
  call(api, &DriverApi::cuPointerGetAttributes, static_cast<unsigned>(names.size()), names.data(),
       values.data(), address);
  return found.type != 0 ? std::optional(found) : std::nullopt;
}

const char* container_of(MemoryKind kind) {
  if (kind == MemoryKind::device) return memory_model.device_container;
  return kind == MemoryKind::pinned ? memory_model.pinned_container
                                    : memory_model.managed_container;
}

void* allocate_memory(const Context& context, MemoryKind kind, std::int64_t size) {
  if (kind == MemoryKind::pinned) {
    void* address = nullptr;
    context.call(&DriverApi::cuMemHostAlloc, &address, size, unsigned{CU_MEMHOSTALLOC_PORTABLE});
    return address;
  }
  CUdeviceptr address = 0;
  if (kind == MemoryKind::managed) {
    context.call(&DriverApi::cuMemAllocManaged, &address, size, CU_MEM_ATTACH_GLOBAL);
  } else {
    context.call(&DriverApi::cuMemAlloc, &address, size);
  }
  return reinterpret_cast<void*>(address);
}

void release_memory(const Context& context, MemoryKind kind, void* handle) noexcept {
  if (kind == MemoryKind::pinned) {
    context.attempt(&DriverApi::cuMemFreeHost, handle);
  } else {
    context.attempt(&DriverApi::cuMemFree, reinterpret_cast<CUdeviceptr>(handle));
  }
}

std::int64_t inspect_memory(const Context& context, int ordinal, MemoryKind kind, void* handle) {
  const auto address = reinterpret_cast<CUdeviceptr>(handle);
  const Allocation found = allocation_at(context.api(), address).value_or(Allocation());
  if (address - found.start >= found.size) {
    refuse("the address is in no CUDA allocation; for ordinary host memory, use Runtime::wrap");
  }
  const bool can_serve =
      found.kind() == kind || (found.is_managed != 0 && kind == MemoryKind::device);
  if (!can_serve) {
    refuse(std::string("the memory is ") + container_of(found.kind()) + ", not " +
           container_of(kind) + "; name that container");
  }
  // Every context can use the other two kinds.
  const bool is_bound = found.kind() == MemoryKind::device;
  if (is_bound && found.ordinal != ordinal) {
    refuse("the memory is on CUDA device " + std::to_string(found.ordinal) + ", not " +
           std::to_string(ordinal) + "; wrap it there");
  }
  if (is_bound && found.context != nullptr && found.context != context.handle()) {
    refuse(
        "the memory belongs to another context; allocate it in the device's primary context, as "
        "the CUDA runtime does");
  }
  return static_cast<std::int64_t>(found.start + found.size - address);
}

}  // namespace crosscast::cuda
