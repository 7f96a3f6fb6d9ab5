// All that the driver and NVRTC remember, and the way into it that every function takes.
#pragma once

#include <cuda.h>
#include <nvrtc.h>
#include <sys/types.h>

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <thread>
#include <vector>

#include "allocation.hpp"
#include "control.hpp"
#include "host_module.hpp"
#include "refusal.hpp"
#include "stream.hpp"

namespace fake_cuda {

/// Objects behind handles. No handle is given out twice, so a stale one is always noticed.
template <class Handle, class Object>
class Handles {
 public:
  explicit Handles(int error = CUDA_ERROR_INVALID_HANDLE) : error_(error) {}

  Handle add(Object object) {
    static std::uintptr_t next = 0x1000;  // Clear of the special streams.
    return objects.emplace(reinterpret_cast<Handle>(next += 16), std::move(object)).first->first;
  }

  Object& at(Handle handle) {
    const auto found = objects.find(handle);
    require(found != objects.end(), error_, "the handle was destroyed, or never existed");
    return found->second;
  }

  std::map<Handle, Object> objects;

 private:
  int error_;
};

struct Context {
  int device;
  bool is_primary;
  int references = 0;  ///< With none, it is not usable.
  CUcontext handle = nullptr;
  std::set<const Context*> peers = {};  ///< Those whose memory its kernels may use.
  /// Each stream, for as long as it has a handle or work.
  std::vector<std::shared_ptr<Stream>> streams = {};
  /// Each thread's default stream, and under no thread's name the legacy one.
  std::map<std::thread::id, std::shared_ptr<Stream>> default_streams = {};
};

struct Event {
  Context* context;
  Stream::Point point = {};
};

struct Module {
  Context* context;
  std::shared_ptr<const HostModule> code;
};

struct Function {
  CUmodule module;
  const KernelEntry* entry;
};

struct Program {
  std::string source;
  std::string log = std::string(1, '\0');  ///< NVRTC counts the final NUL.
  std::string cubin = {};
  std::string ptx = {};
};

inline bool is_default_stream(CUstream handle) {
  return handle == nullptr || handle == CU_STREAM_LEGACY || handle == CU_STREAM_PER_THREAD;
}

struct Machine {
  explicit Machine(Setup given);

  const Gpu& gpu(CUdevice device) const;

  std::vector<CUcontext>& context_stack() { return stacks[std::this_thread::get_id()]; }
  Context& usable(CUcontext handle);
  Context& current();
  void require_current(const Context* owner);
  /// Frees all that a context holds, and refuses if that was anything.
  void clear(Context& context);

  /// Takes the special handles too. The stream must be the current context's.
  Stream& stream(CUstream handle);
  std::shared_ptr<Stream> add_stream(bool is_blocking);
  /// Holds back a stream's later work as the rules for the legacy default stream say: any action
  /// in it first waits for every blocking stream, and any action in those first waits for it.
  void take_turn(Stream& target);
  void submit(Stream& target, Stream::Work work);

  /// The allocation that holds an address, or null.
  std::shared_ptr<Allocation> find(CUdeviceptr address) const;
  std::size_t allocated_bytes(int device) const;

  /// Throws the error that the process cannot recover from, if there was one.
  void require_health() const;

  Setup setup;
  std::optional<pid_t> initialized_in;
  CUresult fatal_error = CUDA_SUCCESS;
  std::vector<Fault> faults;
  History history;
  std::uint64_t submissions = 0;

  Handles<CUcontext, Context> contexts{CUDA_ERROR_INVALID_CONTEXT};
  std::vector<CUcontext> primary_contexts;
  std::map<std::thread::id, std::vector<CUcontext>> stacks;
  std::map<CUdeviceptr, std::shared_ptr<Allocation>> allocations;
  Handles<CUstream, std::shared_ptr<Stream>> streams;
  Handles<CUevent, Event> events;
  Handles<CUmodule, Module> modules;
  Handles<CUfunction, Function> functions;
  Handles<nvrtcProgram, Program> programs{NVRTC_ERROR_INVALID_PROGRAM};
};

/// How a driver function stands toward cuInit, injected faults and fatal errors.
enum class Role {
  start,    ///< It needs no cuInit before it.
  lookup,   ///< It goes on working after a fatal error.
  work,     ///< It does nothing when it fails.
  pop,      ///< As `lookup`, and it does its job before it reports a fault.
  conclude  ///< It waits or destroys, and does its job before it reports any error.
};

using Body = std::function<void(Machine& machine)>;

/// Runs a function's body under the one lock, records the call, and turns a Refusal into a result.
CUresult driver_call(std::string_view function, Role role, const Body& body);
/// `on_fault` runs in place of the body, if the call is to fail.
nvrtcResult nvrtc_call(std::string_view function, const Body& body, const Body& on_fault = {});

/// Writes a result through a pointer that the caller gave.
template <class Target, class Value>
void give(Target* target, Value value, int error = CUDA_ERROR_INVALID_VALUE) {
  require(target != nullptr, error, "the pointer for the result is null");
  *target = static_cast<Target>(value);
}

}  // namespace fake_cuda
