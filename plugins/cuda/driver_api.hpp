// All that the plugin uses of libcuda, under the names that cuda.h gives it. The lists are macros
// so that tests/plugins/cuda/libraries_test.cpp can hold every row against that header.
#pragma once

#include <cstddef>
#include <cstdint>

#include "shared_library.hpp"

// NOLINTBEGIN(readability-identifier-naming)
struct CUctx_st;
struct CUevent_st;
struct CUfunc_st;
struct CUmod_st;
struct CUstream_st;

namespace crosscast::cuda {

using CUcontext = CUctx_st*;
using CUevent = CUevent_st*;
using CUfunction = CUfunc_st*;
using CUmodule = CUmod_st*;
using CUstream = CUstream_st*;
using CUdevice = int;
using CUdeviceptr = unsigned long long;

/// The handle CU_STREAM_PER_THREAD.
inline constexpr std::uintptr_t per_thread_stream = 2;

// clang-format off
#define CROSSCAST_CUDA_RESULTS(X) \
  X(CUDA_SUCCESS, 0) \
  X(CUDA_ERROR_INVALID_VALUE, 1) \
  X(CUDA_ERROR_OUT_OF_MEMORY, 2) \
  X(CUDA_ERROR_NOT_INITIALIZED, 3) \
  X(CUDA_ERROR_DEINITIALIZED, 4) \
  X(CUDA_ERROR_STUB_LIBRARY, 34) \
  X(CUDA_ERROR_DEVICE_UNAVAILABLE, 46) \
  X(CUDA_ERROR_NO_DEVICE, 100) \
  X(CUDA_ERROR_INVALID_DEVICE, 101) \
  X(CUDA_ERROR_DEVICE_NOT_LICENSED, 102) \
  X(CUDA_ERROR_INVALID_IMAGE, 200) \
  X(CUDA_ERROR_INVALID_CONTEXT, 201) \
  X(CUDA_ERROR_NO_BINARY_FOR_GPU, 209) \
  X(CUDA_ERROR_ECC_UNCORRECTABLE, 214) \
  X(CUDA_ERROR_INVALID_PTX, 218) \
  X(CUDA_ERROR_NVLINK_UNCORRECTABLE, 220) \
  X(CUDA_ERROR_JIT_COMPILER_NOT_FOUND, 221) \
  X(CUDA_ERROR_UNSUPPORTED_PTX_VERSION, 222) \
  X(CUDA_ERROR_JIT_COMPILATION_DISABLED, 223) \
  X(CUDA_ERROR_CONTAINED, 226) \
  X(CUDA_ERROR_INVALID_SOURCE, 300) \
  X(CUDA_ERROR_INVALID_HANDLE, 400) \
  X(CUDA_ERROR_NOT_READY, 600) \
  X(CUDA_ERROR_ILLEGAL_ADDRESS, 700) \
  X(CUDA_ERROR_LAUNCH_TIMEOUT, 702) \
  X(CUDA_ERROR_CONTEXT_IS_DESTROYED, 709) \
  X(CUDA_ERROR_ASSERT, 710) \
  X(CUDA_ERROR_HARDWARE_STACK_ERROR, 714) \
  X(CUDA_ERROR_ILLEGAL_INSTRUCTION, 715) \
  X(CUDA_ERROR_MISALIGNED_ADDRESS, 716) \
  X(CUDA_ERROR_INVALID_ADDRESS_SPACE, 717) \
  X(CUDA_ERROR_INVALID_PC, 718) \
  X(CUDA_ERROR_LAUNCH_FAILED, 719) \
  X(CUDA_ERROR_TENSOR_MEMORY_LEAK, 721) \
  X(CUDA_ERROR_SYSTEM_NOT_READY, 802) \
  X(CUDA_ERROR_SYSTEM_DRIVER_MISMATCH, 803) \
  X(CUDA_ERROR_COMPAT_NOT_SUPPORTED_ON_DEVICE, 804) \
  X(CUDA_ERROR_MPS_CONNECTION_FAILED, 805) \
  X(CUDA_ERROR_MPS_SERVER_NOT_READY, 807) \
  X(CUDA_ERROR_MPS_CLIENT_TERMINATED, 810) \
  X(CUDA_ERROR_EXTERNAL_DEVICE, 911)

#define CROSSCAST_CUDA_DEVICE_ATTRIBUTES(X) \
  X(CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT, 16) \
  X(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, 75) \
  X(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, 76) \
  X(CU_DEVICE_ATTRIBUTE_CONCURRENT_MANAGED_ACCESS, 89)

#define CROSSCAST_CUDA_POINTER_ATTRIBUTES(X) \
  X(CU_POINTER_ATTRIBUTE_CONTEXT, 1) \
  X(CU_POINTER_ATTRIBUTE_MEMORY_TYPE, 2) \
  X(CU_POINTER_ATTRIBUTE_IS_MANAGED, 8) \
  X(CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL, 9) \
  X(CU_POINTER_ATTRIBUTE_RANGE_START_ADDR, 11) \
  X(CU_POINTER_ATTRIBUTE_RANGE_SIZE, 12)

#define CROSSCAST_CUDA_FLAGS(X) \
  X(CU_EVENT_DISABLE_TIMING, 2) \
  X(CU_EVENT_WAIT_DEFAULT, 0) \
  X(CU_MEM_ATTACH_GLOBAL, 1) \
  X(CU_MEMHOSTALLOC_PORTABLE, 1) \
  X(CU_MEMORYTYPE_HOST, 1) \
  X(CU_STREAM_DEFAULT, 0)

/// Each has the same symbol in CUDA 12 and 13.
#define CROSSCAST_CUDA_FUNCTIONS(X) \
  X(cuInit, "", CUresult(unsigned)) \
  X(cuDriverGetVersion, "", CUresult(int*)) \
  X(cuGetErrorName, "", CUresult(CUresult, const char**)) \
  X(cuGetErrorString, "", CUresult(CUresult, const char**)) \
  X(cuDeviceGetCount, "", CUresult(int*)) \
  X(cuDeviceGet, "", CUresult(CUdevice*, int)) \
  X(cuDeviceGetName, "", CUresult(char*, int, CUdevice)) \
  X(cuDeviceGetAttribute, "", CUresult(int*, CUdevice_attribute, CUdevice)) \
  X(cuDeviceTotalMem, "_v2", CUresult(std::size_t*, CUdevice)) \
  X(cuDeviceCanAccessPeer, "", CUresult(int*, CUdevice, CUdevice)) \
  X(cuDevicePrimaryCtxRetain, "", CUresult(CUcontext*, CUdevice)) \
  X(cuDevicePrimaryCtxRelease, "_v2", CUresult(CUdevice)) \
  X(cuCtxPushCurrent, "_v2", CUresult(CUcontext)) \
  X(cuCtxPopCurrent, "_v2", CUresult(CUcontext*)) \
  X(cuCtxEnablePeerAccess, "", CUresult(CUcontext, unsigned)) \
  X(cuCtxSynchronize, "", CUresult()) \
  X(cuMemAlloc, "_v2", CUresult(CUdeviceptr*, std::size_t)) \
  X(cuMemAllocManaged, "", CUresult(CUdeviceptr*, std::size_t, unsigned)) \
  X(cuMemFree, "_v2", CUresult(CUdeviceptr)) \
  X(cuMemHostAlloc, "", CUresult(void**, std::size_t, unsigned)) \
  X(cuMemFreeHost, "", CUresult(void*)) \
  X(cuPointerGetAttributes, "", CUresult(unsigned, CUpointer_attribute*, void**, CUdeviceptr)) \
  X(cuMemcpyAsync, "", CUresult(CUdeviceptr, CUdeviceptr, std::size_t, CUstream)) \
  X(cuMemcpyPeerAsync, "", CUresult(CUdeviceptr, CUcontext, CUdeviceptr, CUcontext, \
                                    std::size_t, CUstream)) \
  X(cuStreamCreate, "", CUresult(CUstream*, unsigned)) \
  X(cuStreamDestroy, "_v2", CUresult(CUstream)) \
  X(cuStreamGetCtx, "", CUresult(CUstream, CUcontext*)) \
  X(cuStreamSynchronize, "", CUresult(CUstream)) \
  X(cuStreamWaitEvent, "", CUresult(CUstream, CUevent, unsigned)) \
  X(cuEventCreate, "", CUresult(CUevent*, unsigned)) \
  X(cuEventDestroy, "_v2", CUresult(CUevent)) \
  X(cuEventRecord, "", CUresult(CUevent, CUstream)) \
  X(cuEventQuery, "", CUresult(CUevent)) \
  X(cuEventSynchronize, "", CUresult(CUevent)) \
  X(cuModuleLoadData, "", CUresult(CUmodule*, const void*)) \
  X(cuModuleUnload, "", CUresult(CUmodule)) \
  X(cuModuleGetFunction, "", CUresult(CUfunction*, CUmodule, const char*)) \
  X(cuLaunchKernel, "", CUresult(CUfunction, unsigned, unsigned, unsigned, unsigned, unsigned, \
                                 unsigned, unsigned, CUstream, void**, void**))
// clang-format on

enum CUresult : unsigned { CROSSCAST_CUDA_RESULTS(CROSSCAST_CONSTANT) };
enum CUdevice_attribute : unsigned { CROSSCAST_CUDA_DEVICE_ATTRIBUTES(CROSSCAST_CONSTANT) };
enum CUpointer_attribute : unsigned { CROSSCAST_CUDA_POINTER_ATTRIBUTES(CROSSCAST_CONSTANT) };
enum : unsigned { CROSSCAST_CUDA_FLAGS(CROSSCAST_CONSTANT) };
// NOLINTEND(readability-identifier-naming)

struct DriverApi {
  SharedLibrary library;
  CROSSCAST_CUDA_FUNCTIONS(CROSSCAST_IMPORT)
};

}  // namespace crosscast::cuda
