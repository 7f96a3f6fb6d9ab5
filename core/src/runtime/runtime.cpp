#include "crosscast/runtime.hpp"

#include <algorithm>
#include <ostream>

#include "crosscast/error.hpp"
#include "crosscast/plugin_dtypes.hpp"
#include "runtime/access.hpp"
#include "runtime/runtime_state.hpp"
#include "values/dtype_catalog.hpp"
#include "values/names.hpp"

namespace crosscast {
namespace {

Device handle_to(detail::DeviceState& device) {
  return detail::Access::make<Device>(device.runtime().share(device));
}

}  // namespace

Runtime::Runtime() : Runtime(Config::from_environment()) {}

Runtime::Runtime(const Config& config) : state_(std::make_shared<detail::RuntimeState>(config)) {}

Device Runtime::device(std::string_view name) const { return handle_to(state_->device(name)); }

Device Runtime::cpu() const { return handle_to(state_->host()); }

Device Runtime::default_device() const { return device(state_->default_device()); }

std::vector<Device> Runtime::devices() const {
  std::vector<Device> devices;
  for (const detail::Backend* backend : state_->start_all()) {
    for (const auto& device : backend->devices()) devices.push_back(handle_to(*device));
  }
  return devices;
}

std::vector<BackendStatus> Runtime::backends() const { return state_->statuses(); }

Counters Runtime::counters() const { return state_->counters().total(); }

void Runtime::release_idle_memory() const { state_->release_idle_memory(); }

DType Runtime::dtype(std::string_view name) const {
  if (const auto builtin = detail::find_builtin_dtype(name)) return *builtin;
  const std::string key = detail::lower_case(name);
  for (const DType dtype : state_->registry().plugin_dtypes()) {
    if (dtype.name() == key) return dtype;
  }
  // Only a namespaced name can belong to a backend that has yet to start.
  if (key.find('.') != std::string::npos) state_->start_all();
  std::vector<std::string> known = detail::builtin_dtype_names();
  for (const DType dtype : state_->registry().plugin_dtypes()) {
    if (known.emplace_back(dtype.name()) == key) return dtype;
  }
  throw Error(ErrorCode::invalid_argument, detail::unknown_name("dtype", name, known));
}

const DeviceInfo& Device::info() const { return state_->info(); }

Runtime Device::runtime() const {
  return detail::Access::make<Runtime>(state_->runtime().shared_from_this());
}

std::vector<DType> plugin_dtypes(const Device& device) {
  const bool is_the_cpu = device.name() == "cpu";
  std::vector<DType> dtypes;
  for (const detail::Backend* backend : detail::Access::state(device)->runtime().running()) {
    const bool is_its_own = backend->name() == device.info().backend;
    if (!is_its_own && !(is_the_cpu && backend->devices().empty())) continue;
    for (const DType dtype : backend->dtypes()) {
      if (std::ranges::count(dtypes, dtype) == 0) dtypes.push_back(dtype);
    }
  }
  return dtypes;
}

std::ostream& operator<<(std::ostream& out, const Device& device) { return out << device.name(); }

}  // namespace crosscast
