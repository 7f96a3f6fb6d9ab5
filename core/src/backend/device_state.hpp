#pragma once

#include <atomic>
#include <cstdint>
#include <memory>
#include <mutex>
#include <shared_mutex>
#include <string_view>
#include <vector>

#include "backend/container.hpp"
#include "backend/pool.hpp"
#include "crosscast/abi.h"
#include "crosscast/detail/interruptible.hpp"
#include "crosscast/device.hpp"
#include "crosscast/sdk/detail/fork_safety.hpp"

namespace crosscast::detail {

using sdk::detail::BriefLock;
using sdk::detail::ForkSafeMutex;

class Backend;
class DeviceState;
class RuntimeState;

struct ReleaseBuffer {
  DeviceState* device = nullptr;
  const Container* container = nullptr;
  void operator()(void* handle) const;
};
/// An allocation. Its device must outlive it.
using Buffer = std::unique_ptr<void, ReleaseBuffer>;

/// A plugin's stream. Its device must outlive it.
using NativeStream = std::unique_ptr<xc_stream, decltype(xc_streams::destroy)>;

/// One device of a runtime. It opens on first use, so that listing devices costs little.
class DeviceState {
 public:
  /// `containers` are those that it can allocate, the default first. The host's own device has no
  /// backend when the CPU plugin is not running.
  DeviceState(RuntimeState& runtime, const Backend* backend, int index, DeviceInfo info,
              std::vector<const Container*> containers, const Container* staging);
  /// The same hardware as `model`, already opened inside an application's driver context.
  DeviceState(const DeviceState& model, xc_device* handle);
  DeviceState(const DeviceState&) = delete;
  DeviceState& operator=(const DeviceState&) = delete;
  ~DeviceState();

  RuntimeState& runtime() const { return runtime_; }
  const DeviceInfo& info() const { return info_; }
  const std::string& name() const { return info_.name; }
  bool has_backend() const { return backend_ != nullptr; }
  const Backend& backend() const { return *backend_; }
  /// Its number in the backend, which an adopted device shares with its model.
  int index() const { return index_; }

  /// The default container, or the named one. Throws Error if the device has none of that name.
  const Container& container(std::string_view name = {}) const;
  /// Null if ordinary host memory transfers as fast as any.
  const Container* staging_container() const { return staging_; }

  /// Opens the device if need be. Requires a device with memory of its own.
  xc_device* handle();

  /// Null for zero bytes. Before reporting that memory is out, it drops idle staging chunks.
  Buffer allocate(const Container& container, std::int64_t size);
  /// Drops idle staging chunks and streams, and has the plugin empty its pool. It opens nothing.
  void release_idle_memory();

  /// Waits for the work of every library in the process, if the plugin can. Requires a backend.
  void synchronize();

  /// Null if work on this device always completes in the call.
  const xc_streams* streams() const;
  NativeStream create_stream();

  // What staged copies borrow.
  std::int64_t chunk_size() const;
  Pool<Buffer>::Lease lend_chunk(const Container& container);
  Pool<NativeStream>::Lease lend_stream();

  /// The right to write to the device's own memory. No interrupt is taken while it is held, since a
  /// handler might wait for a thread that wants it, or want it itself.
  template <template <class> class Lock>
  class Write {
   public:
    explicit Write(DeviceState& device) : lock_(device.write_mutex_) {}

   private:
    Lock<ForkSafeMutex<std::shared_mutex>> lock_;
    Interruptible shield_{nullptr};
  };
  /// Every synchronous write shares it, except one that rewrites the bytes between its elements
  /// with what it read there: that one needs it alone.
  using SharedWrite = Write<std::shared_lock>;
  using ExclusiveWrite = Write<std::unique_lock>;

 private:
  RuntimeState& runtime_;
  const Backend* backend_;
  int index_;
  DeviceInfo info_;
  std::vector<const Container*> containers_;
  const Container* staging_;

  ForkSafeMutex<> open_mutex_;
  std::atomic<bool> is_open_ = false;
  xc_device* handle_ = nullptr;

  ForkSafeMutex<std::shared_mutex> write_mutex_;
  Pool<Buffer> chunks_;
  Pool<Buffer> staging_chunks_;
  Pool<NativeStream> idle_streams_;
};

/// Where bytes are. The core's own containers are the same on every device, and have none here.
struct MemorySpace {
  MemorySpace() : device(nullptr), container(&host_container()) {}
  MemorySpace(DeviceState* owner, const Container& kind)
      : device(kind.is_builtin() ? nullptr : owner), container(&kind) {}

  xc_device* device_handle() const { return device != nullptr ? device->handle() : nullptr; }
  /// "host", "cuda:0", "cuda:0 (cuda.pinned)"
  std::string name() const;

  friend bool operator==(const MemorySpace&, const MemorySpace&) = default;

  DeviceState* device;
  const Container* container;
};

}  // namespace crosscast::detail
