// What every test here starts from.
#pragma once

#include <cuda.h>

#include <algorithm>
#include <cstdint>
#include <filesystem>
#include <map>
#include <numeric>
#include <string>
#include <string_view>
#include <vector>

#include "crosscast/crosscast.hpp"
#include "driver/control.hpp"
#include "support/catch.hpp"
#include "support/errors.hpp"
#include "support/skip.hpp"
#include "support/temporary_directory.hpp"

#define REQUIRE_CUDA(...) REQUIRE((__VA_ARGS__) == CUDA_SUCCESS)

namespace fake_cuda {

namespace xc = crosscast;
using Strings = std::vector<std::string>;
using Options = std::map<std::string, std::string>;

inline constexpr std::int64_t mebi = 1 << 20;

/// A fresh machine. Declare it first: at the end of the scope it fails the test for every
/// violation and every leak.
class Rig {
 public:
  explicit Rig(const Setup& setup = {}) { reset(setup); }
  Rig(const Rig&) = delete;
  Rig& operator=(const Rig&) = delete;
  ~Rig() {
    history();
    CHECK(leaks() == Strings{});
  }

  /// The real plugin, on the fake driver. `options` replace those that point it there.
  xc::Config config(Options options = {}) const {
    options.insert({{"driver_library", FAKE_DRIVER_LIBRARY},
                    {"nvrtc_library", FAKE_DRIVER_LIBRARY},
                    {"cache_dir", cache_.path()},
                    {"self_test", "false"}});
    return {.backends = std::vector<xc::BackendConfig>{{.name = "cuda", .options = options}}};
  }
  xc::Runtime runtime(const Options& options = {}) const { return xc::Runtime(config(options)); }
  xc::Device gpu(const Options& options = {}) const { return runtime(options).device("cuda"); }

  const std::filesystem::path& cache_directory() const { return cache_.path(); }

  /// What has happened since the last call, which must not include a violation.
  static History history() {
    History taken = take_history();
    CHECK(taken.violations == Strings{});
    return taken;
  }

 private:
  xc::testing::TemporaryDirectory cache_;
};

inline std::int64_t calls_to(std::string_view function, const History& history = Rig::history()) {
  return std::ranges::count(history.calls, function);
}

/// 0, 1, 2 and so on.
template <class T = std::int32_t>
std::vector<T> counting(std::int64_t size) {
  std::vector<T> values(size);
  std::iota(values.begin(), values.end(), T{0});
  return values;
}

inline xc::Array counting_on(const xc::Device& device, std::int64_t size) {
  return device.runtime().wrap(counting(size)).to(device);
}

/// Compares here, since Catch2 would print every element.
inline bool is_counting(const xc::Array& array) {
  return array.to(array.device().runtime().cpu()).to_vector<std::int32_t>() ==
         counting(array.size());
}

inline void* as_handle(CUdeviceptr address) { return reinterpret_cast<void*>(address); }

/// A host application's own use of CUDA: a context that is current, and what it makes there.
class Application {
 public:
  enum class Kind { primary, separate };

  explicit Application(int device = 0, Kind kind = Kind::primary) : device_(device), kind_(kind) {
    REQUIRE_CUDA(cuInit(0));
    if (kind == Kind::primary) {
      REQUIRE_CUDA(cuDevicePrimaryCtxRetain(&context_, device));
    } else {
      context_ = create_context(device);
    }
    REQUIRE_CUDA(cuCtxPushCurrent(context_));
  }
  Application(const Application&) = delete;
  Application& operator=(const Application&) = delete;
  /// The fake driver notices if anything here is gone already, or if another context is current.
  ~Application() {
    for (CUstream stream : streams_) cuStreamDestroy(stream);
    for (const CUdeviceptr address : memory_) cuMemFree(address);
    for (void* pointer : pinned_) cuMemFreeHost(pointer);
    CUcontext popped = nullptr;
    cuCtxPopCurrent(&popped);
    CHECK(popped == context_);
    kind_ == Kind::primary ? cuDevicePrimaryCtxRelease(device_) : cuCtxDestroy(context_);
  }

  CUcontext context() const { return context_; }

  CUdeviceptr allocate(std::size_t size) {
    REQUIRE_CUDA(cuMemAlloc(&memory_.emplace_back(), size));
    return memory_.back();
  }
  template <class T>
  T* allocate_pinned(std::size_t count) {
    REQUIRE_CUDA(cuMemHostAlloc(&pinned_.emplace_back(), count * sizeof(T), 0));
    return static_cast<T*>(pinned_.back());
  }
  CUstream create_stream(unsigned flags = CU_STREAM_NON_BLOCKING) {
    REQUIRE_CUDA(cuStreamCreate(&streams_.emplace_back(), flags));
    return streams_.back();
  }

 private:
  int device_;
  Kind kind_;
  CUcontext context_ = nullptr;
  std::vector<CUdeviceptr> memory_;
  std::vector<void*> pinned_;
  std::vector<CUstream> streams_;
};

inline CUdeviceptr unified(const void* pointer) { return reinterpret_cast<CUdeviceptr>(pointer); }

inline void skip_without_nvrtc() {
  if (!std::filesystem::exists(REAL_NVRTC_LIBRARY)) {
    xc::testing::skip("there is no NVRTC beside the CUDA headers");
  }
}

}  // namespace fake_cuda
