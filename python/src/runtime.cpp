#include <nanobind/stl/filesystem.h>

#include "bindings.hpp"
#include "crosscast/creation.hpp"

namespace crosscast::python {
namespace {

using namespace nb::literals;

nb::dict describe(const DeviceInfo& info) {
  return nb::cast<nb::dict>(
      nb::dict().type()("name"_a = info.name, "backend"_a = info.backend,
                        "description"_a = info.description, "features"_a = info.features,
                        "memory"_a = info.memory, "is_accelerator"_a = info.is_accelerator));
}

}  // namespace

void bind_runtime(nb::module_& module) {
  nb::class_<Runtime>(module, "Runtime")
      .def(nb::init<>())
      .def_static("from_file", &Runtime::from_config)
      .def_static("from_json",
                  [](std::string_view json, const std::filesystem::path& base) {
                    Config config = Config::parse(json);
                    config.base_directory = base;
                    return Runtime(config);
                  })
      .def("devices",
           [](const Runtime& self) {
             nb::list all;
             for (const Device& device : self.devices()) all.append(describe(device.info()));
             return all;
           })
      .def("default_device", [](const Runtime& self) { return self.default_device().name(); })
      .def("describe_lane",
           [](const Runtime& self, std::string_view dtype) {
             const DType lane = self.dtype(dtype).lane_dtype();
             return nb::make_tuple(lane.name(), lane.carrier().name(), lane.range());
           })
      .def("failures",
           [](const Runtime& self) {
             nb::dict reasons;
             for (const BackendStatus& status : self.backends()) {
               if (status.state == BackendStatus::State::failed)
                 reasons[status.name.c_str()] = status.reason;
             }
             return reasons;
           })
      .def("counters",
           [](const Runtime& self) {
             const Counters counters = self.counters();
             return nb::make_tuple(counters.bytes_copied, counters.bytes_uploaded,
                                   counters.bytes_downloaded, counters.staged_routes,
                                   counters.kernels_compiled);
           })
      .def(
          "empty",
          [](const Runtime& self, std::string_view device, const Integers& shape,
             std::string_view dtype) {
            return empty(self.device(device), shape, self.dtype(dtype));
          },
          RunsUnlocked());
}

}  // namespace crosscast::python
