// Letting go of the interpreter's lock and taking it again, in a process that may exit meanwhile.
//
// Once Python is finalizing, it ends any other thread that asks for the lock, by unwinding the
// thread's stack. Neither C++ nor nanobind survives that. So the unwinding is made to meet a
// `noexcept`, where the handler that `prepare_for_exit` installs parks the thread for good.
#pragma once

#include <nanobind/nanobind.h>

#include <memory>

#include "crosscast/detail/interruptible.hpp"

namespace crosscast::python {

/// Lets other Python threads run during its life, and signal handlers too, whose exceptions stop
/// the work. Nothing else in the module gives up the lock.
class Unlocked {
 public:
  Unlocked() noexcept;
  ~Unlocked();
  Unlocked(const Unlocked&) = delete;
  Unlocked& operator=(const Unlocked&) = delete;

 private:
  PyThreadState* state_;
  detail::Interruptible interruptible_;
};

/// Marks a binding that is Unlocked throughout.
using RunsUnlocked = nanobind::call_guard<Unlocked>;

/// Gives what `work` does, and lets other threads run meanwhile.
template <class Work>
auto run_unlocked(const Work& work) {
  const Unlocked unlocked;
  return work();
}

/// Makes a call of Python's C API that may run Python code, and so may lose the lock. The call must
/// have no object with a destructor. It gives a new reference, or null for an exception.
template <class Call>
nanobind::object call_python(const Call& call) {
  PyObject* const result = [&call]() noexcept { return call(); }();
  if (result == nullptr) throw nanobind::python_error();
  return nanobind::steal(result);
}

/// Whether the interpreter is finalizing on another thread, so that this one may not enter it.
bool is_left_behind();

/// Keeps an object alive. The last copy may go on any thread, and after the interpreter has.
std::shared_ptr<PyObject> share(nanobind::object object);

/// Sees to it that threads which are inside a call do no harm when the process exits.
void prepare_for_exit();

}  // namespace crosscast::python
