#pragma once

#include <CL/cl.h>

#include <string>

namespace crosscast::opencl {

/// OpenCL C that replaces the built-ins which the device's driver gets wrong.
std::string corrections_for(cl_device_id device);

}  // namespace crosscast::opencl
