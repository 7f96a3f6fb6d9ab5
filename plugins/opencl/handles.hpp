// Owning OpenCL's objects, and asking about them.
#pragma once

#include <CL/cl.h>

#include <memory>
#include <string>
#include <type_traits>

#include "status.hpp"

namespace crosscast::opencl {

struct Release {
  void operator()(cl_context context) const { clReleaseContext(context); }
  void operator()(cl_command_queue queue) const { clReleaseCommandQueue(queue); }
  void operator()(cl_mem memory) const { clReleaseMemObject(memory); }
  void operator()(cl_program program) const { clReleaseProgram(program); }
  void operator()(cl_kernel kernel) const { clReleaseKernel(kernel); }
  void operator()(cl_event event) const { clReleaseEvent(event); }
};

template <class Handle>
using Owned = std::unique_ptr<std::remove_pointer_t<Handle>, Release>;

/// Calls one of the functions that return an object, and report failure through a last argument.
template <class Function, class... Arguments>
auto create(const char* call, Function function, Arguments... arguments) {
  cl_int result = CL_SUCCESS;
  Owned<decltype(function(arguments..., &result))> object(function(arguments..., &result));
  check(result, call);
  return object;
}

/// Calls one of the clGet…Info functions. `Value` is std::string for text.
template <class Value, class Function, class... Subject>
Value query(Function function, Subject... subject) {
  constexpr const char* call = "a query";
  if constexpr (std::is_same_v<Value, std::string>) {
    std::size_t size = 0;
    check(function(subject..., 0, nullptr, &size), call);
    std::string text(size, '\0');
    check(function(subject..., size, text.data(), nullptr), call);
    return text.substr(0, text.find('\0'));
  } else {
    Value value[1]{};
    check(function(subject..., sizeof(value), static_cast<void*>(value), nullptr), call);
    return value[0];
  }
}

template <class Value>
Value device_info(cl_device_id device, cl_device_info name) {
  return query<Value>(clGetDeviceInfo, device, name);
}

/// A text of the platform that the device belongs to.
inline std::string platform_info(cl_device_id device, cl_platform_info name) {
  return query<std::string>(clGetPlatformInfo,
                            device_info<cl_platform_id>(device, CL_DEVICE_PLATFORM), name);
}

inline bool is_cpu(cl_device_id device) {
  return (device_info<cl_device_type>(device, CL_DEVICE_TYPE) & CL_DEVICE_TYPE_CPU) != 0;
}

}  // namespace crosscast::opencl
