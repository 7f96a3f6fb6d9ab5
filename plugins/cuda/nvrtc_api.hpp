// All that the plugin uses of NVRTC, in the manner of driver_api.hpp.
#pragma once

#include <cstddef>

#include "shared_library.hpp"

// NOLINTBEGIN(readability-identifier-naming, bugprone-reserved-identifier)
struct _nvrtcProgram;

namespace crosscast::cuda {

using nvrtcProgram = _nvrtcProgram*;

// clang-format off
#define CROSSCAST_NVRTC_RESULTS(X) \
  X(NVRTC_SUCCESS, 0) \
  X(NVRTC_ERROR_OUT_OF_MEMORY, 1)

#define CROSSCAST_NVRTC_FUNCTIONS(X) \
  X(nvrtcVersion, "", nvrtcResult(int*, int*)) \
  X(nvrtcGetErrorString, "", const char*(nvrtcResult)) \
  X(nvrtcGetNumSupportedArchs, "", nvrtcResult(int*)) \
  X(nvrtcGetSupportedArchs, "", nvrtcResult(int*)) \
  X(nvrtcCreateProgram, "", nvrtcResult(nvrtcProgram*, const char*, const char*, int, \
                                        const char* const*, const char* const*)) \
  X(nvrtcDestroyProgram, "", nvrtcResult(nvrtcProgram*)) \
  X(nvrtcCompileProgram, "", nvrtcResult(nvrtcProgram, int, const char* const*)) \
  X(nvrtcGetProgramLogSize, "", nvrtcResult(nvrtcProgram, std::size_t*)) \
  X(nvrtcGetProgramLog, "", nvrtcResult(nvrtcProgram, char*)) \
  X(nvrtcGetCUBINSize, "", nvrtcResult(nvrtcProgram, std::size_t*)) \
  X(nvrtcGetCUBIN, "", nvrtcResult(nvrtcProgram, char*)) \
  X(nvrtcGetPTXSize, "", nvrtcResult(nvrtcProgram, std::size_t*)) \
  X(nvrtcGetPTX, "", nvrtcResult(nvrtcProgram, char*))
// clang-format on

enum nvrtcResult : unsigned { CROSSCAST_NVRTC_RESULTS(CROSSCAST_CONSTANT) };
// NOLINTEND(readability-identifier-naming, bugprone-reserved-identifier)

struct NvrtcApi {
  SharedLibrary library;
  CROSSCAST_NVRTC_FUNCTIONS(CROSSCAST_IMPORT)
};

}  // namespace crosscast::cuda
