// The driver's functions for allocating, inspecting and copying memory.
#include <cuda.h>

#include <algorithm>
#include <cstring>

#include "machine.hpp"

using namespace fake_cuda;
using Kind = Allocation::Kind;

namespace {

/// Device addresses start where no process has pages, so host code that uses one crashes. None is
/// given out twice.
constexpr CUdeviceptr first_device_address = CUdeviceptr{1} << 54;

CUdeviceptr address_of(const void* pointer) { return reinterpret_cast<CUdeviceptr>(pointer); }

CUdeviceptr allocate(Machine& machine, Kind kind, std::size_t size) {
  static CUdeviceptr next_device_address = first_device_address;
  Context& context = machine.current();
  require(size > 0, CUDA_ERROR_INVALID_VALUE, "the size is zero");
  // Pinned and managed memory have only the bound that keeps a test from exhausting the machine.
  const std::size_t used = kind == Kind::device ? machine.allocated_bytes(context.device) : 0;
  if (size > machine.gpu(context.device).memory - used) throw Refusal{CUDA_ERROR_OUT_OF_MEMORY};

  const auto allocation = std::make_shared<Allocation>(kind, context, size, next_device_address);
  next_device_address += (size / Allocation::alignment + 2) * Allocation::alignment;
  return machine.allocations.emplace(allocation->address(), allocation).first->first;
}

void release(Machine& machine, CUdeviceptr address, bool is_pinned) {
  const auto found = machine.allocations.find(address);
  require(found != machine.allocations.end(), CUDA_ERROR_INVALID_VALUE,
          "no allocation starts at the address");
  require((found->second->kind == Kind::pinned) == is_pinned, CUDA_ERROR_INVALID_VALUE,
          "another function frees this kind of memory");
  machine.require_current(found->second->context);
  const auto allocation = std::move(machine.allocations.extract(found).mapped());
  // The driver may wait here, but does not promise to.
  require(allocation.use_count() == 1, CUDA_SUCCESS, "queued work still uses the memory");
  require(allocation->has_clean_margins(), CUDA_SUCCESS, "something wrote beside the memory");
}

/// One end of a copy.
struct Range {
  std::shared_ptr<Allocation> allocation;  ///< Null for pageable memory.
  std::byte* bytes;

  bool is_on_host() const { return !allocation || allocation->kind == Kind::pinned; }
};

Range range_at(const Machine& machine, CUdeviceptr address, std::size_t size) {
  const auto allocation = machine.find(address);
  if (!allocation) {
    require(address != 0 && address < first_device_address, CUDA_ERROR_INVALID_VALUE,
            "the address is in no allocation");
    return {nullptr, reinterpret_cast<std::byte*>(address)};
  }
  require(size <= allocation->size - (address - allocation->address()), CUDA_ERROR_INVALID_VALUE,
          "the range runs past its allocation");
  return {allocation, allocation->bytes_at(address)};
}

Range range_in(Machine& machine, CUcontext context, CUdeviceptr address, std::size_t size) {
  Range range = range_at(machine, address, size);
  require(!range.is_on_host() && range.allocation->context == &machine.usable(context),
          CUDA_ERROR_INVALID_VALUE, "the memory is not that context's device memory");
  return range;
}

void queue_copy(Machine& machine, Stream& stream, const Range& to, const Range& from,
                std::size_t size) {
  const auto [low, high] = std::minmax({address_of(to.bytes), address_of(from.bytes)});
  require(high - low >= size, CUDA_ERROR_INVALID_VALUE, "the two ranges overlap");
  machine.submit(stream, [to, from, size] { std::memcpy(to.bytes, from.bytes, size); });
}

void note_transfer(Machine& machine, const Stream& stream, const Range& host, std::size_t size) {
  const bool overlaps = std::ranges::any_of(stream.context->streams, [&](const auto& other) {
    return other.get() != &stream && other->size() > 0;
  });
  machine.history.transfers.push_back({size, host.bytes, host.allocation != nullptr, overlaps});
}

/// With a null allocation, it gives the zero that the driver gives for an unknown pointer.
void read_attribute(const Allocation* allocation, CUpointer_attribute attribute, void* value) {
  const bool known = allocation != nullptr;
  switch (attribute) {
    case CU_POINTER_ATTRIBUTE_CONTEXT:
      return give(static_cast<CUcontext*>(value), known ? allocation->context->handle : nullptr);
    case CU_POINTER_ATTRIBUTE_MEMORY_TYPE: {
      const bool is_pinned = known && allocation->kind == Kind::pinned;
      const unsigned type = is_pinned ? CU_MEMORYTYPE_HOST : CU_MEMORYTYPE_DEVICE;
      return give(static_cast<unsigned*>(value), known ? type : 0);
    }
    case CU_POINTER_ATTRIBUTE_IS_MANAGED:
      return give(static_cast<unsigned*>(value), known && allocation->kind == Kind::managed);
    case CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL:
      return give(static_cast<int*>(value), known ? allocation->context->device : 0);
    case CU_POINTER_ATTRIBUTE_RANGE_START_ADDR:
      return give(static_cast<CUdeviceptr*>(value), known ? allocation->address() : 0);
    case CU_POINTER_ATTRIBUTE_RANGE_SIZE:
      return give(static_cast<std::size_t*>(value), known ? allocation->size : 0);
    default:
      throw Refusal{CUDA_ERROR_INVALID_VALUE, "the fake driver does not know the attribute"};
  }
}

}  // namespace

CUresult cuMemAlloc(CUdeviceptr* address, std::size_t size) {
  return driver_call(__func__, Role::work, [&](Machine& machine) {
    give(address, allocate(machine, Kind::device, size));
  });
}

CUresult cuMemAllocManaged(CUdeviceptr* address, std::size_t size, unsigned flags) {
  return driver_call(__func__, Role::work, [&](Machine& machine) {
    require(flags == CU_MEM_ATTACH_GLOBAL || flags == CU_MEM_ATTACH_HOST, CUDA_ERROR_INVALID_VALUE,
            "the flags are neither of the two that it takes");
    give(address, allocate(machine, Kind::managed, size));
  });
}

CUresult cuMemHostAlloc(void** pointer, std::size_t size, unsigned flags) {
  return driver_call(__func__, Role::work, [&](Machine& machine) {
    constexpr unsigned known =
        CU_MEMHOSTALLOC_PORTABLE | CU_MEMHOSTALLOC_DEVICEMAP | CU_MEMHOSTALLOC_WRITECOMBINED;
    require((flags & ~known) == 0, CUDA_ERROR_INVALID_VALUE, "a flag is unknown");
    give(pointer, reinterpret_cast<void*>(allocate(machine, Kind::pinned, size)));
  });
}

CUresult cuMemFree(CUdeviceptr address) {
  return driver_call(__func__, Role::conclude,
                     [&](Machine& machine) { release(machine, address, /*is_pinned=*/false); });
}

CUresult cuMemFreeHost(void* pointer) {
  return driver_call(__func__, Role::conclude, [&](Machine& machine) {
    release(machine, address_of(pointer), /*is_pinned=*/true);
  });
}

CUresult cuPointerGetAttributes(unsigned count, CUpointer_attribute* attributes, void** values,
                                CUdeviceptr address) {
  return driver_call(__func__, Role::lookup, [&](Machine& machine) {
    const auto allocation = machine.find(address);
    for (unsigned k = 0; k < count; ++k) read_attribute(allocation.get(), attributes[k], values[k]);
  });
}

CUresult cuMemcpyAsync(CUdeviceptr destination, CUdeviceptr source, std::size_t size,
                       CUstream handle) {
  return driver_call(__func__, Role::work, [&](Machine& machine) {
    Stream& stream = machine.stream(handle);
    const Range to = range_at(machine, destination, size);
    const Range from = range_at(machine, source, size);
    queue_copy(machine, stream, to, from, size);
    if (to.is_on_host() != from.is_on_host()) {
      note_transfer(machine, stream, to.is_on_host() ? to : from, size);
    }
    const bool is_pageable = !to.allocation || !from.allocation;
    if ((to.is_on_host() && from.is_on_host()) ||
        (is_pageable && machine.setup.pageable_copies_block)) {
      stream.end().reach();
    }
  });
}

CUresult cuMemcpyPeerAsync(CUdeviceptr to, CUcontext to_context, CUdeviceptr from,
                           CUcontext from_context, std::size_t size, CUstream stream) {
  return driver_call(__func__, Role::work, [&](Machine& machine) {
    queue_copy(machine, machine.stream(stream), range_in(machine, to_context, to, size),
               range_in(machine, from_context, from, size), size);
  });
}
