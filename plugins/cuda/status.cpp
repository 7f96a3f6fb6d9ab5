#include "status.hpp"

#include <string>

#include "crosscast/sdk/plugin.hpp"

namespace crosscast::cuda {
namespace {

struct Meaning {
  xc_status status;
  std::string_view advice = {};
};

Meaning meaning_of(CUresult result) {
  switch (result) {
    case CUDA_ERROR_OUT_OF_MEMORY:
      return {XC_OUT_OF_MEMORY};

    case CUDA_ERROR_STUB_LIBRARY:
      return {XC_UNAVAILABLE,
              "this libcuda is the toolkit's stub for linking; take its folder off the library "
              "path, and install NVIDIA's driver"};
    case CUDA_ERROR_NO_DEVICE:
      return {XC_UNAVAILABLE, "check nvidia-smi and CUDA_VISIBLE_DEVICES"};
    case CUDA_ERROR_SYSTEM_DRIVER_MISMATCH:
    case CUDA_ERROR_COMPAT_NOT_SUPPORTED_ON_DEVICE:
      return {XC_UNAVAILABLE, "libcuda must match the kernel's driver; reboot after an update"};
    case CUDA_ERROR_DEVICE_UNAVAILABLE:
      return {XC_UNAVAILABLE, "another process may hold the device; check its compute mode"};
    case CUDA_ERROR_NOT_INITIALIZED:
      return {XC_UNAVAILABLE, "a process that was forked after CUDA had started cannot use it"};
    case CUDA_ERROR_DEVICE_NOT_LICENSED:
    case CUDA_ERROR_SYSTEM_NOT_READY:
    case CUDA_ERROR_MPS_CONNECTION_FAILED:
    case CUDA_ERROR_MPS_SERVER_NOT_READY:
      return {XC_UNAVAILABLE};

    // These stick: the driver answers every later call in the context with the same error.
    case CUDA_ERROR_ASSERT:
    case CUDA_ERROR_ECC_UNCORRECTABLE:
    case CUDA_ERROR_EXTERNAL_DEVICE:
    case CUDA_ERROR_HARDWARE_STACK_ERROR:
    case CUDA_ERROR_ILLEGAL_ADDRESS:
    case CUDA_ERROR_ILLEGAL_INSTRUCTION:
    case CUDA_ERROR_INVALID_ADDRESS_SPACE:
    case CUDA_ERROR_INVALID_PC:
    case CUDA_ERROR_LAUNCH_FAILED:
    case CUDA_ERROR_LAUNCH_TIMEOUT:
    case CUDA_ERROR_MISALIGNED_ADDRESS:
    case CUDA_ERROR_MPS_CLIENT_TERMINATED:
    case CUDA_ERROR_NVLINK_UNCORRECTABLE:
    case CUDA_ERROR_CONTAINED:
    case CUDA_ERROR_TENSOR_MEMORY_LEAK:
      return {XC_DEVICE_LOST,
              "any earlier CUDA work in this process may be the cause, and only a new process can "
              "use the device again"};
    case CUDA_ERROR_CONTEXT_IS_DESTROYED:
      return {XC_DEVICE_LOST, "do not reset a device while Crosscast uses it"};
    case CUDA_ERROR_DEINITIALIZED:
      return {XC_DEVICE_LOST, "finish work on the device before the process begins to exit"};

    case CUDA_ERROR_INVALID_IMAGE:
    case CUDA_ERROR_INVALID_PTX:
    case CUDA_ERROR_INVALID_SOURCE:
    case CUDA_ERROR_JIT_COMPILATION_DISABLED:
    case CUDA_ERROR_JIT_COMPILER_NOT_FOUND:
    case CUDA_ERROR_NO_BINARY_FOR_GPU:
    case CUDA_ERROR_UNSUPPORTED_PTX_VERSION:
      return {XC_COMPILE_ERROR,
              R"(set the option "nvrtc_library" to an NVRTC that knows this device and is no )"
              "newer than the driver"};

    case CUDA_ERROR_INVALID_CONTEXT:
    case CUDA_ERROR_INVALID_DEVICE:
    case CUDA_ERROR_INVALID_HANDLE:
    case CUDA_ERROR_INVALID_VALUE:
      return {XC_INVALID_ARGUMENT};

    default:
      return {XC_FAILED};
  }
}

/// "CUDA_ERROR_OUT_OF_MEMORY (out of memory)". The stub library has no words for its errors.
std::string describe(const DriverApi& api, CUresult result) {
  const char* name = nullptr;
  const char* words = nullptr;
  if (api.cuGetErrorName(result, &name) != CUDA_SUCCESS ||
      api.cuGetErrorString(result, &words) != CUDA_SUCCESS) {
    return "error " + std::to_string(result);
  }
  return std::string(name) + " (" + words + ")";
}

}  // namespace

void check(const DriverApi& api, CUresult result, std::string_view function) {
  if (result == CUDA_SUCCESS) return;
  const Meaning meaning = meaning_of(result);
  std::string message = std::string(function) + " gave " + describe(api, result);
  if (!meaning.advice.empty()) message.append("; ").append(meaning.advice);
  throw sdk::Failure(meaning.status, message);
}

}  // namespace crosscast::cuda
