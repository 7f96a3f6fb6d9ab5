#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "crosscast/abi_expressions.h"
#include "crosscast/sdk/plugin.hpp"
#include "kit/disk_cache.hpp"

namespace crosscast::cpu {

class PrivateFolder;

/// The loops of user functions: their own, else from memory, else from disk, else from the system's
/// compiler.
class FunctionCompiler {
 public:
  /// Reads its options, and does nothing more until a function needs it.
  FunctionCompiler(const sdk::Host& host, std::int64_t target);

  /// The loop lasts as long as this object. A thread that compiles holds up only those that want
  /// the same function. Throws XC_COMPILE_ERROR.
  xc_host_loop loop_for(const xc_function& function);

 private:
  struct Unload {
    void operator()(void* library) const;
  };
  struct Loaded {
    std::unique_ptr<void, Unload> library;
    xc_host_loop loop = nullptr;
  };
  struct Slot {
    std::mutex mutex;
    Loaded loaded;
  };

  Loaded build(const xc_function& function);
  std::string identity(const PrivateFolder& folder);
  static Loaded load(const std::string& path);

  sdk::Host host_;
  std::vector<std::string> compiler_;
  std::vector<std::string> flags_;
  kit::DiskCache disk_;

  std::mutex identity_mutex_;
  std::string identity_;
  std::mutex slots_mutex_;
  std::map<std::string, Slot, std::less<>> slots_;
};

}  // namespace crosscast::cpu
