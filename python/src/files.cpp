#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/map.h>

#include "bindings.hpp"
#include "crosscast/formats/checkpoint.hpp"
#include "crosscast/formats/convert_file.hpp"
#include "crosscast/formats/detail/worded_conversion.hpp"
#include "crosscast/formats/printable.hpp"

namespace crosscast::python {
namespace {

using formats::ConvertOptions;
using Name = std::optional<std::string_view>;
using Path = std::filesystem::path;
using Patterns = std::vector<std::string>;

std::optional<Device> device_or_none(const Runtime& runtime, Name name) {
  return name ? std::optional(runtime.device(*name)) : std::nullopt;
}

/// It also runs signal handlers. `progress` may be None, and must outlive the result.
formats::ProgressCallback callback_for(nb::handle progress) {
  return [progress](const formats::Progress& now) {
    if (is_left_behind()) return false;
    const nb::gil_scoped_acquire lock;
    if (PyErr_CheckSignals() != 0) throw nb::python_error();
    if (progress.is_none()) return true;
    const nb::tuple arguments = nb::make_tuple(now.done, now.total);
    call_python([&] { return PyObject_CallObject(progress.ptr(), arguments.ptr()); });
    return true;
  };
}

/// From the dictionary that `_files.py` makes, in which all is plain data, so that it can go to
/// other processes.
ConvertOptions options_of(const Runtime& runtime, const nb::dict& given, nb::handle progress) {
  const auto name = [&](const char* key) { return nb::cast<Name>(given[key]); };
  return {.dtype = dtype_or_none(runtime, name("dtype")),
          .mode = parse_mode(name("mode").value_or("")),
          .device = device_or_none(runtime, name("device")),
          .only = nb::cast<Patterns>(given["only"]),
          .skip = nb::cast<Patterns>(given["skip"]),
          .input_dtype = dtype_or_none(runtime, name("input_dtype")),
          .on_progress = callback_for(progress),
          .rounding = name("rounding") ? parse_rounding(name("rounding").value_or(""),
                                                        nb::cast<std::uint64_t>(given["seed"]))
                                       : Rounding(),
          .raw = nb::cast<bool>(given["raw"]),
          .quantize = nb::cast<std::optional<std::string>>(given["quantize"]),
          .scales = parse_scales(name("scales").value_or("")),
          .group_size = nb::cast<std::optional<std::int64_t>>(given["group_size"])};
}

/// With `write_shards`, that is called to have the shards written elsewhere.
nb::tuple convert_file(const Runtime& runtime, const Path& input, const Path& output,
                       const nb::dict& given, const nb::object& progress,
                       const nb::object& write_shards) {
  const ConvertOptions options = options_of(runtime, given, progress);
  const auto delegate = [&](const Path& draft, std::int64_t count) {
    const nb::gil_scoped_acquire lock;
    const nb::tuple arguments = nb::make_tuple(draft, count);
    call_python([&] { return PyObject_CallObject(write_shards.ptr(), arguments.ptr()); });
  };
  const auto writer = write_shards.is_none() ? detail::ShardWriter() : delegate;
  const formats::ConvertSummary summary = run_unlocked([&] {
    return detail::convert_for(&detail::Wording::python, runtime, input, output, options, writer);
  });
  nb::dict left;
  for (const auto& [reason, names] : summary.left)
    left[reason.c_str()] = nb::cast(detail::some_names(names));
  return nb::make_tuple(summary.tensors, summary.converted, summary.input_bytes,
                        summary.output_bytes, summary.warnings, left);
}

void convert_shard(const Runtime& runtime, const Path& input, const Path& output,
                   const nb::dict& given, const Path& draft, std::int64_t number) {
  const ConvertOptions options = options_of(runtime, given, Py_None);
  run_unlocked([&] { detail::convert_shard(runtime, input, output, options, draft, number); });
}

formats::Checkpoint load(const Runtime& runtime, const Path& path, Name device, Name dtype,
                         std::string_view mode, Name input_dtype, bool raw) {
  return formats::load(runtime, path,
                       {device_or_none(runtime, device), dtype_or_none(runtime, dtype),
                        parse_mode(mode), dtype_or_none(runtime, input_dtype), raw});
}

void save(const Runtime& runtime, const Path& path, const formats::NamedArrays& arrays,
          const formats::Metadata& metadata, Name dtype, std::string_view mode) {
  formats::save(path, arrays,
                {metadata, dtype_or_none(runtime, dtype), parse_mode(mode), callback_for(Py_None)});
}

/// A name in a file need not be UTF-8, and must still find its tensor.
nb::list names_of(const formats::Checkpoint& checkpoint) {
  nb::list names;
  for (const std::string& name : checkpoint.names())
    names.append(nb::bytes(name.data(), name.size()));
  return names;
}

Array read(const formats::Checkpoint& checkpoint, const nb::bytes& name) {
  const std::string_view key(name.c_str(), name.size());
  return run_unlocked([&] { return checkpoint.read(key); });
}

}  // namespace

void bind_files(nb::module_& module) {
  module.def("convert_file", convert_file, nb::arg(), nb::arg(), nb::arg(), nb::arg(),
             nb::arg().none(), nb::arg().none());
  module.def("convert_shard", convert_shard);
  nb::class_<formats::Checkpoint>(module, "Checkpoint")
      .def("names", names_of)
      .def("read", read)
      .def("metadata", &formats::Checkpoint::metadata)
      .def("warnings", &formats::Checkpoint::warnings);
  module.def("load", load, nb::arg(), nb::arg(), nb::arg().none(), nb::arg().none(), nb::arg(),
             nb::arg().none(), nb::arg(), RunsUnlocked());
  module.def("save", save, nb::arg(), nb::arg(), nb::arg(), nb::arg(), nb::arg().none(), nb::arg(),
             RunsUnlocked());
}

}  // namespace crosscast::python
