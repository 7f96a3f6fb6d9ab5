#include "status.hpp"

#include <string>

#include "crosscast/sdk/plugin.hpp"

namespace crosscast::opencl {
namespace {

struct Meaning {
  cl_int result;
  const char* name;
  xc_status status;
};

#define CROSSCAST_MEANING(result, status) {result, #result, status}
constexpr Meaning meanings[] = {
    CROSSCAST_MEANING(CL_DEVICE_NOT_FOUND, XC_UNAVAILABLE),
    CROSSCAST_MEANING(CL_COMPILER_NOT_AVAILABLE, XC_UNAVAILABLE),
    CROSSCAST_MEANING(CL_MEM_OBJECT_ALLOCATION_FAILURE, XC_OUT_OF_MEMORY),
    CROSSCAST_MEANING(CL_OUT_OF_RESOURCES, XC_OUT_OF_MEMORY),
    CROSSCAST_MEANING(CL_OUT_OF_HOST_MEMORY, XC_OUT_OF_MEMORY),
    CROSSCAST_MEANING(CL_INVALID_BUFFER_SIZE, XC_OUT_OF_MEMORY),
    CROSSCAST_MEANING(CL_MAP_FAILURE, XC_OUT_OF_MEMORY),
    CROSSCAST_MEANING(CL_DEVICE_NOT_AVAILABLE, XC_DEVICE_LOST),
    CROSSCAST_MEANING(CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST, XC_DEVICE_LOST),
    CROSSCAST_MEANING(CL_BUILD_PROGRAM_FAILURE, XC_COMPILE_ERROR),
    CROSSCAST_MEANING(CL_INVALID_BUILD_OPTIONS, XC_COMPILE_ERROR),
    CROSSCAST_MEANING(CL_INVALID_BINARY, XC_COMPILE_ERROR),
    CROSSCAST_MEANING(CL_INVALID_VALUE, XC_INVALID_ARGUMENT),
    CROSSCAST_MEANING(CL_INVALID_CONTEXT, XC_INVALID_ARGUMENT),
    CROSSCAST_MEANING(CL_INVALID_COMMAND_QUEUE, XC_INVALID_ARGUMENT),
    CROSSCAST_MEANING(CL_INVALID_MEM_OBJECT, XC_INVALID_ARGUMENT),
    CROSSCAST_MEANING(CL_INVALID_OPERATION, XC_INVALID_ARGUMENT),
    CROSSCAST_MEANING(CL_INVALID_WORK_GROUP_SIZE, XC_FAILED),
    CROSSCAST_MEANING(CL_INVALID_GLOBAL_WORK_SIZE, XC_FAILED),
};
#undef CROSSCAST_MEANING

sdk::Failure failure_of(cl_int result, std::string_view call) {
  const std::string start = std::string(call) + " gave ";
  for (const Meaning& meaning : meanings) {
    if (meaning.result == result) return {meaning.status, start + meaning.name};
  }
  return {XC_FAILED, start + "the OpenCL error " + std::to_string(result)};
}

}  // namespace

void check(cl_int result, std::string_view call) {
  if (result != CL_SUCCESS) throw failure_of(result, call);
}

void check_wait(cl_int result, std::string_view call) {
  if (result == CL_SUCCESS || result == CL_OUT_OF_HOST_MEMORY ||
      result == CL_MEM_OBJECT_ALLOCATION_FAILURE) {
    return check(result, call);
  }
  throw sdk::Failure(XC_DEVICE_LOST,
                     std::string("the device is lost: ") + failure_of(result, call).what());
}

}  // namespace crosscast::opencl
