#include "platform.hpp"

#include <array>

#include "memory.hpp"
#include "nvrtc_search.hpp"
#include "status.hpp"

namespace crosscast::cuda {
namespace {

constexpr int oldest_driver_version = 12000;

DriverApi load_driver(const std::string& library) {
  try {
    return {SharedLibrary(library)};
  } catch (const sdk::Failure& failure) {
    throw sdk::Failure(XC_UNAVAILABLE, std::string("there is no CUDA driver (") + failure.what() +
                                           R"(); install NVIDIA's, or set the option )"
                                           R"("driver_library")");
  }
}

/// Gives the driver's version.
int start_driver(const DriverApi& api) {
  try {
    call(api, &DriverApi::cuInit, 0U);
  } catch (const sdk::Failure& failure) {
    throw sdk::Failure(XC_UNAVAILABLE, failure.what());  // Whatever the cause, no device will open.
  }
  int version = 0;
  call(api, &DriverApi::cuDriverGetVersion, &version);
  if (version < oldest_driver_version) {
    throw sdk::Failure(XC_UNAVAILABLE, "the driver is for CUDA " + std::to_string(version / 1000) +
                                           "; update it to one for CUDA " +
                                           std::to_string(oldest_driver_version / 1000) +
                                           " or later");
  }
  return version;
}

Hardware examine(const DriverApi& api, int ordinal) {
  CUdevice device = 0;
  call(api, &DriverApi::cuDeviceGet, &device, ordinal);
  const auto attribute = [&](CUdevice_attribute name) {
    int value = 0;
    call(api, &DriverApi::cuDeviceGetAttribute, &value, name, device);
    return value;
  };
  return {.ordinal = ordinal,
          .device = device,
          .architecture = 10 * attribute(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR) +
                          attribute(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR),
          .multiprocessors = attribute(CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT),
          .has_managed_memory = attribute(CU_DEVICE_ATTRIBUTE_CONCURRENT_MANAGED_ACCESS) != 0};
}

kit::DeviceDescription describe(const DriverApi& api, const Hardware& hardware) {
  std::array<char, 256> name{};
  call(api, &DriverApi::cuDeviceGetName, name.data(), static_cast<int>(name.size() - 1),
       hardware.device);
  std::size_t memory = 0;
  call(api, &DriverApi::cuDeviceTotalMem, &memory, hardware.device);

  std::string features = "sm_" + std::to_string(hardware.architecture) + " fp64 fp16";
  if (hardware.architecture >= 80) features += " bf16";
  if (hardware.architecture >= 89) features += " fp8";
  if (hardware.has_managed_memory) features += " managed";
  features += " reproducible_math";
  return {.description = name.data(),
          .features = features,
          .memory = static_cast<std::int64_t>(memory),
          .is_accelerator = true,
          .stages_through_pinned = true};
}

xc_status synchronize(xc_device* device, xc_sink* sink) {
  return sdk::guarded(sink, [&] {
    static_cast<Driver&>(kit::driver_of(device)).context().call(&DriverApi::cuCtxSynchronize);
  });
}

}  // namespace

Platform::Platform(const sdk::Host& host, const Libraries& libraries)
    : host_(host), api_(load_driver(libraries.driver.value_or("libcuda.so.1"))) {
  const int version = start_driver(api_);
  nvrtc_libraries_ = libraries.nvrtc ? std::vector{*libraries.nvrtc} : nvrtc_candidates(version);

  int count = 0;
  call(api_, &DriverApi::cuDeviceGetCount, &count);
  if (count == 0) check(api_, CUDA_ERROR_NO_DEVICE, "listing the devices");
  for (int ordinal = 0; ordinal < count; ++ordinal) {
    hardware_.push_back(examine(api_, ordinal));
    descriptions_.push_back(describe(api_, hardware_.back()));
  }

  shared_memory_ = {.struct_size = sizeof(xc_shared_memory),
                    .context = this,
                    .locate =
                        [](void* self, const void* address, std::int32_t* index,
                           const char** container, xc_sink* sink) {
                          return sdk::guarded(sink, [&] {
                            return static_cast<const Platform*>(self)->locate(address, *index,
                                                                              *container);
                          });
                        },
                    .synchronize = synchronize};
}

kit::MemoryModel Platform::memory_model() const { return cuda::memory_model; }

std::unique_ptr<kit::Driver> Platform::open(int index) {
  auto driver = std::make_unique<Driver>(api_, hardware_.at(index), nvrtc_libraries_);
  if (const std::string& reason = driver->why_no_compiler(); !reason.empty()) {
    std::call_once(warned_of_staging_, [&] {
      host_.log(
          XC_LOG_WARNING,
          "conversions and computations will be staged through the CPU, which is slow: " + reason);
    });
  }
  return driver;
}

kit::SharedDevice Platform::open_shared(void* /*queue*/) {
  throw sdk::Failure(XC_INVALID_ARGUMENT,
                     "a CUDA device already opens in its primary context, which the CUDA runtime "
                     "shares; use Runtime::device, and then wrap_native_stream");
}

const void* Platform::extension(std::string_view name) noexcept {
  return name == XC_EXTENSION_SHARED_MEMORY ? &shared_memory_ : nullptr;
}

xc_status Platform::locate(const void* address, std::int32_t& index, const char*& container) const {
  const auto found = allocation_at(api_, reinterpret_cast<CUdeviceptr>(address));
  if (!found || found->ordinal < 0 || found->ordinal >= std::ssize(hardware_)) return XC_DECLINED;
  index = found->ordinal;
  // Managed memory that the host may not touch is as good as the device's own.
  const bool is_device_only = found->is_managed != 0 && !hardware_[index].has_managed_memory;
  container = container_of(is_device_only ? kit::MemoryKind::device : found->kind());
  return XC_OK;
}

}  // namespace crosscast::cuda
