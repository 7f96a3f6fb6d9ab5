// What lets one definition serve both the host and CUDA kernels.
//
// nvcc keeps the standard library's functions out of kernels, constexpr or not, so whatever is
// marked here does without std::array, std::min and the like.
#pragma once

#ifdef __CUDACC__
#define CROSSCAST_HOST_DEVICE __host__ __device__
#else
#define CROSSCAST_HOST_DEVICE
#endif

/// Precedes a template that calls a function of the user's, which may exist on one side only.
#ifdef __NVCC__
#define CROSSCAST_CALLS_EITHER_SIDE _Pragma("nv_exec_check_disable")
#else
#define CROSSCAST_CALLS_EITHER_SIDE
#endif
