#include <algorithm>
#include <cstddef>
#include <iomanip>
#include <iostream>
#include <utility>

#include "byte_size.hpp"
#include "commands.hpp"
#include "crosscast/formats/printable.hpp"
#include "crosscast/kernel.hpp"
#include "crosscast/plugin_dtypes.hpp"
#include "json/json.hpp"

namespace crosscast::cli {
namespace {

using Json = json::Ordered;
using State = BackendStatus::State;

const char* name_of(State state) {
  switch (state) {
    case State::running:
      return "running";
    case State::failed:
      return "failed";
    case State::disabled:
      return "disabled";
    case State::not_started:
      break;
  }
  return "not_started";
}

Json dtypes_as_json(const Device& device) {
  Json dtypes = Json::array();
  for (const DType dtype : plugin_dtypes(device)) {
    dtypes.push_back({{"name", dtype.name()},
                      {"bits", dtype.bits()},
                      {"carrier", dtype.carrier().name()},
                      {"range", dtype.range()}});
  }
  return dtypes;
}

void print_json(const std::vector<Device>& devices, const std::vector<BackendStatus>& backends) {
  Json report{{"devices", Json::array()}, {"backends", Json::array()}};
  for (const Device& device : devices) {
    const DeviceInfo& info = device.info();
    report["devices"].push_back({{"name", info.name},
                                 {"backend", info.backend},
                                 {"description", info.description},
                                 {"features", info.features},
                                 {"memory", info.memory},
                                 {"max_allocation", info.max_allocation},
                                 {"is_accelerator", info.is_accelerator},
                                 {"containers", info.containers},
                                 {"dtypes", dtypes_as_json(device)},
                                 {"kernels", kernel_names(device)}});
  }
  for (const BackendStatus& backend : backends) {
    report["backends"].push_back({{"name", backend.name},
                                  {"path", backend.path.native()},
                                  {"state", name_of(backend.state)},
                                  {"reason", backend.reason}});
  }
  // A path or a driver's message need not be valid UTF-8.
  std::cout << report.dump(2, ' ', true, Json::error_handler_t::replace) << '\n';
}

std::string describe(const DeviceInfo& info) {
  std::string text = info.description;
  if (info.memory > 0) text += ", " + byte_size(info.memory);
  for (std::size_t k = 0; k < info.features.size(); ++k) {
    text += (k == 0 ? " (" : ", ") + info.features[k];
  }
  return info.features.empty() ? text : text + ')';
}

std::string describe(DType dtype) {
  const std::string range = dtype.range().empty() ? "" : ", " + dtype.range();
  return "dtype " + std::string(dtype.name()) + ": " + std::to_string(dtype.bits()) + " bits" +
         range;
}

std::string why_no_device(const BackendStatus& backend) {
  if (backend.state == State::disabled) return "disabled by the config";
  return backend.state == State::failed ? "failed: " + backend.reason
                                        : "running, with no device of its own";
}

void print_table(const std::vector<Device>& devices, const std::vector<BackendStatus>& backends) {
  std::vector<std::pair<std::string, std::string>> rows;
  rows.reserve(devices.size() + backends.size());
  for (const Device& device : devices) {
    rows.emplace_back(device.name(), describe(device.info()));
    for (const DType dtype : plugin_dtypes(device)) rows.emplace_back("", describe(dtype));
    for (const std::string& name : kernel_names(device)) rows.emplace_back("", "kernel " + name);
  }
  for (const BackendStatus& backend : backends) {
    const auto is_its = [&](const Device& device) { return device.info().backend == backend.name; };
    if (std::ranges::none_of(devices, is_its)) {
      rows.emplace_back(backend.name, why_no_device(backend));
    }
  }

  int width = 0;
  for (const auto& [name, text] : rows) width = std::max(width, static_cast<int>(name.size()));
  for (const auto& [name, text] : rows) {
    std::cout << std::left << std::setw(width) << formats::printable(name) << "  "
              << formats::printable(text) << '\n';
  }
}

}  // namespace

void run(const Runtime& runtime, const DevicesArguments& arguments) {
  // Listing the devices starts the backends, so it comes first.
  const std::vector<Device> devices = runtime.devices();
  if (arguments.json) {
    print_json(devices, runtime.backends());
  } else {
    print_table(devices, runtime.backends());
  }
}

}  // namespace crosscast::cli
