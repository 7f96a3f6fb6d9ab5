/// @file
/// What a device plugin supplies to the kit: a thin layer over its driver. The kit supplies the
/// rest: the ABI, pooled memory, streams, kernels, launch shapes and the kernel cache. Link
/// crosscast::kit, and see docs/kit.md.
///
/// A function reports a failure by throwing sdk::Failure. It may be called on any thread, and
/// leaves that thread's own driver state as it found it. One that is not pure is optional. Later
/// releases add only optional functions, and fields with defaults at the ends of structs.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "crosscast/kit/target.hpp"
#include "crosscast/sdk/plugin.hpp"

namespace crosscast::kit {

namespace detail {

/// A base for objects that own a driver's handle.
class Resource {
 public:
  Resource() = default;
  Resource(const Resource&) = delete;
  Resource& operator=(const Resource&) = delete;
  virtual ~Resource() = default;
};

}  // namespace detail

/// The kit asks only for the kinds that the platform's MemoryModel names.
enum class MemoryKind {
  device,   ///< The handle is the driver's own.
  pinned,   ///< The handle is a host address, from which transfers run at full speed.
  managed,  ///< The handle is an address that both the host and the device can use.
};

/// A byte of device memory.
struct Location {
  void* handle = nullptr;   ///< What Driver::allocate gave.
  std::int64_t offset = 0;  ///< In bytes.
};

/// Compiled and loaded source. Several queues may launch its kernels at once.
class Program : public detail::Resource {};

/// One run of a kernel, on a one-dimensional grid. Nothing here but the program outlives the call.
struct Launch {
  const Program& program;          ///< What Driver::compile or Driver::load gave.
  const char* kernel = nullptr;    ///< Its name in the source.
  std::int64_t groups = 1;         ///< The number of work groups.
  int group_size = 1;              ///< The work items in each.
  std::span<void* const> buffers;  ///< The first arguments, as handles. An unused one may be null.
  std::span<const std::byte> parameters;  ///< The last argument: one struct, by value.
};

/// A point in a queue, which is reached when all the work before it has run. Several threads may
/// use one at once, also while its queue is in use.
class Event : public detail::Resource {
 public:
  virtual bool is_reached() = 0;  ///< It must not block.
  virtual void wait() = 0;        ///< Blocks until it is reached.
};

class Driver;

/// Runs work in order, and gets one call at a time. Only `finish` need block, but work must start
/// without any further call. Host memory, pinned or not, stays valid until its transfer has run.
class Queue : public detail::Resource {
 public:
  /// Queues a transfer of `size` bytes from the host.
  virtual void upload(const void* source, Location destination, std::int64_t size) = 0;
  /// Queues a transfer of `size` bytes to the host.
  virtual void download(Location source, void* destination, std::int64_t size) = 0;
  /// Between two runs of bytes on this device, which do not overlap.
  virtual void copy(Location source, Location destination, std::int64_t size) = 0;
  virtual void launch(const Launch& launch) = 0;  ///< Queues a run of a kernel.
  /// Waits for all the work so far.
  virtual void finish() = 0;

  /// By default this finishes the queue, and gives an event that is reached.
  virtual std::unique_ptr<Event> record_event();
  /// Holds back later work until an event of this device is reached. By default the caller waits.
  virtual void order_after(Event& event);

  /// From another device of the platform. It is called only if MemoryModel::has_peer_copies.
  virtual void copy_from_peer(Driver& peer, Location source, Location destination,
                              std::int64_t size);

  /// The driver's own queue, for the application. By default it is null.
  virtual void* native_handle();
};

/// What Driver::compile is asked for.
struct CompileRequest {
  const std::string& source;  ///< In the target's dialect.
  bool wants_binary = false;  ///< Whether the kit would keep a binary on disk.
};

/// What Driver::compile gives.
struct CompileResult {
  std::unique_ptr<Program> program;  ///< It must not be null.
  std::string binary;  ///< What Driver::load takes. It may be empty, even if it was wanted.
};

/// One open device, which several threads use at once. It outlives all that it makes.
class Driver : public detail::Resource {
 public:
  /// Always the same object, with the same values.
  virtual const Target& target() const = 0;

  /// Gives memory that is aligned for every type of the dialect, and to 16 bytes at least. Fails
  /// with XC_OUT_OF_MEMORY now, rather than when the memory is first used. Null counts as that.
  virtual void* allocate(MemoryKind kind, std::int64_t size) = 0;
  /// Frees what `allocate` gave. No work uses it any more.
  virtual void release(MemoryKind kind, void* handle) noexcept = 0;

  /// Fails with XC_COMPILE_ERROR and the compiler's log.
  virtual CompileResult compile(const CompileRequest& request) = 0;
  /// Takes a binary that `compile` gave, perhaps in another process. If this fails, as it does by
  /// default, the kit compiles instead.
  virtual std::unique_ptr<Program> load(const std::string& binary);

  /// A new queue, whose work may run beside that of the others.
  virtual std::unique_ptr<Queue> create_queue() = 0;

  // The rest serve an application that uses the driver too. By default they fail, and say why.

  /// Checks that the application's memory is of this kind and on this device, and gives how many
  /// bytes follow the handle.
  virtual std::int64_t inspect_memory(MemoryKind kind, void* handle);
  /// Over the application's queue, which it checks and does not take over.
  virtual std::unique_ptr<Queue> wrap_queue(void* handle);
  /// One of the driver's objects behind the device, such as "context".
  virtual void* native_handle(std::string_view name);
};

/// What the application can learn of a device before it is opened.
struct DeviceDescription {
  std::string description;             ///< For people: "NVIDIA H100 PCIe".
  std::string features;                ///< Separated by spaces.
  std::int64_t memory = 0;             ///< In bytes, and above zero. The kit allocates no more.
  std::int64_t max_allocation = 0;     ///< Zero if there is no limit.
  bool is_accelerator = false;         ///< Real hardware apart from the CPU, which `auto` may pick.
  bool stages_through_pinned = false;  ///< Whether transfers gain from a stop in pinned memory.
};

/// The kinds of memory that all of a platform's devices have.
struct MemoryModel {
  // The container name of each MemoryKind, such as "acme.device". Only the first is required.
  const char* device_container = nullptr;   ///< For MemoryKind::device.
  const char* pinned_container = nullptr;   ///< For MemoryKind::pinned.
  const char* managed_container = nullptr;  ///< For MemoryKind::managed.
  /// Whether device handles are addresses in one space. If not, two handles never overlap.
  bool handles_are_addresses = false;
  bool has_peer_copies = false;  ///< Whether queues have `copy_from_peer`.
};

/// A device that was opened in an application's context.
struct SharedDevice {
  int index = 0;                   ///< In Platform::devices.
  std::unique_ptr<Driver> driver;  ///< The device, open in that context.
};

/// A started driver library. It outlives the devices that it opens.
class Platform : public detail::Resource {
 public:
  virtual MemoryModel memory_model() const = 0;  ///< The same for all its devices.
  /// The devices that `open` can give, in the order of their indices.
  virtual std::vector<DeviceDescription> devices() const = 0;
  /// Called when the device at that index is first used.
  virtual std::unique_ptr<Driver> open(int index) = 0;

  /// Opens the device of an application's queue, in that queue's context. By default it fails.
  virtual SharedDevice open_shared(void* queue);

  /// Registers the plugin's own dtypes and copy entries, once the kit has made its registrations.
  /// `device_container` is the host's number for MemoryKind::device.
  virtual void register_extras(const sdk::Host& /*host*/, xc_container /*device_container*/) {}
  /// As sdk::Plugin's, for the extensions that the kit lacks, such as named kernels.
  virtual const void* extension(std::string_view /*name*/) noexcept { return nullptr; }
};

/// The driver behind a device that the host hands to such an entry or kernel. Throws in a process
/// that was forked after the driver started.
Driver& driver_of(xc_device* device);
/// Gives `work` the queue on which such an entry's work must go: that of the request's stream or,
/// if that is null, one that is finished before this returns.
void with_queue(xc_device* device, xc_stream* stream, const std::function<void(Queue&)>& work);

/// The whole of a plugin's crosscast_plugin_init. `start` reads the plugin's own options and starts
/// its driver, and fails with XC_UNAVAILABLE if there is none. It registers nothing.
xc_status initialize(const xc_host* host, xc_sink* sink,
                     std::unique_ptr<Platform> (*start)(const sdk::Host& host)) noexcept;

}  // namespace crosscast::kit
