// The one machine, and the two ways to it: from CUDA's functions, and from a test.
#include "control.hpp"

#include <unistd.h>

#include <algorithm>
#include <array>
#include <mutex>
#include <utility>

#include "machine.hpp"

namespace fake_cuda {
namespace {

/// Holds the lock for as long as it lives.
class Access {
 public:
  Machine& operator*() const { return *shared().machine; }
  Machine* operator->() const { return shared().machine.get(); }
  static void replace(const Setup& setup) {
    const Access access;
    shared().machine = std::make_unique<Machine>(setup);
  }

 private:
  struct Shared {
    std::mutex mutex;
    std::unique_ptr<Machine> machine = std::make_unique<Machine>(Setup());
  };
  static Shared& shared() {
    static Shared instance;
    return instance;
  }

  std::scoped_lock<std::mutex> lock_{shared().mutex};
};

/// The errors after which, says cuda.h, the process must be relaunched.
bool is_fatal(int error) {
  constexpr std::array fatal{CUDA_ERROR_ILLEGAL_ADDRESS,
                             CUDA_ERROR_LAUNCH_TIMEOUT,
                             CUDA_ERROR_ASSERT,
                             CUDA_ERROR_HARDWARE_STACK_ERROR,
                             CUDA_ERROR_ILLEGAL_INSTRUCTION,
                             CUDA_ERROR_MISALIGNED_ADDRESS,
                             CUDA_ERROR_INVALID_ADDRESS_SPACE,
                             CUDA_ERROR_INVALID_PC,
                             CUDA_ERROR_LAUNCH_FAILED};
  return std::ranges::find(fatal, error) != fatal.end();
}

void note_error(Machine& machine, int error) {
  if (!is_fatal(error) || machine.fatal_error != CUDA_SUCCESS) return;
  machine.fatal_error = static_cast<CUresult>(error);
  for (auto& [handle, context] : machine.contexts.objects) {
    for (const auto& stream : context.streams) stream->drop_work();
  }
}

/// Counts the call against each fault, and gives the error of one that is due, or zero.
int take_fault(Machine& machine, std::string_view name) {
  int error = 0;
  for (Fault& fault : machine.faults) {
    const bool matches = fault.function.empty() ? name.starts_with("cu") : fault.function == name;
    if (matches && fault.after-- == 0) error = fault.error;
  }
  std::erase_if(machine.faults, [](const Fault& fault) { return fault.after < 0; });
  note_error(machine, error);
  return error;
}

/// `action` takes the machine and the error of a fault that is due. Zero is success in both APIs.
template <class Action>
int call(std::string_view function, const Action& action) {
  const Access machine;
  const std::string name(function.substr(0, function.find("_v")));
  machine->history.calls.push_back(name);
  try {
    const int fault = take_fault(*machine, name);
    action(*machine, fault);
    return fault;
  } catch (const Refusal& refusal) {
    if (!refusal.violation.empty()) {
      machine->history.violations.push_back(name + ": " + refusal.violation);
    }
    note_error(*machine, refusal.error);
    return refusal.error;
  }
}

}  // namespace

CUresult driver_call(std::string_view function, Role role, const Body& body) {
  return static_cast<CUresult>(call(function, [&](Machine& machine, int fault) {
    require(machine.initialized_in || role == Role::start, CUDA_ERROR_NOT_INITIALIZED,
            "cuInit has not been called");
    require(machine.initialized_in.value_or(::getpid()) == ::getpid(), CUDA_ERROR_NOT_INITIALIZED,
            "the process was forked after cuInit");
    if (role == Role::work) machine.require_health();
    if (fault == 0 || role == Role::pop || role == Role::conclude) body(machine);
    if (role == Role::conclude) machine.require_health();
  }));
}

nvrtcResult nvrtc_call(std::string_view function, const Body& body, const Body& on_fault) {
  return static_cast<nvrtcResult>(call(function, [&](Machine& machine, int fault) {
    if (const Body& chosen = fault == 0 ? body : on_fault) chosen(machine);
  }));
}

void reset(const Setup& setup) { Access::replace(setup); }

void inject(const Fault& fault) { Access()->faults.push_back(fault); }

CUcontext create_context(int device) {
  const Access machine;
  CUcontext handle =
      machine->contexts.add({.device = device, .is_primary = false, .references = 1});
  return machine->contexts.at(handle).handle = handle;
}

History take_history() { return std::exchange(Access()->history, {}); }

std::size_t queued_work() {
  const Access machine;
  std::size_t count = 0;
  for (const auto& [handle, context] : machine->contexts.objects) {
    for (const auto& stream : context.streams) count += stream->size();
  }
  return count;
}

std::size_t allocated_bytes(int device) { return Access()->allocated_bytes(device); }

std::vector<std::string> leaks() {
  const Access machine;
  std::vector<std::string> found(machine->programs.objects.size(), "an NVRTC program");
  for (const auto& [handle, context] : machine->contexts.objects) {
    if (context.references > 0) {
      found.push_back("a context of device " + std::to_string(context.device));
    }
  }
  for (const auto& [thread, stack] : machine->stacks) {
    found.insert(found.end(), stack.size(), "a context that was never popped");
  }
  return found;
}

}  // namespace fake_cuda

void fake_cuda_reset(int gpu_count, int driver_version) {
  fake_cuda::reset(
      {.gpus = std::vector<fake_cuda::Gpu>(gpu_count), .driver_version = driver_version});
}

const char* fake_cuda_take_violations() {
  static std::string text;
  text.clear();
  for (const std::string& violation : fake_cuda::take_history().violations)
    text += violation + "\n";
  return text.c_str();
}

std::size_t fake_cuda_allocated_bytes(int device) { return fake_cuda::allocated_bytes(device); }
