#include "interpreter_lock.hpp"

#include <pthread.h>
#include <unistd.h>

#include <atomic>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <exception>
#include <thread>

namespace crosscast::python {
namespace {

namespace nb = nanobind;
using namespace std::chrono_literals;

/// How long an exit waits for calls in progress, before it goes on without static destructors.
constexpr auto patience = 500ms;

// These describe the process, and have no destructors, since they are used while it exits.
std::atomic<int> unlocked_calls = 0;
std::atomic<std::thread::id> exiting_thread;
std::atomic<std::terminate_handler> other_handler = nullptr;

bool is_finalizing() {
#if PY_VERSION_HEX >= 0x030D0000
  return Py_IsFinalizing() != 0;
#else
  return _Py_IsFinalizing() != 0;
#endif
}

[[noreturn]] void park_or_terminate() {
  while (is_left_behind()) ::pause();
  if (const std::terminate_handler handler = other_handler) handler();
  std::abort();
}

/// It runs among Python's `atexit` functions, while every thread can still have the lock.
void begin_exit() {
  exiting_thread = std::this_thread::get_id();
  const std::terminate_handler previous = std::set_terminate(park_or_terminate);
  if (previous != park_or_terminate) other_handler = previous;
}

/// It runs when the interpreter has gone, so no call can begin. What `exit` does next is to destroy
/// static objects, those of drivers and their compilers among them, which a call may be using.
void end_exit() {
  const auto deadline = std::chrono::steady_clock::now() + patience;
  while (unlocked_calls > 0 && std::chrono::steady_clock::now() < deadline) {
    std::this_thread::sleep_for(1ms);
  }
  if (unlocked_calls <= 0) return;
  // The handler that is registered last runs first.
  ::on_exit(
      [](int status, void* /*argument*/) {
        static_cast<void>(std::fflush(nullptr));
        std::_Exit(status);
      },
      nullptr);
}

void run_signal_handlers() {
  // Python runs them on the main thread alone, so no other need wait for the lock.
  if (::gettid() != ::getpid()) return;
  const nb::gil_scoped_acquire lock;
  if (PyErr_CheckSignals() != 0) throw nb::python_error();
}

}  // namespace

Unlocked::Unlocked() noexcept : interruptible_(run_signal_handlers) {
  ++unlocked_calls;  // Under the lock, so that an exit cannot miss it.
  state_ = PyEval_SaveThread();
}

Unlocked::~Unlocked() {
  --unlocked_calls;
  PyEval_RestoreThread(state_);
}

bool is_left_behind() {
  return is_finalizing() && exiting_thread.load() != std::this_thread::get_id();
}

std::shared_ptr<PyObject> share(nb::object object) {
  return {object.release().ptr(), [](PyObject* shared) {
            if (!nb::is_alive() || is_left_behind()) return;
            const nb::gil_scoped_acquire lock;
            [shared]() noexcept { Py_DECREF(shared); }();
          }};
}

void prepare_for_exit() {
  nb::module_::import_("atexit").attr("register")(nb::cpp_function(begin_exit));
  Py_AtExit(end_exit);
  ::pthread_atfork(nullptr, nullptr, [] { unlocked_calls = 0; });  // The other threads are gone.
}

}  // namespace crosscast::python
