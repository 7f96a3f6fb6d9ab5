#include <nanobind/stl/filesystem.h>

#include "bindings.hpp"
#include "crosscast/creation.hpp"
#include "crosscast/detail/plugin_offers.hpp"
#include "crosscast/kernel.hpp"
#include "crosscast/plugin_dtypes.hpp"
#include "plugin_warnings.hpp"

namespace crosscast::python {
namespace {

using namespace nb::literals;

using detail::PluginOffers;

nb::dict describe(const Device& device) {
  const DeviceInfo& info = device.info();
  nb::list dtypes;
  for (const DType dtype : plugin_dtypes(device)) dtypes.append(dtype.name());
  return nb::cast<nb::dict>(
      nb::dict().type()("name"_a = info.name, "backend"_a = info.backend,
                        "description"_a = info.description, "features"_a = info.features,
                        "memory"_a = info.memory, "is_accelerator"_a = info.is_accelerator,
                        "dtypes"_a = dtypes, "kernels"_a = kernel_names(device)));
}

}  // namespace

void bind_runtime(nb::module_& module) {
  nb::class_<PluginOffers>(module, "Config")
      .def_static("from_environment", [] { return PluginOffers(Config::from_environment()); })
      .def_static(
          "from_file",
          [](const std::filesystem::path& file) { return PluginOffers(Config::load(file)); })
      .def_static("from_json",
                  [](std::string_view json) { return PluginOffers(Config::parse(json)); })
      .def("wants", &PluginOffers::wants)
      .def("offer", &PluginOffers::offer);

  nb::class_<Runtime>(module, "Runtime")
      .def("__init__",
           [](Runtime* self, const PluginOffers& offers) {
             Config config = offers.config();
             config.log = forward_plugin_warning;
             new (self) Runtime(config);
           })
      .def("devices",
           [](const Runtime& self) {
             nb::list all;
             for (const Device& device : self.devices()) all.append(describe(device));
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
      .def("release_idle_memory", &Runtime::release_idle_memory, RunsUnlocked())
      .def(
          "empty",
          [](const Runtime& self, std::string_view device, const Integers& shape,
             std::string_view dtype) {
            return empty(self.device(device), shape, self.dtype(dtype));
          },
          RunsUnlocked())
      .def(
          "zeros",
          [](const Runtime& self, std::string_view device, const Integers& shape,
             std::string_view dtype) {
            return zeros(self.device(device), shape, self.dtype(dtype));
          },
          RunsUnlocked());
}

}  // namespace crosscast::python
