#include "plugin_warnings.hpp"

#include <memory>
#include <string>

#include "interpreter_lock.hpp"

namespace crosscast::python {
namespace {

/// Takes over a std::string. A failure, such as Ctrl-C in a handler, is raised in the main thread.
int write_warning(void* owned) noexcept {
  const std::unique_ptr<std::string> message(static_cast<std::string*>(owned));
  if (!nanobind::is_alive() || Py_IsInitialized() == 0) return 0;
  PyObject* module = PyImport_ImportModule("crosscast._discovery");
  if (module == nullptr) return -1;
  // A message may quote a path, which need not be UTF-8.
  PyObject* text = PyUnicode_DecodeUTF8(message->data(), std::ssize(*message), "replace");
  PyObject* result = PyObject_CallMethod(module, "warn", "N", text);
  Py_DECREF(module);
  Py_XDECREF(result);
  return result != nullptr ? 0 : -1;
}

}  // namespace

void forward_plugin_warning(LogLevel level, std::string_view message) {
  const bool starts_with_backend = message.substr(0, message.find(' ')).ends_with(':');
  if (level != LogLevel::warning || !starts_with_backend || Py_IsInitialized() == 0) return;
  // This thread may hold a lock that another is waiting for with the interpreter's, so the main
  // thread writes it, between two of its instructions.
  auto* owned = new std::string(message);
  if (Py_AddPendingCall(write_warning, owned) != 0) delete owned;
}

}  // namespace crosscast::python
