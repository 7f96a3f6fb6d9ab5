#include "bindings.hpp"
#include "crosscast/kernel.hpp"

namespace crosscast::python {
namespace {

using Arrays = std::vector<Array>;
using Names = std::vector<std::string>;

/// Each array has one element, and no axis.
std::vector<Scalar> scalars_in(const Arrays& arrays) {
  std::vector<Scalar> scalars;
  scalars.reserve(arrays.size());
  for (const Array& array : arrays) scalars.push_back(array.get({}));
  return scalars;
}

std::vector<DType> dtypes_named(const Kernel& kernel, const Names& names) {
  const Runtime runtime = kernel.versions().front().device.runtime();
  std::vector<DType> dtypes;
  dtypes.reserve(names.size());
  for (const std::string& name : names) dtypes.push_back(runtime.dtype(name));
  return dtypes;
}

}  // namespace

void bind_kernels(nb::module_& module) {
  nb::class_<Kernel>(module, "Kernel")
      .def(
          "__init__",
          [](Kernel* self, const Runtime& runtime, std::string_view name,
             std::optional<std::string_view> device) {
            new (self)
                Kernel(device ? Kernel(runtime.device(*device), name) : Kernel(runtime, name));
          },
          nb::arg(), nb::arg(), nb::arg().none())
      .def_prop_ro("name", &Kernel::name, "The name that it was found by.")
      .def_prop_ro("_versions",
                   [](const Kernel& self) {
                     nb::list versions;
                     for (const auto& [device, signature] : self.versions()) {
                       versions.append(nb::make_tuple(device.name(), to_string(signature)));
                     }
                     return versions;
                   })
      .def("_accepts",
           [](const Kernel& self, const Names& inputs, const Names& outputs) {
             return self.accepts(dtypes_named(self, inputs), dtypes_named(self, outputs));
           })
      .def(
          "_call",
          [](const Kernel& self, const Arrays& inputs, const Arrays& outputs,
             const Arrays& scalars) {
            return self.call(inputs, outputs, scalars_in(scalars)).name();
          },
          RunsUnlocked())
      .def(
          "_try_call",
          [](const Kernel& self, const Arrays& inputs, const Arrays& outputs,
             const Arrays& scalars) {
            const std::optional<Device> device =
                self.try_call(inputs, outputs, scalars_in(scalars));
            return device ? std::optional(device->name()) : std::nullopt;
          },
          RunsUnlocked());
}

}  // namespace crosscast::python
