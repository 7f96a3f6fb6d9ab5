#include "platform.hpp"

#include <algorithm>
#include <array>
#include <mutex>
#include <vector>

#include "driver.hpp"
#include "handles.hpp"
#include "installed_drivers.hpp"

namespace crosscast::opencl {
namespace {

/// See docs/config.md.
struct Options {
  std::string tuning;
  bool minimal_floats;
};

std::string choice(const sdk::Host& host, const char* name,
                   const std::vector<std::string>& values) {
  std::string value = host.option(name).value_or(values.front());
  if (std::ranges::count(values, value) != 0) return value;
  std::string message = "the option \"" + std::string(name) + "\" is " + value + "; it takes:";
  for (const std::string& known : values) message += " " + known;
  throw sdk::Failure(XC_INVALID_ARGUMENT, message);
}

template <class Handle, class List>
std::vector<Handle> list(const List& fill) {
  cl_uint count = 0;
  if (fill(0, nullptr, &count) != CL_SUCCESS || count == 0) return {};
  std::vector<Handle> handles(count);
  check(fill(count, handles.data(), nullptr), "listing platforms and devices");
  return handles;
}

/// Null if the kernels can run on the device.
const char* obstacle(cl_device_id device) {
  if (device_info<cl_bool>(device, CL_DEVICE_AVAILABLE) == CL_FALSE) return "is not available";
  if (device_info<cl_bool>(device, CL_DEVICE_COMPILER_AVAILABLE) == CL_FALSE)
    return "has no compiler";
  if (device_info<cl_bool>(device, CL_DEVICE_ENDIAN_LITTLE) == CL_FALSE) return "is big-endian";
  // The embedded profile need not have 64-bit integers, nor round to nearest.
  if (device_info<std::string>(device, CL_DEVICE_PROFILE) != "FULL_PROFILE") {
    return "lacks the full profile";
  }
  const auto version = device_info<std::string>(device, CL_DEVICE_OPENCL_C_VERSION);
  return version < "OpenCL C 1.2" ? "lacks OpenCL C 1.2" : nullptr;
}

/// Null unless the driver has a fault that would crash the self-test, or get past it.
const char* known_fault(cl_device_id device) {
  if (platform_info(device, CL_PLATFORM_NAME) != "rusticl") return nullptr;
  if (device_info<std::string>(device, CL_DRIVER_VERSION).starts_with("22.")) {
    return "in Mesa 22, rusticl's clFinish does not wait for work that has been flushed, and its "
           "compiler crashes on valid kernels";
  }
  if (device_info<std::string>(device, CL_DEVICE_NAME).starts_with("llvmpipe")) {
    return "llvmpipe cuts a kernel's loops short after 65,535 turns";
  }
  return nullptr;
}

std::vector<cl_device_id> usable_devices(const sdk::Host& host) {
  // Some drivers set themselves up on the first call, and not safely for two threads.
  static std::mutex first_calls;
  const std::scoped_lock lock(first_calls);

  const std::vector<std::string> drivers = installed_drivers();
  std::ranges::for_each(drivers, prepare_to_load);
  const auto platforms = list<cl_platform_id>(clGetPlatformIDs);
  if (platforms.empty() && drivers.empty()) {
    throw sdk::Failure(XC_UNAVAILABLE, "no OpenCL driver is installed");
  }

  std::string problem = "no OpenCL driver has a usable device";
  const auto note = [&](xc_log_level level, const std::string& text) {
    host.log(level, text);
    problem += "; " + text;
  };
  if (platforms.size() < drivers.size()) {
    for (const std::string& driver : drivers) {
      if (const auto failure = load_failure(driver)) note(XC_LOG_WARNING, *failure);
    }
  }

  std::vector<cl_device_id> accelerators;
  std::vector<cl_device_id> processors;
  for (cl_platform_id platform : platforms) {
    for (cl_device_id device : list<cl_device_id>([platform](auto... rest) {
           return clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, rest...);
         })) {
      const auto name = device_info<std::string>(device, CL_DEVICE_NAME);
      if (const char* reason = obstacle(device)) {
        note(XC_LOG_INFO, name + " " + reason);
      } else if (const char* fault = known_fault(device)) {
        note(XC_LOG_WARNING, name + " is refused: " + fault + ", so use another driver");
      } else {
        (is_cpu(device) ? processors : accelerators).push_back(device);
      }
    }
  }
  accelerators.insert(accelerators.end(), processors.begin(), processors.end());
  if (accelerators.empty()) throw sdk::Failure(XC_UNAVAILABLE, problem);
  return accelerators;
}

class Platform final : public kit::Platform {
 public:
  Platform(Options options, std::vector<cl_device_id> devices)
      : options_(std::move(options)), handles_(std::move(devices)) {
    for (cl_device_id device : handles_) descriptions_.push_back(describe(device));
  }

  kit::MemoryModel memory_model() const override {
    return {.device_container = "opencl.buffer", .pinned_container = "opencl.pinned"};
  }

  std::vector<kit::DeviceDescription> devices() const override { return descriptions_; }

  std::unique_ptr<kit::Driver> open(int index) override {
    cl_device_id device = handles_[index];
    const std::array<cl_context_properties, 3> properties{
        CL_CONTEXT_PLATFORM, device_info<cl_context_properties>(device, CL_DEVICE_PLATFORM), 0};
    return make_driver(
        create("clCreateContext", clCreateContext, properties.data(), 1, &device, nullptr, nullptr),
        device, capabilities_of(device));
  }

  kit::SharedDevice open_shared(void* handle) override {
    auto* queue = static_cast<cl_command_queue>(handle);
    if (queue == nullptr) throw sdk::Failure(XC_INVALID_ARGUMENT, "the cl_command_queue is null");
    auto* device = query<cl_device_id>(clGetCommandQueueInfo, queue, CL_QUEUE_DEVICE);
    const auto found = std::ranges::find(handles_, device);
    if (found == handles_.end()) {
      throw sdk::Failure(XC_INVALID_ARGUMENT,
                         "the queue's device is not one that the plugin lists");
    }
    auto* context = query<cl_context>(clGetCommandQueueInfo, queue, CL_QUEUE_CONTEXT);
    check(clRetainContext(context), "clRetainContext");
    Owned<cl_context> retained(context);
    return {static_cast<int>(found - handles_.begin()),
            make_driver(std::move(retained), device, capabilities_of(device))};
  }

 private:
  bool keeps_subnormals(cl_device_id device) const {
    return !options_.minimal_floats &&
           (device_info<cl_device_fp_config>(device, CL_DEVICE_SINGLE_FP_CONFIG) & CL_FP_DENORM) !=
               0;
  }

  bool has_fp64(cl_device_id device) const {
    return !options_.minimal_floats &&
           device_info<std::string>(device, CL_DEVICE_EXTENSIONS).find("cl_khr_fp64") !=
               std::string::npos;
  }

  Capabilities capabilities_of(cl_device_id device) const {
    return {.is_serial = options_.tuning == "auto" ? is_cpu(device) : options_.tuning == "cpu",
            .has_double = has_fp64(device) && keeps_subnormals(device),
            .flush_to_zero = options_.minimal_floats,
            .is_cpu = is_cpu(device)};
  }

  kit::DeviceDescription describe(cl_device_id device) const {
    const bool is_serial = capabilities_of(device).is_serial;
    const bool shares_memory = device_info<cl_bool>(device, CL_DEVICE_HOST_UNIFIED_MEMORY) != 0;
    std::string features = is_serial ? "tuning=cpu" : "tuning=gpu";
    features += " compute_units=" +
                std::to_string(device_info<cl_uint>(device, CL_DEVICE_MAX_COMPUTE_UNITS));
    features += " reproducible_math";
    if (has_fp64(device)) features += " fp64";
    if (!keeps_subnormals(device)) features += " flushes_subnormals";
    if (!can_divide_correctly(device)) features += " approximates_division";
    if (shares_memory) features += " unified_memory";
    return {.description = device_info<std::string>(device, CL_DEVICE_NAME),
            .features = features,
            .memory = device_info<cl_long>(device, CL_DEVICE_GLOBAL_MEM_SIZE),
            .max_allocation = device_info<cl_long>(device, CL_DEVICE_MAX_MEM_ALLOC_SIZE),
            .is_accelerator = !is_cpu(device),
            // Where the device works in the host's memory, a stop on the way only adds a copy.
            .stages_through_pinned = options_.tuning == "gpu" || !shares_memory};
  }

  Options options_;
  std::vector<cl_device_id> handles_;
  std::vector<kit::DeviceDescription> descriptions_;
};

}  // namespace

std::unique_ptr<kit::Platform> start_platform(const sdk::Host& host) {
  Options options{.tuning = choice(host, "tuning", {"auto", "cpu", "gpu"}),
                  .minimal_floats = choice(host, "minimal_floats", {"false", "true"}) == "true"};
  return std::make_unique<Platform>(std::move(options), usable_devices(host));
}

}  // namespace crosscast::opencl
