#pragma once

#include <functional>
#include <map>
#include <memory>
#include <mutex>

#include "crosscast/kit/driver.hpp"
#include "kit/disk_cache.hpp"
#include "kit/kernel_source.hpp"
#include "kit/signature.hpp"

namespace crosscast::kit {

/// One device's programs: from memory, else from disk, else from the compiler.
class ProgramCache {
 public:
  ProgramCache(Driver& driver, const DiskCache& disk, sdk::Host host)
      : driver_(driver), disk_(disk), host_(host) {}

  /// A thread that compiles holds up only those that want the same program.
  const Program& get(const KernelKey& key);
  /// For a program from expressions/, whose source `write` gives if the signature is a new one. The
  /// name is for the log, and is part of the signature.
  const Program& get(const char* name, Signature signature,
                     const std::function<std::string()>& write);

 private:
  struct Slot {
    std::mutex mutex;
    std::unique_ptr<Program> program;
  };

  template <class Key, class Build>
  const Program& get(std::map<Key, Slot>& slots, Key key, const Build& build);
  std::unique_ptr<Program> build(const std::string& name, const std::string& source) const;

  Driver& driver_;
  const DiskCache& disk_;
  sdk::Host host_;
  std::mutex mutex_;
  std::map<KernelKey, Slot> copies_;
  std::map<Signature, Slot> computations_;
};

}  // namespace crosscast::kit
