#include "bindings.hpp"
#include "crosscast/detail/wording.hpp"
#include "crosscast/error.hpp"
#include "crosscast/sdk/operation_table.hpp"

namespace crosscast::python {
namespace {

/// The name of a class in crosscast._errors.
const char* class_of(ErrorCode code) {
  switch (code) {
    case ErrorCode::invalid_argument:
    case ErrorCode::config:
    case ErrorCode::file_format:
      return "InvalidInputError";
    case ErrorCode::out_of_bounds:
      return "OutOfBoundsError";
    case ErrorCode::out_of_memory:
      return "OutOfMemoryError";
    case ErrorCode::compile:
      return "CompileError";
    case ErrorCode::io:
      return "FileError";
    default:
      return "BackendError";
  }
}

std::string message_of(const Error& error) {
  return detail::message_for(&detail::Wording::python, error);
}

template <class... Details>
void raise(const char* name, const std::string& message, const Details&... details) {
  // A message may quote a path, which need not be UTF-8.
  const auto text = nb::steal(PyUnicode_DecodeUTF8(message.data(), std::ssize(message), "replace"));
  const nb::object errors = call_python([] { return PyImport_ImportModule("crosscast._errors"); });
  const nb::object type = errors.attr(name);
  const nb::tuple arguments = nb::make_tuple(text, details...);
  const nb::object error =
      call_python([&] { return PyObject_CallObject(type.ptr(), arguments.ptr()); });
  PyErr_SetObject(type.ptr(), error.ptr());
}

void translate(const std::exception_ptr& thrown, void* /*payload*/) {
  try {
    std::rethrow_exception(thrown);
  } catch (const ConversionError& error) {
    const bool is_complex = error.source_dtype().kind() == DTypeKind::complex;
    raise("ConversionError", message_of(error), to_tuple(error.index()),
          is_complex ? to_complex(error.value(), error.imaginary()) : to_number(error.value()),
          error.source_dtype().name(), error.destination_dtype().name(), to_string(error.mode()));
  } catch (const Error& error) {
    raise(class_of(error.code()), message_of(error));
  }
}

}  // namespace

const char* kind_letter(DType dtype) {
  switch (dtype.kind()) {
    case DTypeKind::boolean:
      return "b";
    case DTypeKind::signed_integer:
      return "i";
    case DTypeKind::unsigned_integer:
      return "u";
    case DTypeKind::floating_point:
      return "f";
    case DTypeKind::complex:
      return "c";
    default:
      return "V";
  }
}

nb::object to_number(Scalar value) {
  switch (value.dtype().kind()) {
    case DTypeKind::boolean:
      return nb::bool_(value.as<bool>());
    case DTypeKind::signed_integer:
      return nb::int_(value.as<std::int64_t>());
    case DTypeKind::unsigned_integer:
      return nb::int_(value.as<std::uint64_t>());
    default:
      return nb::float_(value.as<double>());
  }
}

nb::object to_complex(Scalar real, Scalar imaginary) {
  return nb::steal(PyComplex_FromDoubles(real.as<double>(), imaginary.as<double>()));
}

}  // namespace crosscast::python

NB_MODULE(_core, module) {  // NOLINT
  using namespace crosscast::python;
  nb::set_leak_warnings(false);  // Arrays that are alive at exit are no mistake.
  nb::register_exception_translator(translate);
  prepare_for_exit();
  bind_runtime(module);
  bind_array(module);
  bind_exchange(module);
  bind_expressions(module);
  bind_algorithms(module);
  bind_files(module);
  bind_kernels(module);
  bind_quantization(module);
  bind_short_ways(module);

  module.attr("version") = crosscast::version();
  nb::list dtypes;
  for (const crosscast::DType dtype : crosscast::all_dtypes) {
    dtypes.append(nb::make_tuple(dtype.name(), kind_letter(dtype)));
  }
  module.attr("dtypes") = dtypes;
  module.def("parse_dtype",
             [](std::string_view name) { return crosscast::parse_dtype(name).name(); });
  nb::list builtins;
  for (const crosscast::sdk::Operation& row : crosscast::sdk::builtins) {
    builtins.append(nb::make_tuple(row.name, row.results.size()));
  }
  module.attr("builtins") = builtins;
}
