#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "crosscast/abi_expressions.h"
#include "crosscast/sdk/detail/fork_safety.hpp"
#include "crosscast/sdk/plugin.hpp"
#include "kit/disk_cache.hpp"
#include "resources.hpp"

namespace crosscast::cpu {

class PrivateFolder;
struct Outcome;

/// The loops of user functions: their own, else from memory, else from disk, else from the system's
/// compiler.
class FunctionCompiler {
 public:
  /// Reads its options, and does nothing more until a function needs it.
  FunctionCompiler(const sdk::Host& host, const Resources& resources);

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
    /// A signal's handler may ask for the function that its own thread is compiling.
    sdk::detail::ForkSafeMutex<std::recursive_mutex> mutex;
    Loaded loaded;
  };

  Loaded build(const xc_function& function);
  Outcome run_compiler(const std::vector<std::string>& arguments,
                       const PrivateFolder& folder) const;
  std::string identity(const PrivateFolder& folder);
  static Loaded load(const std::string& path);

  sdk::Host host_;
  const Resources& resources_;
  std::vector<std::string> compiler_;
  std::vector<std::string> flags_;
  kit::DiskCache disk_;

  // A BriefLock guards these two.
  std::string identity_;
  std::map<std::string, Slot, std::less<>> slots_;
};

}  // namespace crosscast::cpu
