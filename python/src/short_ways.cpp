// The commonest small calls, with no Python code on the way. Each gives None, or false, for what it
// does not take, and the package then goes the general way.
#include <cstring>
#include <span>

#include "bindings.hpp"
#include "crosscast/detail/expression_tools.hpp"
#include "crosscast/evaluate.hpp"

namespace crosscast::python {
namespace {

/// What the capsule `__array_struct__` points to, in NumPy's array interface protocol.
struct ArrayInterface {
  static constexpr int not_swapped = 0x200;
  static constexpr int writeable = 0x400;

  int two;
  int rank;
  char kind;
  int item_size;
  int flags;
  const Py_intptr_t* shape;
  const Py_intptr_t* strides;
  void* data;
};

/// Only for NumPy's own dtypes: those of ml_dtypes have no kind and size to themselves.
std::optional<DType> dtype_of(const ArrayInterface& array) {
  for (const DType dtype : {float32, float64, int64, int32, uint8, bool_, float16, int8, int16,
                            uint16, uint32, uint64, complex64, complex128}) {
    if (dtype.size() == array.item_size && *kind_letter(dtype) == array.kind) return dtype;
  }
  return std::nullopt;
}

/// Takes one of our arrays, or a NumPy array that is of no subclass. A view that only serves a call
/// need not keep the object alive.
std::optional<Array> view_of(const Runtime& runtime, nb::handle object, bool outlives_call) {
  if (std::strcmp(Py_TYPE(object.ptr())->tp_name, "numpy.ndarray") != 0) {
    return nb::isinstance<Array>(object) ? std::optional(nb::cast<const Array&>(object))
                                         : std::nullopt;
  }
  static PyObject* const attribute = PyUnicode_InternFromString("__array_struct__");
  const nb::object capsule = nb::getattr(object, attribute);
  const auto& array =
      *static_cast<const ArrayInterface*>(PyCapsule_GetPointer(capsule.ptr(), nullptr));
  const std::optional<DType> dtype = dtype_of(array);
  // The capsule calls some arrays read-only that NumPy still lets be written, with a warning.
  constexpr int usual = ArrayInterface::not_swapped | ArrayInterface::writeable;
  if (!dtype || (array.flags & usual) != usual) return std::nullopt;
  return runtime.wrap_bytes(array.data, *dtype, std::span(array.shape, array.rank),
                            std::span(array.strides, array.rank),
                            outlives_call ? share(nb::borrow(object)) : nullptr);
}

/// Takes one of our values, a float, or an int that fits an int64.
std::optional<Expression> operand_of(nb::handle object) {
  if (nb::isinstance<Array>(object)) return nb::cast<const Array&>(object);
  if (nb::isinstance<Expression>(object)) return nb::cast<const Expression&>(object);
  if (PyFloat_CheckExact(object.ptr())) return PyFloat_AS_DOUBLE(object.ptr());
  std::int64_t integer = 0;
  if (PyLong_CheckExact(object.ptr()) && nb::try_cast(object, integer)) return integer;
  return std::nullopt;
}

/// An object of the package's subclass, with no object of the base class on the way.
template <class T>
nb::object instance_of(nb::handle subclass, T value) {
  nb::object instance = nb::inst_alloc(subclass);
  new (nb::inst_ptr<T>(instance)) T(std::move(value));
  nb::inst_mark_ready(instance);
  return instance;
}

nb::object try_apply(nb::handle subclass, std::string_view name, const nb::tuple& arguments,
                     int result) {
  std::vector<Expression> operands;
  operands.reserve(arguments.size());
  for (const nb::handle argument : arguments) {
    std::optional<Expression> operand = operand_of(argument);
    if (!operand) return nb::none();
    operands.push_back(std::move(*operand));
  }
  return instance_of(subclass, apply_builtin(name, operands, result));
}

nb::object evaluate_as(nb::handle subclass, const Expression& value) {
  return instance_of(subclass, run_unlocked([&] { return evaluate(value); }));
}

bool try_copy(const Runtime& runtime, nb::handle source, nb::handle destination,
              std::string_view mode) {
  const std::optional<Array> to = view_of(runtime, destination, /*outlives_call=*/false);
  const std::optional<Array> from =
      to ? view_of(runtime, source, /*outlives_call=*/false) : std::nullopt;
  if (!from || !to) return false;
  copy_arrays(*from, *to, mode);
  return true;
}

}  // namespace

void bind_short_ways(nb::module_& module) {
  module.def("try_apply", try_apply);
  module.def("evaluate_as", evaluate_as);
  module.def("try_copy", try_copy, nb::arg(), nb::arg().none(), nb::arg().none(), nb::arg());
  module.def("try_view", [](const Runtime& runtime, nb::handle object) {
    return view_of(runtime, object, /*outlives_call=*/true);
  });
}

}  // namespace crosscast::python
