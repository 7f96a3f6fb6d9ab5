// The driver's functions for starting, for errors, for devices and for contexts.
#include <cuda.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstdio>
#include <map>

#include "launch_limits.hpp"
#include "machine.hpp"

using namespace fake_cuda;

namespace {

struct ErrorText {
  CUresult error;
  const char* name;
  const char* description;
};

#define ERROR_TEXT(error, description) \
  ErrorText { error, #error, description }
constexpr std::array error_texts{
    ERROR_TEXT(CUDA_SUCCESS, "it worked"),
    ERROR_TEXT(CUDA_ERROR_INVALID_VALUE, "an argument is wrong"),
    ERROR_TEXT(CUDA_ERROR_OUT_OF_MEMORY, "out of memory"),
    ERROR_TEXT(CUDA_ERROR_NOT_INITIALIZED, "the driver has not started"),
    ERROR_TEXT(CUDA_ERROR_NO_DEVICE, "there is no GPU"),
    ERROR_TEXT(CUDA_ERROR_INVALID_DEVICE, "there is no such GPU"),
    ERROR_TEXT(CUDA_ERROR_INVALID_IMAGE, "the image cannot be read"),
    ERROR_TEXT(CUDA_ERROR_INVALID_CONTEXT, "the context is wrong"),
    ERROR_TEXT(CUDA_ERROR_NO_BINARY_FOR_GPU, "the image is for another GPU"),
    ERROR_TEXT(CUDA_ERROR_INVALID_HANDLE, "a handle is wrong"),
    ERROR_TEXT(CUDA_ERROR_NOT_FOUND, "there is no such thing"),
    ERROR_TEXT(CUDA_ERROR_ILLEGAL_ADDRESS, "a kernel left its memory"),
    ERROR_TEXT(CUDA_ERROR_MISALIGNED_ADDRESS, "a kernel made a misaligned access"),
    ERROR_TEXT(CUDA_ERROR_LAUNCH_FAILED, "a kernel crashed"),
    ERROR_TEXT(CUDA_ERROR_SYSTEM_DRIVER_MISMATCH, "the driver's two halves do not match"),
    ERROR_TEXT(CUDA_ERROR_UNKNOWN, "something went wrong")};
#undef ERROR_TEXT

/// Like the driver, it gives null for an error that it does not know.
CUresult describe(CUresult error, const char* ErrorText::* part, const char** text) {
  const auto* found = std::ranges::find(error_texts, error, &ErrorText::error);
  *text = found == error_texts.end() ? nullptr : found->*part;
  return *text == nullptr ? CUDA_ERROR_INVALID_VALUE : CUDA_SUCCESS;
}

int attribute_of(const Gpu& gpu, CUdevice_attribute attribute) {
  const std::map<CUdevice_attribute, std::size_t> values{
      {CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, gpu.architecture / 10},
      {CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, gpu.architecture % 10},
      {CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT, gpu.multiprocessors},
      {CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK, max_block_threads},
      {CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_X, max_block_size.x},
      {CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_X, max_grid_size.x},
      {CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK, max_shared_bytes},
      {CU_DEVICE_ATTRIBUTE_UNIFIED_ADDRESSING, 1},
      {CU_DEVICE_ATTRIBUTE_MANAGED_MEMORY, 1},
      {CU_DEVICE_ATTRIBUTE_CONCURRENT_MANAGED_ACCESS, gpu.has_concurrent_managed_access}};
  require(values.contains(attribute), CUDA_ERROR_INVALID_VALUE,
          "the fake driver does not know the attribute");
  return static_cast<int>(values.at(attribute));
}

Context& primary_context(Machine& machine, CUdevice device) {
  machine.gpu(device);
  return machine.contexts.at(machine.primary_contexts[device]);
}

}  // namespace

CUresult cuGetErrorName(CUresult error, const char** name) {
  return describe(error, &ErrorText::name, name);
}

CUresult cuGetErrorString(CUresult error, const char** description) {
  return describe(error, &ErrorText::description, description);
}

CUresult cuInit(unsigned flags) {
  return driver_call(__func__, Role::start, [&](Machine& machine) {
    require(flags == 0, CUDA_ERROR_INVALID_VALUE, "the flags must be zero");
    if (machine.setup.gpus.empty()) throw Refusal{CUDA_ERROR_NO_DEVICE};
    machine.initialized_in = ::getpid();
  });
}

CUresult cuDriverGetVersion(int* version) {
  return driver_call(__func__, Role::start,
                     [&](Machine& machine) { give(version, machine.setup.driver_version); });
}

CUresult cuDeviceGetCount(int* count) {
  return driver_call(__func__, Role::lookup,
                     [&](Machine& machine) { give(count, machine.setup.gpus.size()); });
}

CUresult cuDeviceGet(CUdevice* device, int ordinal) {
  return driver_call(__func__, Role::lookup, [&](Machine& machine) {
    machine.gpu(ordinal);
    give(device, ordinal);
  });
}

CUresult cuDeviceGetName(char* name, int length, CUdevice device) {
  return driver_call(__func__, Role::lookup, [&](Machine& machine) {
    require(name != nullptr && length > 0, CUDA_ERROR_INVALID_VALUE, "the name has no room");
    std::snprintf(name, length, "%s", machine.gpu(device).name.c_str());
  });
}

CUresult cuDeviceTotalMem(std::size_t* bytes, CUdevice device) {
  return driver_call(__func__, Role::lookup,
                     [&](Machine& machine) { give(bytes, machine.gpu(device).memory); });
}

CUresult cuDeviceGetAttribute(int* value, CUdevice_attribute attribute, CUdevice device) {
  return driver_call(__func__, Role::lookup, [&](Machine& machine) {
    give(value, attribute_of(machine.gpu(device), attribute));
  });
}

CUresult cuDeviceCanAccessPeer(int* can_access, CUdevice device, CUdevice peer) {
  return driver_call(__func__, Role::lookup, [&](Machine& machine) {
    const bool differ = &machine.gpu(device) != &machine.gpu(peer);
    give(can_access, differ && machine.setup.has_peer_access);
  });
}

CUresult cuDevicePrimaryCtxRetain(CUcontext* handle, CUdevice device) {
  return driver_call(__func__, Role::work, [&](Machine& machine) {
    Context& context = primary_context(machine, device);
    give(handle, context.handle);
    ++context.references;
  });
}

CUresult cuDevicePrimaryCtxRelease(CUdevice device) {
  return driver_call(__func__, Role::conclude, [&](Machine& machine) {
    Context& context = primary_context(machine, device);
    require(context.references > 0, CUDA_ERROR_INVALID_CONTEXT, "the context is not retained");
    if (--context.references == 0) machine.clear(context);
  });
}

CUresult cuCtxDestroy(CUcontext handle) {
  return driver_call(__func__, Role::conclude, [&](Machine& machine) {
    Context& context = machine.usable(handle);
    require(!context.is_primary, CUDA_ERROR_INVALID_CONTEXT, "a primary context is only released");
    std::vector<CUcontext>& stack = machine.context_stack();
    if (!stack.empty() && stack.back() == handle) stack.pop_back();
    context.references = 0;
    machine.clear(context);
  });
}

CUresult cuCtxPushCurrent(CUcontext handle) {
  return driver_call(__func__, Role::lookup, [&](Machine& machine) {
    machine.context_stack().push_back(machine.usable(handle).handle);
  });
}

CUresult cuCtxPopCurrent(CUcontext* handle) {
  return driver_call(__func__, Role::pop, [&](Machine& machine) {
    std::vector<CUcontext>& stack = machine.context_stack();
    require(!stack.empty(), CUDA_ERROR_INVALID_CONTEXT, "no context is current");
    if (handle != nullptr) *handle = stack.back();
    stack.pop_back();
  });
}

CUresult cuCtxGetCurrent(CUcontext* handle) {
  return driver_call(__func__, Role::lookup, [&](Machine& machine) {
    const std::vector<CUcontext>& stack = machine.context_stack();
    give(handle, stack.empty() ? nullptr : stack.back());
  });
}

/// The stream that was given work last runs first, so that work which nothing has put in order does
/// not run in the order of its calls by luck.
CUresult cuCtxSynchronize() {
  return driver_call(__func__, Role::conclude, [&](Machine& machine) {
    std::vector<std::shared_ptr<Stream>> streams = machine.current().streams;
    std::ranges::sort(streams, std::greater(), &Stream::last_submission);
    for (const auto& stream : streams) stream->end().reach();
  });
}

CUresult cuCtxEnablePeerAccess(CUcontext peer_handle, unsigned flags) {
  return driver_call(__func__, Role::work, [&](Machine& machine) {
    Context& context = machine.current();
    const Context& peer = machine.usable(peer_handle);
    require(&peer != &context, CUDA_ERROR_INVALID_CONTEXT, "a context is not its own peer");
    require(flags == 0, CUDA_ERROR_INVALID_VALUE, "the flags must be zero");
    if (!machine.setup.has_peer_access) throw Refusal{CUDA_ERROR_PEER_ACCESS_UNSUPPORTED};
    if (!context.peers.insert(&peer).second) throw Refusal{CUDA_ERROR_PEER_ACCESS_ALREADY_ENABLED};
  });
}
