#include "bindings.hpp"
#include "crosscast/packing.hpp"
#include "crosscast/quantize.hpp"

namespace crosscast::python {

void bind_quantization(nb::module_& module) {
  module.def("pack", pack, RunsUnlocked());
  module.def(
      "unpack",
      [](const Array& bytes, std::string_view dtype, const std::optional<Integers>& shape) {
        return unpack(bytes, bytes.device().runtime().dtype(dtype),
                      shape ? std::optional<Dims>(*shape) : std::nullopt);
      },
      nb::arg(), nb::arg(), nb::arg().none(), RunsUnlocked());

  nb::class_<QuantizedArray>(module, "QuantizedArray")
      .def(nb::init<std::string_view, Array>())
      .def(nb::init<std::string_view, Array, Array, float>())
      .def_prop_ro("scheme", &QuantizedArray::scheme, "The scheme's name, or the block encoding's.")
      .def_prop_ro("_codes", [](const QuantizedArray& self) { return self.codes(); })
      .def_prop_ro("_scales", [](const QuantizedArray& self) { return self.scales(); })
      .def_prop_ro("tensor_scale", &QuantizedArray::tensor_scale, "It is 1 in all but nvfp4.")
      .def_prop_ro(
          "shape", [](const QuantizedArray& self) { return to_tuple(self.shape()); },
          "Of the values.")
      .def_prop_ro(
          "block_shape", [](const QuantizedArray& self) { return to_tuple(self.block_shape()); },
          "The values that share a scale.");

  module.def("scheme_names", scheme_names);
  module.def(
      "quantize",
      [](const Array& values, std::string_view scheme, std::string_view scales,
         std::optional<std::int64_t> group_size, std::optional<std::string_view> scale_dtype,
         std::optional<float> largest_magnitude) {
        return quantize(values, scheme,
                        {parse_scales(scales), group_size,
                         scale_dtype ? std::optional(parse_dtype(*scale_dtype)) : std::nullopt,
                         largest_magnitude});
      },
      nb::arg(), nb::arg(), nb::arg(), nb::arg().none(), nb::arg().none(), nb::arg().none(),
      RunsUnlocked());
  module.def(
      "dequantize",
      [](const QuantizedArray& quantized, const Array& destination, std::string_view mode) {
        dequantize_into(quantized, destination, parse_mode(mode));
      },
      RunsUnlocked());
}

}  // namespace crosscast::python
