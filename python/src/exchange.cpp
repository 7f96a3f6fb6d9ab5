// Memory to and from other libraries: by address, by DLPack and by the buffer protocol.
#include <algorithm>
#include <array>
#include <tuple>

#include "bindings.hpp"
#include "crosscast/detail/dlpack_structures.hpp"
#include "crosscast/detail/shared_memory.hpp"
#include "crosscast/dlpack.hpp"

namespace crosscast::python {
namespace {

namespace dlpack = detail::dlpack;

constexpr const char* versioned_name = "dltensor_versioned";
constexpr const char* legacy_name = "dltensor";

/// A consumer renames the capsule when it takes the tensor over.
template <class Managed>
nb::object to_capsule(void* tensor) {
  static constexpr const char* name =
      std::is_same_v<Managed, dlpack::Legacy> ? legacy_name : versioned_name;
  return nb::steal(PyCapsule_New(tensor, name, [](PyObject* capsule) {
    if (PyCapsule_IsValid(capsule, name) == 0) return;
    const nb::error_scope pending_error;
    auto* managed = static_cast<Managed*>(PyCapsule_GetPointer(capsule, name));
    managed->deleter(managed);
  }));
}

/// `device` is what to call the memory, which may go by more than one of DLPack's names. With
/// `packed`, each of the array's bytes is so many lanes of that dtype.
nb::object export_tensor(const Array& array, std::pair<int, int> device, bool is_versioned,
                         bool is_copy, std::optional<std::string_view> packed) {
  const sdk::Format* lanes = packed ? &sdk::format_of(parse_dtype(*packed).id()) : nullptr;
  const auto label = [&](auto* managed) {
    if (lanes != nullptr) {
      managed->tensor.type_code = static_cast<std::uint8_t>(lanes->foreign.dlpack_code);
      managed->tensor.bits = static_cast<std::uint8_t>(lanes->bits);
      managed->tensor.lanes = static_cast<std::uint16_t>(8 / lanes->bits);
    }
    std::tie(managed->tensor.device_type, managed->tensor.device_number) = device;
    return managed;
  };
  if (!is_versioned) {
    auto* tensor = run_unlocked([&] { return to_legacy_dlpack(array); });
    return to_capsule<dlpack::Legacy>(label(reinterpret_cast<dlpack::Legacy*>(tensor)));
  }
  auto* managed =
      reinterpret_cast<dlpack::Versioned*>(run_unlocked([&] { return to_dlpack(array); }));
  if (is_copy) managed->flags |= dlpack::copied_flag;
  return to_capsule<dlpack::Versioned>(label(managed));
}

Array import_tensor(const Runtime& runtime, const nb::capsule& capsule) {
  const auto take = [&capsule](const char* name, const char* used_name) {
    void* tensor = PyCapsule_GetPointer(capsule.ptr(), name);
    if (tensor == nullptr || PyCapsule_SetName(capsule.ptr(), used_name) != 0)
      throw nb::python_error();
    return tensor;
  };
  if (PyCapsule_IsValid(capsule.ptr(), versioned_name) != 0) {
    void* tensor = take(versioned_name, "used_dltensor_versioned");
    return from_dlpack(runtime, static_cast<DLManagedTensorVersioned*>(tensor));
  }
  return from_dlpack(runtime, static_cast<DLManagedTensor*>(take(legacy_name, "used_dltensor")));
}

/// Null for a dtype that the struct module has no letter for.
const char* buffer_format(DType dtype) {
  if (!dtype.is_builtin()) return nullptr;
  const std::string_view letter = sdk::format_of(dtype.id()).foreign.buffer_format;
  return letter.empty() ? nullptr : letter.data();
}

/// Why a request cannot be met. Null if it can.
const char* obstacle(const Array& array, int flags) {
  const auto wants = [flags](int request) { return (flags & request) == request; };
  if (!array.is_host_accessible()) return "the array is not in host memory";
  if (buffer_format(array.dtype()) == nullptr)
    return "the buffer protocol has no format for this dtype";
  if (wants(PyBUF_WRITABLE) && !array.is_writable()) return "the array is read-only";
  const bool is_c = array.is_contiguous();
  const bool is_fortran = array.transpose().is_contiguous();
  const bool is_laid_out = (is_c || (wants(PyBUF_STRIDES) && !wants(PyBUF_C_CONTIGUOUS))) &&
                           (is_fortran || !wants(PyBUF_F_CONTIGUOUS)) &&
                           (is_c || is_fortran || !wants(PyBUF_ANY_CONTIGUOUS));
  return is_laid_out ? nullptr : "the array is not contiguous";
}

/// An Array never changes its shape or strides, so the view can point into it.
int get_buffer(PyObject* self, Py_buffer* view, int flags) noexcept {
  view->obj = nullptr;
  try {
    const auto& array = nb::cast<const Array&>(nb::handle(self));
    if (const char* problem = obstacle(array, flags)) throw std::runtime_error(problem);
    const auto given = [flags](int request, auto* value) {
      return (flags & request) == request ? value : nullptr;
    };
    *view = {.buf = const_cast<void*>(array.data()),
             .obj = Py_NewRef(self),
             .len = array.size_bytes(),
             .itemsize = array.dtype().size(),
             .readonly = array.is_writable() ? 0 : 1,
             .ndim = (flags & PyBUF_ND) != 0 ? array.rank() : 1,
             .format = given(PyBUF_FORMAT, const_cast<char*>(buffer_format(array.dtype()))),
             .shape = given(PyBUF_ND, const_cast<Py_ssize_t*>(array.shape().data())),
             .strides = given(PyBUF_STRIDES, const_cast<Py_ssize_t*>(array.byte_strides().data()))};
    return 0;
  } catch (const std::exception& error) {
    PyErr_SetString(PyExc_BufferError, error.what());
    return -1;
  }
}

}  // namespace

const PyType_Slot* buffer_slots() {
  static const std::array<PyType_Slot, 2> slots{
      {{Py_bf_getbuffer, reinterpret_cast<void*>(get_buffer)}, {}}};
  return slots.data();
}

void bind_exchange(nb::module_& module) {
  module.def("wrap", [](const Runtime& runtime, std::uintptr_t address, std::string_view dtype,
                        const Integers& shape, const Integers& strides, nb::object owner) {
    return runtime.wrap_bytes(reinterpret_cast<void*>(address), runtime.dtype(dtype), shape,
                              strides, share(std::move(owner)));
  });
  module.def("borrow_cuda_memory", [](const Runtime& runtime, std::uintptr_t address,
                                      std::string_view dtype, const Integers& shape,
                                      const Integers& strides, nb::object owner) {
    return detail::borrow_cuda_memory(runtime, std::nullopt, reinterpret_cast<void*>(address),
                                      runtime.dtype(dtype), shape,
                                      {.byte_strides = strides, .owner = share(std::move(owner))});
  });
  module.def(
      "lend_memory",
      [](const Array& array) {
        return reinterpret_cast<std::uintptr_t>(detail::lend_memory(array));
      },
      RunsUnlocked());
  module.def("dlpack_device", dlpack_device);
  module.def("to_dlpack", export_tensor, nb::arg(), nb::arg(), nb::arg(), nb::arg(),
             nb::arg().none());
  module.def("from_dlpack", import_tensor);
}

}  // namespace crosscast::python
