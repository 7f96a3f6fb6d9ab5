#include <nanobind/stl/filesystem.h>

#include "bindings.hpp"
#include "crosscast/formats/convert_file.hpp"

namespace crosscast::python {
namespace {

using Name = std::optional<std::string_view>;
using Patterns = std::vector<std::string>;

nb::tuple convert_file(const Runtime& runtime, const std::filesystem::path& input,
                       const std::filesystem::path& output, Name dtype, std::string_view mode,
                       Name device, const Patterns& only, const Patterns& skip, Name input_dtype,
                       const nb::object& progress, const OptionalRounding& rounding) {
  formats::ConvertOptions options{.mode = parse_mode(mode),
                                  .only = only,
                                  .skip = skip,
                                  .is_from_python = true,
                                  .rounding = rounding.value_or(Rounding())};
  if (dtype) options.dtype = runtime.dtype(*dtype);
  if (input_dtype) options.input_dtype = runtime.dtype(*input_dtype);
  if (device) options.device = runtime.device(*device);
  options.on_progress = [&progress](const formats::Progress& now) {
    if (is_left_behind()) return false;
    const nb::gil_scoped_acquire lock;
    if (PyErr_CheckSignals() != 0) throw nb::python_error();
    if (progress.is_none()) return true;
    const nb::tuple arguments = nb::make_tuple(now.done, now.total);
    call_python([&] { return PyObject_CallObject(progress.ptr(), arguments.ptr()); });
    return true;
  };
  const formats::ConvertSummary summary =
      run_unlocked([&] { return formats::convert_file(runtime, input, output, options); });
  return nb::make_tuple(summary.tensors, summary.converted, summary.input_bytes,
                        summary.output_bytes, summary.warnings);
}

}  // namespace

void bind_files(nb::module_& module) {
  module.def("convert_file", convert_file, nb::arg(), nb::arg(), nb::arg(), nb::arg().none(),
             nb::arg(), nb::arg().none(), nb::arg(), nb::arg(), nb::arg().none(), nb::arg().none(),
             nb::arg().none());
}

}  // namespace crosscast::python
