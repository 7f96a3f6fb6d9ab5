// What a test can set up in the fake driver, do to it, and learn from it.
#pragma once

#include <cuda.h>

#include <cstddef>
#include <string>
#include <vector>

namespace fake_cuda {

struct Gpu {
  std::string name = "Fake";
  std::size_t memory = std::size_t{1} << 30;
  int architecture = 90;  ///< Compute capability 9.0.
  int multiprocessors = 4;
  bool has_concurrent_managed_access = true;  ///< WSL and Jetson lack it.
};

struct Setup {
  std::vector<Gpu> gpus = {Gpu()};
  bool has_peer_access = true;
  /// An asynchronous copy from or to pageable memory may or may not block. If this is false, it is
  /// deferred like any other.
  bool pageable_copies_block = false;
  std::vector<int> nvrtc_architectures = {75, 80, 86, 89, 90};
  int driver_version = CUDA_VERSION;
};

/// Starts over, as in a new process.
void reset(const Setup& setup);

/// Makes one call fail. A call that waits, pops or destroys does its job first, as it does when it
/// reports the failure of earlier work. If CUDA documents the error as one that the process cannot
/// recover from, queued work is dropped and all later work fails too.
struct Fault {
  std::string function;  ///< "cuMemAlloc", "nvrtcCompileProgram", or empty for any driver call.
  int error;             ///< A CUresult or an nvrtcResult.
  int after = 0;         ///< How many such calls succeed first.
};
void inject(const Fault& fault);

/// The log of a compilation that a fault has failed.
inline constexpr const char* injected_log = "kernel(1): error: the compiler was told to refuse";

/// Stands for cuCtxCreate, whose parameters differ between toolkits. The context is not pushed.
CUcontext create_context(int device);

struct Transfer {
  std::size_t size;
  const void* host;
  bool is_pinned;
  bool overlaps;  ///< Whether another stream had unfinished work when it was queued.
};

struct History {
  std::vector<std::string> calls;       ///< Without version suffixes.
  std::vector<std::string> violations;  ///< "cuMemFree: queued work still uses the memory"
  std::vector<Transfer> transfers;      ///< Between the host and a device.
  std::vector<std::string> sources;     ///< That NVRTC was asked to compile.
};
/// What has happened since it was last taken.
History take_history();

/// The copies and launches that have not run yet.
std::size_t queued_work();
std::size_t allocated_bytes(int device);
/// What a program that has finished with CUDA should no longer hold.
std::vector<std::string> leaks();

}  // namespace fake_cuda

// For the tests in Python.
extern "C" {
void fake_cuda_reset(int gpu_count, int driver_version);
/// One on each line. The text lasts until the next call.
const char* fake_cuda_take_violations();
std::size_t fake_cuda_allocated_bytes(int device);
}
