#include "kit/validation.hpp"

namespace crosscast::kit {
namespace {

/// What the largest copy kernel takes. See `max_axes`.
constexpr std::int64_t least_parameter_size = 1024;

void require(bool holds, const char* rule) {
  if (!holds) throw sdk::Failure(XC_INVALID_ARGUMENT, std::string("the plugin's kit::") + rule);
}

}  // namespace

void validate(const MemoryModel& memory, std::span<const DeviceDescription> devices) {
  if (devices.empty()) throw sdk::Failure(XC_UNAVAILABLE, "the driver has no device");
  require(memory.device_container != nullptr,
          R"(MemoryModel::device_container must be a name, such as "acme.device")");
  for (const DeviceDescription& device : devices) {
    require(device.memory > 0, "DeviceDescription::memory must be above zero");
    require(!device.stages_through_pinned || memory.pinned_container != nullptr,
            "DeviceDescription::stages_through_pinned needs a MemoryModel::pinned_container");
  }
}

void validate(const Target& target) {
  require(!target.dialect.prelude.empty(),
          "Target::dialect must have a prelude; take opencl_dialect() or cuda_dialect()");
  require(target.max_group_size > 0, "Target::max_group_size must be above zero");
  require(target.max_parameter_size >= least_parameter_size,
          "Target::max_parameter_size must be 1024 or more");
}

}  // namespace crosscast::kit
