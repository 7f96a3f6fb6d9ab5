#include "support/fake_backend.hpp"

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <map>
#include <mutex>
#include <thread>
#include <utility>
#include <vector>

#include "crosscast/abi_byte_copy.h"
#include "crosscast/sdk/scalar_cast.hpp"
#include "support/deferred_streams.hpp"
#include "support/linked_backend.hpp"

namespace crosscast::testing {
namespace {

void insist(bool condition, const char* rule) {
  if (!condition) throw sdk::Failure(XC_FAILED, std::string("the host broke a rule: ") + rule);
}

/// True once a countdown has run out. A negative one never does.
bool has_run_out(FakeActivity::Count& count) {
  const std::int64_t left = count;
  if (left > 0) --count;
  return left == 0;
}

/// One device's allocations.
class Memory {
 public:
  void* allocate(std::int64_t size, std::int64_t capacity) {
    const std::scoped_lock lock(mutex_);
    if (size > capacity - used_) throw sdk::Failure(XC_OUT_OF_MEMORY, "the fake memory is full");
    used_ += size;
    void* handle = reinterpret_cast<void*>(++last_handle_);
    blocks_.emplace(handle, std::vector(size, std::byte{0xCD}));
    return handle;
  }

  void release(void* handle) {
    const std::scoped_lock lock(mutex_);
    used_ -= std::ssize(blocks_.extract(handle).mapped());
  }

  std::vector<std::byte>& block(void* handle) {
    const std::scoped_lock lock(mutex_);
    const auto found = blocks_.find(handle);
    insist(found != blocks_.end(), "no allocation has that handle");
    return found->second;
  }

  /// The start of an allocation, which must have the bytes from `begin` to `end`.
  std::byte* base(void* handle, std::int64_t begin, std::int64_t end) {
    std::vector<std::byte>& bytes = block(handle);
    insist(begin >= 0 && begin < end && end <= std::ssize(bytes), "bytes outside an allocation");
    return bytes.data();
  }

 private:
  std::mutex mutex_;
  std::map<void*, std::vector<std::byte>> blocks_;
  std::uintptr_t last_handle_ = 0;
  std::int64_t used_ = 0;
};

/// What a plugin instance's devices share.
struct Driver {
  FakeModel model;
  FakeActivity& activity;
  std::vector<Memory> memories = std::vector<Memory>(model.devices);
  std::recursive_mutex queue_mutex = {};
};

class FakeDevice final : public sdk::Device {
 public:
  FakeDevice(Driver& driver, int index) : driver_(driver), index_(index) {
    ++activity().open_devices;
  }
  ~FakeDevice() override { --activity().open_devices; }

  static FakeDevice& of(xc_device* device) { return sdk::from_opaque<FakeDevice>(device); }
  FakeActivity& activity() const { return driver_.activity; }
  Memory& memory() const { return driver_.memories[index_]; }

  void* allocate(xc_container /*container*/, std::int64_t size) override {
    fail_if_due();
    insist(size > 0, "an empty allocation");
    void* handle = memory().allocate(size, driver_.model.capacity);
    ++activity().allocations;
    ++activity().live_allocations;
    return handle;
  }

  void release(xc_container /*container*/, void* handle) noexcept override {
    memory().release(handle);
    --activity().live_allocations;
  }

  void upload(const xc_transfer& transfer) override {
    submit(transfer.stream, [this, transfer] {
      std::memcpy(bytes_of(transfer), transfer.host, transfer.size);
      ++activity().uploads;
      activity().bytes_uploaded += transfer.size;
    });
  }

  void download(const xc_transfer& transfer) override {
    submit(transfer.stream, [this, transfer] {
      std::memcpy(transfer.host, bytes_of(transfer), transfer.size);
      ++activity().downloads;
      activity().bytes_downloaded += transfer.size;
    });
  }

  /// Runs the work now, or leaves it on the stream.
  void submit(xc_stream* stream, std::function<void()> work) {
    if (stream == nullptr) return run(work);
    DeferredQueue& queue = *DeferredStream::of(stream).queue;
    insist(queue.device_index() == index_, "another device's stream");
    queue.push([this, work = std::move(work)] {
      --activity().queued;
      run(work);
    });
    activity().most_queued = std::max(activity().most_queued.load(), ++activity().queued);
  }

  xc_stream* stream_over(std::shared_ptr<DeferredQueue> queue) const {
    return (new DeferredStream(std::move(queue), activity()))->opaque();
  }
  xc_stream* create_stream() const {
    fail_if_due();
    return stream_over(std::make_shared<DeferredQueue>(driver_.queue_mutex, index_));
  }

 private:
  void fail_if_due() const {
    FakeActivity::Count& left = activity().fails_once_after;
    if (left < 0) return;
    if (left-- == 0) throw sdk::Failure(XC_FAILED, "it stumbled");
  }

  void run(const std::function<void()>& work) const {
    fail_if_due();
    if (has_run_out(activity().lost_after)) throw sdk::Failure(XC_DEVICE_LOST, "it was unplugged");
    if (driver_.model.yields) std::this_thread::yield();
    work();
  }

  std::byte* bytes_of(const xc_transfer& transfer) const {
    return memory().base(transfer.handle, transfer.offset, transfer.offset + transfer.size) +
           transfer.offset;
  }

  Driver& driver_;
  int index_;
};

void check_operand(const xc_layout& layout, const xc_operand& operand, bool dense) {
  const std::int64_t size = sdk::format_of(operand.dtype).size();
  std::int64_t lowest = operand.offset;
  std::int64_t highest = operand.offset;
  std::int64_t dense_stride = size;
  insist(layout.rank > 0 && operand.offset % size == 0, "no axis, or a misaligned origin");
  for (std::int64_t k = layout.rank; k-- > 0; dense_stride *= layout.extents[k]) {
    const std::int64_t stride = operand.strides[k];
    insist(layout.extents[k] > 0 && stride % size == 0, "an empty or misaligned axis");
    insist(!dense || stride == dense_stride, "strides for an entry that takes none");
    (stride < 0 ? lowest : highest) += (layout.extents[k] - 1) * stride;
  }
  insist(lowest >= 0 && highest + size <= operand.size, "elements outside the operand's size");
}

template <bool DenseOnly>
xc_status run_kernel(void* /*context*/, const xc_copy* copy, xc_sink* sink) {
  return sdk::guarded(sink, [copy]() -> xc_status {
    const xc_operand from = *copy->source;
    const xc_operand to = *copy->destination;
    FakeDevice& device = FakeDevice::of(to.device);
    if (has_run_out(device.activity().declines_after)) return XC_DECLINED;
    check_operand(*copy->layout, from, DenseOnly);
    check_operand(*copy->layout, to, DenseOnly);
    const std::int64_t* last = to.strides + copy->layout->rank - 1;
    insist(*last > 0 && std::is_sorted(to.strides, last + 1, std::greater()), "unsorted axes");

    const auto mode = static_cast<xc_mode>(copy->mode);
    device.submit(copy->stream, [&device, from, to, mode, walk = ElementWalk(*copy)] {
      ++device.activity().kernels;
      const sdk::Format& in = sdk::format_of(from.dtype);
      const sdk::Format& out = sdk::format_of(to.dtype);
      walk.run(FakeDevice::of(from.device).memory().base(from.handle, 0, from.size),
               device.memory().base(to.handle, 0, to.size),
               [&](const std::byte* source, std::byte* destination) {
                 std::uint64_t bits = 0;
                 std::memcpy(&bits, source, in.size());
                 const sdk::CastResult result = sdk::cast_bits(in, out, bits, mode);
                 if (result.fits) std::memcpy(destination, &result.bits, out.size());
                 return result.fits;
               });
    });
    return copy->misfit->index >= 0 ? XC_DOES_NOT_FIT : XC_OK;
  });
}

xc_status copy_bytes(const xc_device_transfer* given, xc_sink* sink) {
  return sdk::guarded(sink, [bytes = *given]() -> xc_status {
    FakeDevice& device = FakeDevice::of(bytes.device);
    if (has_run_out(device.activity().declines_after)) return XC_DECLINED;
    insist(bytes.source != bytes.destination ||
               std::abs(bytes.source_offset - bytes.destination_offset) >= bytes.size,
           "a byte copy that overlaps");
    device.submit(bytes.stream, [&device, bytes] {
      const auto start = [&](void* handle, std::int64_t offset) {
        return device.memory().base(handle, offset, offset + bytes.size) + offset;
      };
      ++device.activity().kernels;
      std::memcpy(start(bytes.destination, bytes.destination_offset),
                  start(bytes.source, bytes.source_offset), bytes.size);
    });
    return XC_OK;
  });
}
constexpr xc_byte_copy byte_copy{sizeof(xc_byte_copy), copy_bytes};

constexpr xc_streams streams =
    deferred_streams([](xc_device* device, xc_stream** stream, xc_sink* sink) {
      return sdk::guarded(sink, [&] { *stream = FakeDevice::of(device).create_stream(); });
    });

class FakePlugin final : public sdk::Plugin {
 public:
  FakePlugin(const FakeModel& model, FakeActivity& activity) : driver_{model, activity} {
    ++activity.starts;
    ++activity.live_plugins;
  }
  ~FakePlugin() override { --driver_.activity.live_plugins; }

  std::unique_ptr<sdk::Device> open(int index) override {
    return std::make_unique<FakeDevice>(driver_, index);
  }

  const void* extension(std::string_view name) noexcept override {
    if (name == XC_EXTENSION_STREAMS && driver_.model.streams) return &streams;
    if (name == XC_EXTENSION_BYTE_COPY && driver_.model.byte_copy) return &byte_copy;
    return name == XC_EXTENSION_NATIVE && driver_.model.native ? &native : nullptr;
  }

 private:
  /// A stream's native handle is its DeferredQueue, and a device's "context" is its Memory.
  static constexpr xc_native native{
      .struct_size = sizeof(xc_native),
      .device_handle =
          [](xc_device* device, const char* name, void** handle, xc_sink* sink) {
            return sdk::guarded(sink, [&] {
              if (std::string_view(name) != "context") {
                throw sdk::Failure(XC_INVALID_ARGUMENT, "there is only a context");
              }
              *handle = &FakeDevice::of(device).memory();
            });
          },
      .inspect_memory =
          [](xc_device* device, xc_container, void* handle, std::int64_t* size, xc_sink* sink) {
            return sdk::guarded(
                sink, [&] { *size = std::ssize(FakeDevice::of(device).memory().block(handle)); });
          },
      .wrap_stream = [](xc_device* device, void* handle, xc_stream** stream,
                        xc_sink*) -> xc_status {
        *stream = FakeDevice::of(device).stream_over(
            static_cast<DeferredQueue*>(handle)->shared_from_this());
        return XC_OK;
      },
      .stream_handle = [](xc_stream* stream) -> void* {
        return DeferredStream::of(stream).queue.get();
      },
      .open_shared = [](void* context, void* queue, std::int32_t* index, xc_device** device,
                        xc_sink*) -> xc_status {
        *index = static_cast<DeferredQueue*>(queue)->device_index();
        *device = sdk::from_opaque<sdk::Plugin>(context).open(*index).release()->opaque();
        return XC_OK;
      }};

  Driver driver_;
};

void register_kernels(const sdk::Host& host, const FakeModel& model, xc_container memory) {
  const auto add = [&](xc_dtype from, xc_dtype to, xc_mode mode, std::uint32_t flags) {
    const bool dense_only = (flags & XC_ENTRY_DENSE_ONLY) != 0;
    host.register_copy({.source_container = memory,
                        .destination_container = memory,
                        .source_dtype = from,
                        .destination_dtype = to,
                        .mode = mode,
                        .flags = flags,
                        .copy = dense_only ? run_kernel<true> : run_kernel<false>});
  };
  const std::uint32_t flags = model.kernels == Kernels::dense_only ? XC_ENTRY_DENSE_ONLY : 0;
  for (const xc_mode mode : sdk::modes) {
    for (const sdk::Format& from : sdk::formats) {
      if (model.peer_copies) {
        add(from.id, from.id, mode, XC_ENTRY_DENSE_ONLY | XC_ENTRY_BETWEEN_DEVICES);
      }
      if (model.kernels == Kernels::none) continue;
      for (const sdk::Format& to : sdk::formats) add(from.id, to.id, mode, flags);
    }
  }
}

void start(const sdk::Host& host, const FakeModel& model, FakeActivity& activity) {
  host.register_plugin(std::make_unique<FakePlugin>(model, activity));
  const xc_container memory = host.register_container({.name = "fake.memory"});
  xc_container pinned = 0;
  if (model.pinned) {
    pinned = host.register_container({.name = "fake.pinned"});
    host.register_conversion({.source = pinned,
                              .destination = XC_CONTAINER_HOST,
                              .convert = [](xc_device* device, void* handle) -> void* {
                                return FakeDevice::of(device).memory().block(handle).data();
                              }});
  }
  for (int index = 0; index < model.devices; ++index) {
    host.register_device({.description = "A fake device",
                          .features = "opaque  checked",
                          .memory = model.memory,
                          .max_allocation = model.max_allocation,
                          .container = memory,
                          .staging_container = pinned,
                          .flags = model.is_accelerator ? unsigned{XC_DEVICE_ACCELERATOR} : 0U});
  }
  register_kernels(host, model, memory);
}

}  // namespace

FakeBackend::FakeBackend(const FakeModel& model)
    : config_(linked_backend(model.name, [model, activity = activity_](const sdk::Host& host) {
        start(host, model, *activity);
      })) {
  config_.priority = model.priority;
}

}  // namespace crosscast::testing
