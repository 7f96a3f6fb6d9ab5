// What a device plugin supplies to the kit: a thin layer over its driver. The kit supplies the
// rest: the ABI, pooled memory, streams, kernel source, launch shapes and the kernel cache.
//
// Every function reports a failure by throwing sdk::Failure, may be called from any thread, and
// leaves that thread's own driver state as it found it.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "crosscast/sdk/plugin.hpp"

namespace crosscast::kit {

/// A base for objects that own a driver's handle.
class Resource {
 public:
  Resource() = default;
  Resource(const Resource&) = delete;
  Resource& operator=(const Resource&) = delete;
  virtual ~Resource() = default;
};

enum class MemoryKind {
  device,   ///< The handle is the driver's own.
  pinned,   ///< The handle is a host address, from which transfers run at full speed.
  managed,  ///< The handle is an address that both the host and the device can use.
};

/// A place in device memory.
struct Address {
  void* handle;
  std::int64_t offset = 0;
};

/// Compiled and loaded source.
class Program : public Resource {};

/// Every kernel takes some buffers and then one struct by value, and runs on a one-dimensional
/// grid.
struct Launch {
  const Program& program;
  const char* kernel;
  std::int64_t groups;
  int group_size;
  std::span<void* const> buffers;
  std::span<const std::byte> parameters;
};

/// A point in a queue.
class Marker : public Resource {
 public:
  virtual bool is_reached() = 0;
  virtual void wait() = 0;
};

class Driver;

/// Runs work in order. Only `finish` need block, and work starts without any further call.
class Queue : public Resource {
 public:
  virtual void upload(const void* source, Address destination, std::int64_t size) = 0;
  virtual void download(Address source, void* destination, std::int64_t size) = 0;
  /// `owner` is the device of the source: the queue's own, unless Family::copies_between_devices.
  virtual void copy(Driver& owner, Address source, Address destination, std::int64_t size) = 0;
  virtual void launch(const Launch& launch) = 0;
  virtual void finish() = 0;

  virtual std::unique_ptr<Marker> mark() = 0;
  /// Holds back later work until a marker of the same device is reached.
  virtual void order_after(Marker& marker) = 0;

  virtual void* native_handle() = 0;
};

/// What generated kernels adapt to.
struct Target {
  /// The dialect: the source that comes before every kernel. See kernels/README.md.
  std::string prelude;
  /// All but the source that decides what `compile` gives: the device, the compiler's version and
  /// the options.
  std::string compiler;
  /// One work item for each long run of elements, as suits a CPU, rather than many side by side.
  bool is_serial = false;
  int max_group_size = 256;
  std::int64_t cache_size = 0;  ///< A serial target's largest cache, in bytes.

  /// The source that comes before and after a program which computes, and gives it the language of
  /// docs/functions.md.
  std::string language;
  std::string language_end;
  bool has_double = true;
  /// Whether the language aligns a short vector to its size, and stores 3 lanes as 4.
  bool pads_vectors = false;
  std::int64_t max_parameter_size = 4096;  ///< In bytes, of all that one kernel takes.
};

/// One open device. It outlives its memory, programs, queues and markers.
class Driver : public Resource {
 public:
  virtual const Target& target() const = 0;

  /// Fails with XC_OUT_OF_MEMORY now, rather than when the memory is first used.
  virtual void* allocate(MemoryKind kind, std::int64_t size) = 0;
  virtual void release(MemoryKind kind, void* handle) noexcept = 0;
  /// Checks that an application's memory is of this kind and on this device, and gives how many
  /// bytes follow the handle.
  virtual std::int64_t inspect(MemoryKind kind, void* handle) = 0;

  struct Compiled {
    std::unique_ptr<Program> program;
    std::string binary;  ///< What `load` takes. Empty if it was not wanted, or cannot be had.
  };
  /// Fails with XC_COMPILE_ERROR and the compiler's log.
  virtual Compiled compile(const std::string& source, bool wants_binary) = 0;
  virtual std::unique_ptr<Program> load(const std::string& binary) = 0;

  virtual std::unique_ptr<Queue> create_queue() = 0;
  /// Over an application's queue, which it checks and does not take over.
  virtual std::unique_ptr<Queue> wrap_queue(void* handle) = 0;

  /// "context" or "device".
  virtual void* native_handle(std::string_view name) = 0;
};

struct DeviceDescription {
  std::string description;
  std::string features;  ///< Separated by spaces.
  std::int64_t memory = 0;
  std::int64_t max_allocation = 0;  ///< Zero if there is no limit.
  bool is_accelerator = false;
  bool stages_through_pinned = false;
};

/// What is true of all of a platform's devices.
struct Family {
  const char* device_container;  ///< "cuda.device"
  const char* pinned_container;
  const char* managed_container = nullptr;  ///< Null if there is no such memory.
  bool handles_are_addresses = false;
  bool copies_between_devices = false;
};

/// A started driver library. It outlives the devices that it opens.
class Platform : public Resource {
 public:
  virtual Family family() const = 0;
  virtual const std::vector<DeviceDescription>& devices() const = 0;
  virtual std::unique_ptr<Driver> open(int index) = 0;

  struct Shared {
    int index;
    std::unique_ptr<Driver> driver;
  };
  /// Opens the device of an application's queue, in that queue's context.
  virtual Shared open_shared(void* queue) = 0;
};

/// The whole of a plugin's crosscast_plugin_init. `start` reads the plugin's own options and starts
/// its driver, and fails with XC_UNAVAILABLE if there is no driver or no device.
xc_status initialize(const xc_host* host, xc_sink* sink,
                     std::unique_ptr<Platform> (*start)(const sdk::Host& host)) noexcept;

}  // namespace crosscast::kit
