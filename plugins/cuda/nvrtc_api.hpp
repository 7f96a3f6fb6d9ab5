#pragma once

#include <nvrtc.h>

#include "shared_library.hpp"

namespace crosscast::cuda {

/// All that the plugin uses of NVRTC.
struct NvrtcApi {
  SharedLibrary library;

  CROSSCAST_IMPORT(nvrtcVersion);
  CROSSCAST_IMPORT(nvrtcGetErrorString);
  CROSSCAST_IMPORT(nvrtcGetNumSupportedArchs);
  CROSSCAST_IMPORT(nvrtcGetSupportedArchs);

  CROSSCAST_IMPORT(nvrtcCreateProgram);
  CROSSCAST_IMPORT(nvrtcDestroyProgram);
  CROSSCAST_IMPORT(nvrtcCompileProgram);

  CROSSCAST_IMPORT(nvrtcGetProgramLogSize);
  CROSSCAST_IMPORT(nvrtcGetProgramLog);
  CROSSCAST_IMPORT(nvrtcGetCUBINSize);
  CROSSCAST_IMPORT(nvrtcGetCUBIN);
  CROSSCAST_IMPORT(nvrtcGetPTXSize);
  CROSSCAST_IMPORT(nvrtcGetPTX);
};

}  // namespace crosscast::cuda
