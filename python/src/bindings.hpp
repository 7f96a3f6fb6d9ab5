// The module crosscast._core: the C++ API as it is, with dtypes, modes and devices as strings. The
// package around it supplies what makes it feel like Python.
#pragma once

#include <nanobind/nanobind.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/vector.h>

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "crosscast/array.hpp"
#include "crosscast/runtime.hpp"
#include "interpreter_lock.hpp"

namespace crosscast::python {

namespace nb = nanobind;

using OptionalRounding = std::optional<Rounding>;
using Integers = std::vector<std::int64_t>;

void bind_runtime(nb::module_& module);
void bind_algorithms(nb::module_& module);
void bind_array(nb::module_& module);
void bind_exchange(nb::module_& module);
void bind_expressions(nb::module_& module);
void bind_files(nb::module_& module);
void bind_kernels(nb::module_& module);
void bind_quantization(nb::module_& module);
void bind_short_ways(nb::module_& module);

/// Giving up the interpreter's lock takes longer than a small copy on the host does, so it keeps it
/// for one.
void copy_arrays(const Array& source, const Array& destination, std::string_view mode);

/// NumPy's letter for the kind.
const char* kind_letter(DType dtype);

/// The slots that give an Array the buffer protocol.
const PyType_Slot* buffer_slots();

inline std::optional<DType> dtype_or_none(const Runtime& runtime,
                                          std::optional<std::string_view> name) {
  return name ? std::optional(runtime.dtype(*name)) : std::nullopt;
}

inline nb::tuple to_tuple(const Dims& dims) {
  return nb::tuple(nb::cast(Integers(dims.begin(), dims.end())));
}

/// A bool, an int or a float.
nb::object to_number(Scalar value);
nb::object to_complex(Scalar real, Scalar imaginary);

}  // namespace crosscast::python
