#pragma once

#include <atomic>
#include <bitset>
#include <deque>
#include <functional>
#include <memory>
#include <span>
#include <tuple>
#include <vector>

#include "backend/container.hpp"
#include "backend/counters.hpp"
#include "backend/device_state.hpp"
#include "backend/named_kernel.hpp"
#include "crosscast/abi.h"
#include "crosscast/abi_algorithms.h"
#include "crosscast/abi_byte_copy.h"
#include "crosscast/abi_expressions.h"
#include "crosscast/abi_memory_pool.h"
#include "crosscast/abi_shared_memory.h"
#include "crosscast/config.hpp"
#include "crosscast/dtype.hpp"

namespace crosscast::detail {

class Backend;
class Registration;
class RuntimeState;

/// Source container, destination container, source dtype, destination dtype, mode.
using EntryKey = std::tuple<xc_container, xc_container, xc_dtype, xc_dtype, xc_mode>;

/// Of built-in dtypes, by their numbers.
using DTypeSet = std::bitset<all_dtypes.size() + 1>;

struct Entry : xc_copy_entry {
  const Backend* backend;

  EntryKey key() const {
    return {source_container, destination_container, source_dtype, destination_dtype, mode};
  }
};

/// One running instance of a plugin, with all that it registered. Immutable once constructed.
class Backend {
 public:
  using Log = decltype(Config::log);

  /// What a backend needs from its runtime, which outlives it.
  struct Environment {
    RuntimeState& runtime;
    ShardedCounters& counters;
    const Log& log;
    std::atomic<xc_container>& next_container;
  };

  /// Runs the plugin's initialisation. If that fails, it throws Error and leaves nothing behind.
  Backend(const BackendConfig& config, xc_plugin_init init, const Environment& environment);

  const std::string& name() const { return config_.name; }
  ShardedCounters& counters() const { return environment_.counters; }
  int priority() const { return config_.priority; }
  const xc_plugin& plugin() const { return instance_.plugin; }
  /// Null if the plugin lacks the extension.
  const xc_streams* streams() const { return streams_.create != nullptr ? &streams_ : nullptr; }

  // Their functions are null if the plugin lacks them.
  const xc_native& native() const { return native_; }
  const xc_expressions& expressions() const { return expressions_; }
  const xc_algorithms& algorithms() const { return algorithms_; }
  const xc_memory_pool& memory_pool() const { return memory_pool_; }
  const xc_shared_memory& shared_memory() const { return shared_memory_; }

  /// Whether the plugin can be shown these. One from before a dtype existed may not even decline
  /// it.
  bool knows(const DTypeSet& dtypes) const;

  std::span<const Entry> entries() const { return entries_; }
  std::span<const Entry> entries(const EntryKey& key) const;
  /// The plugin's byte copy, which has no key. Null if the plugin lacks the extension.
  const Entry* byte_copy() const {
    return byte_copy_.copy != nullptr ? &byte_copy_entry_ : nullptr;
  }
  const std::vector<NamedKernel>& kernels() const { return kernels_; }
  const std::vector<DType>& dtypes() const { return dtypes_; }
  const std::deque<Container>& containers() const { return containers_; }
  const std::vector<std::unique_ptr<DeviceState>>& devices() const { return devices_; }

 private:
  friend class Registration;

  struct Host : xc_host {
    Backend* backend;
    Registration* registration;  ///< Null once initialisation is over.
  };

  struct Instance {
    Instance() = default;
    Instance(const Instance&) = delete;
    Instance& operator=(const Instance&) = delete;
    ~Instance() {
      if (plugin.destroy != nullptr) plugin.destroy(plugin.context);
    }

    xc_plugin plugin{};
  };

  // Declared in the order of need: devices close before the plugin goes, and the host outlives it.
  BackendConfig config_;
  Environment environment_;
  Host host_{};
  Instance instance_;
  xc_streams streams_{};
  xc_native native_{};
  xc_expressions expressions_{};
  xc_algorithms algorithms_{};
  xc_memory_pool memory_pool_{};
  xc_shared_memory shared_memory_{};
  xc_byte_copy byte_copy_{};
  Entry byte_copy_entry_{};
  std::vector<NamedKernel> kernels_;
  std::vector<DType> dtypes_;
  DTypeSet named_dtypes_;  ///< By its entries.
  std::deque<Container> containers_;
  std::vector<Entry> entries_;  ///< Sorted by key.
  std::vector<std::unique_ptr<DeviceState>> devices_;
};

}  // namespace crosscast::detail
