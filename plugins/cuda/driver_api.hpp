#pragma once

#include <cuda.h>

#include "shared_library.hpp"

namespace crosscast::cuda {

/// All that the plugin uses of libcuda. Each function has the same symbol in CUDA 12 and 13, so a
/// plugin built with either's headers runs on either's driver.
struct DriverApi {
  SharedLibrary library;

  CROSSCAST_IMPORT(cuInit);
  CROSSCAST_IMPORT(cuDriverGetVersion);
  CROSSCAST_IMPORT(cuGetErrorName);
  CROSSCAST_IMPORT(cuGetErrorString);

  CROSSCAST_IMPORT(cuDeviceGetCount);
  CROSSCAST_IMPORT(cuDeviceGet);
  CROSSCAST_IMPORT(cuDeviceGetName);
  CROSSCAST_IMPORT(cuDeviceGetAttribute);
  CROSSCAST_IMPORT(cuDeviceTotalMem);
  CROSSCAST_IMPORT(cuDeviceCanAccessPeer);

  CROSSCAST_IMPORT(cuDevicePrimaryCtxRetain);
  CROSSCAST_IMPORT(cuDevicePrimaryCtxRelease);
  CROSSCAST_IMPORT(cuCtxPushCurrent);
  CROSSCAST_IMPORT(cuCtxPopCurrent);
  CROSSCAST_IMPORT(cuCtxEnablePeerAccess);

  CROSSCAST_IMPORT(cuMemAlloc);
  CROSSCAST_IMPORT(cuMemAllocManaged);
  CROSSCAST_IMPORT(cuMemFree);
  CROSSCAST_IMPORT(cuMemHostAlloc);
  CROSSCAST_IMPORT(cuMemFreeHost);
  CROSSCAST_IMPORT(cuPointerGetAttributes);
  CROSSCAST_IMPORT(cuMemcpyAsync);
  CROSSCAST_IMPORT(cuMemcpyPeerAsync);

  CROSSCAST_IMPORT(cuStreamCreate);
  CROSSCAST_IMPORT(cuStreamDestroy);
  CROSSCAST_IMPORT(cuStreamGetCtx);
  CROSSCAST_IMPORT(cuStreamSynchronize);
  CROSSCAST_IMPORT(cuStreamWaitEvent);

  CROSSCAST_IMPORT(cuEventCreate);
  CROSSCAST_IMPORT(cuEventDestroy);
  CROSSCAST_IMPORT(cuEventRecord);
  CROSSCAST_IMPORT(cuEventQuery);
  CROSSCAST_IMPORT(cuEventSynchronize);

  CROSSCAST_IMPORT(cuModuleLoadData);
  CROSSCAST_IMPORT(cuModuleUnload);
  CROSSCAST_IMPORT(cuModuleGetFunction);
  CROSSCAST_IMPORT(cuLaunchKernel);
};

}  // namespace crosscast::cuda
