#pragma once

#include <atomic>
#include <deque>
#include <memory>
#include <mutex>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "backend/backend.hpp"
#include "backend/counters.hpp"
#include "backend/loader.hpp"
#include "crosscast/runtime.hpp"
#include "routing/registry.hpp"

namespace crosscast::detail {

/// The backends of one Runtime, which start on demand, and the registry of those that have.
class RuntimeState : public std::enable_shared_from_this<RuntimeState> {
 public:
  explicit RuntimeState(const Config& config);

  /// The device of host arrays.
  DeviceState& host();
  DeviceState& device(std::string_view name);
  const std::string& default_device() const { return default_device_; }

  /// Starts it if need be. Throws Error if there is none of that name, or it cannot start.
  const Backend& backend(std::string_view name) { return require(slot_named(name)); }
  /// The same, if there is one of that name. A failure is only kept, as the reason in its status.
  void start_if_present(std::string_view name);
  /// Owns a device that no backend lists, from now on.
  DeviceState& keep(std::unique_ptr<DeviceState> device);
  void release_idle_memory();
  void warn(const std::string& message) const {
    if (log_) log_(LogLevel::warning, message);
  }
  ShardedCounters& counters() { return counters_; }
  /// Leaves out a message that it has logged before.
  void warn_once(const std::string& message);
  /// Counts a staged route, and logs what `describe` gives if anyone listens.
  template <class Describe>
  void note_staging(const Describe& describe) {
    counters_.add(&Counters::staged_routes, 1);
    if (log_) log_(LogLevel::debug, "staged: " + describe());
  }

  /// Starts every enabled backend, and gives those that run, in the config's order.
  std::vector<const Backend*> start_all();
  /// Those that run already, in the config's order. It does not wait for one that is starting.
  std::vector<const Backend*> running() const;
  std::vector<BackendStatus> statuses() const;
  /// The names of its own backends, and of those that ship with Crosscast, installed or not.
  std::vector<std::string> known_backends() const;

  const Registry& registry() const { return *registry_.load(std::memory_order_acquire); }
  /// Throws Error, saying what was tried, if no backend offers a route.
  const Route& route(const RouteKey& key) {
    if (host_.load(std::memory_order_acquire) == nullptr) host();  // Any route may need its plugin.
    const Route& known = registry().route(key);
    return known.exists() ? known : route_among_all_backends(key);
  }

  /// A handle to one of this runtime's devices, which keeps the whole runtime alive.
  std::shared_ptr<DeviceState> share(DeviceState& device) { return {shared_from_this(), &device}; }

 private:
  struct Slot {
    explicit Slot(BackendConfig settings);

    const BackendConfig config;
    mutable ForkSafeMutex<> mutex;  ///< Guards the rest.
    BackendStatus status;
    std::unique_ptr<Backend> backend;
  };

  /// Null if the backend is disabled or has failed.
  const Backend* start(Slot& slot);
  const Backend& require(Slot& slot);
  void publish(const Backend& backend);
  Slot& slot_named(std::string_view name);
  DeviceState& best_device();
  const Route& route_among_all_backends(const RouteKey& key);

  ShardedCounters counters_;
  Loader loader_;
  Backend::Log log_;
  std::string default_device_;
  std::atomic<xc_container> next_container_ = XC_CONTAINER_MAPPED_FILE + 1;
  std::deque<Slot> slots_;

  DeviceState bare_host_;  ///< Stands in when the CPU plugin does not run.
  std::atomic<DeviceState*> host_ = nullptr;

  std::set<std::string> warnings_;

  ForkSafeMutex<> publish_mutex_;
  std::vector<std::unique_ptr<DeviceState>> adopted_;
  /// Superseded ones stay, as plans and other threads use them.
  std::vector<std::unique_ptr<Registry>> registries_;
  std::atomic<const Registry*> registry_;
};

}  // namespace crosscast::detail
