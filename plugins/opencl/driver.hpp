#pragma once

#include <memory>

#include "crosscast/kit/driver.hpp"
#include "handles.hpp"

namespace crosscast::opencl {

/// What the plugin makes use of on one device.
struct Capabilities {
  bool is_serial;      ///< See kit::Target.
  bool has_double;     ///< See kit::OpenclDialectOptions.
  bool flush_to_zero;  ///< Whether to ask the compiler to flush subnormals.
  bool is_cpu;         ///< Whether the device is the host's processor, whatever it is tuned as.
};

std::unique_ptr<kit::Driver> make_driver(Owned<cl_context> context, cl_device_id device,
                                         const Capabilities& capabilities);

}  // namespace crosscast::opencl
