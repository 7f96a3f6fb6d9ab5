#include <complex>

#include "bindings.hpp"
#include "crosscast/copy.hpp"

namespace crosscast::python {
namespace {

DType dtype_named(const Array& array, std::string_view name) {
  return array.device().runtime().dtype(name);
}

Array convert(const Array& self, std::optional<std::string_view> device,
              std::optional<std::string_view> dtype, std::string_view mode,
              const OptionalRounding& rounding) {
  const Device place = device ? self.device().runtime().device(*device) : self.device();
  const DType type = dtype ? dtype_named(self, *dtype) : self.dtype();
  return rounding ? self.to(place, type, *rounding, parse_mode(mode))
                  : self.to(place, type, parse_mode(mode));
}

nb::object element_of(const Array& self, const Integers& index) {
  if (self.dtype().kind() != DTypeKind::complex) return to_number(self.get(index));
  const auto value = self.get<std::complex<double>>(index);
  return to_complex(value.real(), value.imag());
}

}  // namespace

void copy_arrays(const Array& source, const Array& destination, std::string_view mode) {
  std::optional<Unlocked> unlocked;
  if (destination.size() > 4096 || !source.is_host_accessible() ||
      !destination.is_host_accessible()) {
    unlocked.emplace();
  }
  copy(source, destination, {.mode = mode == "checked" ? Mode::checked : parse_mode(mode)});
}

void bind_array(nb::module_& module) {
  using Bound = std::optional<std::int64_t>;
  nb::class_<Rounding>(module, "Rounding")
      .def("__init__", [](Rounding* self, std::string_view name, std::uint64_t seed) {
        new (self) Rounding(parse_rounding(name, seed));
      });

  nb::class_<Array>(module, "Array", nb::type_slots(buffer_slots()))
      .def(nb::init<const Array&>())
      .def_prop_ro(
          "shape", [](const Array& self) { return to_tuple(self.shape()); },
          "The length of each axis.")
      .def_prop_ro(
          "strides", [](const Array& self) { return to_tuple(self.byte_strides()); },
          "For each axis, the bytes from one element to the next.")
      .def_prop_ro("ndim", &Array::rank, "The number of axes.")
      .def_prop_ro("size", &Array::size, "The number of elements.")
      .def_prop_ro("nbytes", &Array::size_bytes, "The bytes that its elements take, without gaps.")
      .def_prop_ro(
          "itemsize", [](const Array& self) { return self.dtype().size(); },
          "The bytes of one element.")
      .def_prop_ro("_bits", [](const Array& self) { return self.dtype().bits(); })
      .def_prop_ro("_dtype", [](const Array& self) { return self.dtype().name(); })
      .def_prop_ro(
          "device", [](const Array& self) { return self.device().name(); },
          "The name of the device that holds it.")
      .def_prop_ro("is_contiguous", &Array::is_contiguous, "Whether it is row-major, without gaps.")
      .def_prop_ro("is_writable", &Array::is_writable, "Whether it can be a destination.")
      .def_prop_ro("_is_on_host", &Array::is_host_accessible)
      .def_prop_ro("_container", &Array::container)
      .def_prop_ro("_carrier", [](const Array& self) { return self.dtype().carrier().name(); })
      .def_prop_ro("_address",
                   [](const Array& self) { return reinterpret_cast<std::uintptr_t>(self.data()); })
      .def(
          "_text", [](const Array& self) { return to_string(self); }, RunsUnlocked())
      .def("_get", element_of)
      .def("_index", &Array::index)
      .def(
          "_slice",
          [](const Array& self, int axis, Bound start, Bound stop, std::int64_t step) {
            return self.slice(axis, {start, stop, step});
          },
          nb::arg(), nb::arg().none(), nb::arg().none(), nb::arg())
      .def("_permute", [](const Array& self, const Integers& order) { return self.permute(order); })
      .def("_reshape", [](const Array& self, const Integers& shape) { return self.reshape(shape); })
      .def("_broadcast",
           [](const Array& self, const Integers& shape) { return self.broadcast(shape); })
      .def("_reinterpret",
           [](const Array& self, std::string_view dtype) {
             return self.reinterpret(dtype_named(self, dtype));
           })
      .def("_read_only", &Array::read_only)
      .def("_as_vectors", &Array::as_vectors)
      .def("_real", &Array::real)
      .def("_imag", &Array::imag)
      .def("_as_lanes", &Array::as_lanes)
      .def("_to", convert, nb::arg().none(), nb::arg().none(), nb::arg(),
           nb::arg("rounding") = nb::none(), RunsUnlocked());

  module.def("copy", copy_arrays);
  module.def(
      "copy_rounded",
      [](const Array& source, const Array& destination, std::string_view mode,
         const OptionalRounding& rounding) {
        copy_rounded(source, destination, rounding.value_or(Rounding()),
                     {.mode = parse_mode(mode)});
      },
      RunsUnlocked());

  nb::class_<Plan>(module, "Plan")
      .def(
          "__init__",
          [](Plan* self, const Array& source, const Array& destination, std::string_view mode,
             bool all_or_nothing, bool allow_staging, const OptionalRounding& rounding) {
            new (self) Plan(source, destination, {parse_mode(mode), all_or_nothing, allow_staging},
                            rounding.value_or(Rounding()));
          },
          nb::arg(), nb::arg(), nb::arg(), nb::arg(), nb::arg(), nb::arg().none())
      .def("run", nb::overload_cast<>(&Plan::run, nb::const_), RunsUnlocked(),
           "Copies what the source holds now.")
      .def_prop_ro("is_staged", &Plan::is_staged, "Whether the data passes through staging chunks.")
      .def_prop_ro("steps", &Plan::steps, "A line for each step of the route.")
      .def("__repr__", [](const Plan& self) { return to_string(self); });
}

}  // namespace crosscast::python
