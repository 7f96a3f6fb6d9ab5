#pragma once

#include <map>
#include <memory>
#include <mutex>

#include "kit/disk_cache.hpp"
#include "kit/driver.hpp"
#include "kit/kernel_source.hpp"

namespace crosscast::kit {

/// One device's programs: from memory, else from disk, else from the compiler.
class ProgramCache {
 public:
  ProgramCache(Driver& driver, const DiskCache& disk, sdk::Host host)
      : driver_(driver), disk_(disk), host_(host) {}

  /// A thread that compiles holds up only those that want the same program.
  const Program& get(const KernelKey& key);

 private:
  struct Slot {
    std::mutex mutex;
    std::unique_ptr<Program> program;
  };

  std::unique_ptr<Program> build(const KernelKey& key) const;

  Driver& driver_;
  const DiskCache& disk_;
  sdk::Host host_;
  std::mutex mutex_;
  std::map<KernelKey, Slot> slots_;
};

}  // namespace crosscast::kit
