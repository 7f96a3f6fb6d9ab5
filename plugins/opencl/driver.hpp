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

/// Whether its compiler can be told to round float32 quotients and roots correctly.
inline bool can_divide_correctly(cl_device_id device) {
  return (device_info<cl_device_fp_config>(device, CL_DEVICE_SINGLE_FP_CONFIG) &
          CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT) != 0;
}

}  // namespace crosscast::opencl
