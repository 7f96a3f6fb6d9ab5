// Presents a Platform to the host: its options, its registrations and its extension tables.
#include <algorithm>
#include <filesystem>

#include "crosscast/abi_memory_pool.h"
#include "crosscast/kit/driver.hpp"
#include "crosscast/sdk/detail/float_environment.hpp"
#include "crosscast/sdk/dtype_table.hpp"
#include "kit/device.hpp"
#include "kit/disk_cache.hpp"
#include "kit/expressions/extension.hpp"
#include "kit/quantize.hpp"
#include "kit/self_test.hpp"
#include "kit/validation.hpp"

namespace crosscast::kit {
namespace {

using sdk::from_opaque;
using Checkpoint = Stream::Checkpoint;

/// As sdk::guarded, for a function that reaches the driver.
template <class Body>
xc_status with_driver(xc_sink* sink, const Body& body) noexcept {
  const sdk::detail::DefaultFloatEnvironment environment;
  return sdk::guarded(sink, [&] {
    refuse_forked_child();
    return body();
  });
}

Context& context_of(xc_device* device) { return from_opaque<Device>(device).context(); }

constexpr xc_streams streams{
    .struct_size = sizeof(xc_streams),
    .create =
        [](xc_device* device, xc_stream** stream, xc_sink* sink) {
          return with_driver(sink, [&] {
            Context& context = context_of(device);
            *stream = (new Stream(context, context.create_queue()))->opaque();
          });
        },
    .destroy = [](xc_stream* stream) { DeleteUnlessForked()(&from_opaque<Stream>(stream)); },
    .synchronize =
        [](xc_stream* stream, xc_sink* sink) {
          return with_driver(sink, [&] { from_opaque<Stream>(stream).synchronize(); });
        },
    .record_event =
        [](xc_stream* stream, xc_event** event, xc_sink* sink) {
          return with_driver(
              sink, [&] { *event = from_opaque<Stream>(stream).record().release()->opaque(); });
        },
    .destroy_event = [](xc_event* event) { DeleteUnlessForked()(&from_opaque<Checkpoint>(event)); },
    .query_event =
        [](xc_event* event, std::int32_t* reached, xc_sink* sink) {
          return with_driver(
              sink, [&] { *reached = from_opaque<Checkpoint>(event).event->is_reached() ? 1 : 0; });
        },
    .wait_event =
        [](xc_event* handle, xc_sink* sink) {
          auto& checkpoint = from_opaque<Checkpoint>(handle);
          return with_driver(sink, [&] { checkpoint.stream->wait(checkpoint); });
        },
    .order_after =
        [](xc_stream* stream, xc_event* event, xc_sink* sink) {
          return with_driver(sink, [&] {
            from_opaque<Stream>(stream).queue().order_after(*from_opaque<Checkpoint>(event).event);
          });
        },
};

constexpr xc_memory_pool memory_pool{
    .struct_size = sizeof(xc_memory_pool),
    .release_idle =
        [](xc_device* device, xc_sink* sink) {
          return with_driver(sink, [&] { context_of(device).memory.release_idle(); });
        },
};

xc_status copy_or_decline(const xc_copy& copy) {
  return decline_without_compiler(
      [&] { return from_opaque<Device>(copy.destination->device).copy(copy); });
}

class Plugin final : public sdk::Plugin {
 public:
  Plugin(const sdk::Host& host, std::unique_ptr<Platform> platform)
      : host_(host),
        platform_(platform.release()),
        memory_(platform_->memory_model()),
        devices_(platform_->devices()),
        disk_(DiskCache::from_options(host)),
        self_test_(host, disk_) {
    validate(memory_, devices_);
    if (const auto limit = host.count_option("memory_limit"); limit && *limit > 0) {
      for (DeviceDescription& device : devices_) device.memory = std::min(device.memory, *limit);
    }
  }

  void register_all() {
    register_containers();
    for (const DeviceDescription& device : devices_) {
      host_.register_device(
          {.description = device.description.c_str(),
           .features = device.features.c_str(),
           .memory = device.memory,
           .max_allocation = device.max_allocation,
           .container = container(MemoryKind::device),
           .staging_container = device.stages_through_pinned ? container(MemoryKind::pinned) : 0,
           .flags = device.is_accelerator ? std::uint64_t{XC_DEVICE_ACCELERATOR} : 0});
    }
    register_copies();
    platform_->register_extras(host_, container(MemoryKind::device));
    gather_kernels();
  }

  std::unique_ptr<sdk::Device> open(int index) override {
    const sdk::detail::DefaultFloatEnvironment environment;
    refuse_forked_child();
    return make_device(index, non_null(platform_->open(index), "Platform::open"));
  }

  std::unique_ptr<sdk::Device> open_shared(void* queue, std::int32_t& index) {
    SharedDevice shared = platform_->open_shared(queue);
    index = shared.index;
    return make_device(index, non_null(std::move(shared.driver), "Platform::open_shared"));
  }

  const void* extension(std::string_view name) noexcept override;

 private:
  xc_container& container(MemoryKind kind) { return containers_[static_cast<std::size_t>(kind)]; }

  /// The platform's come first, so that a vendor's version of one of the kit's is tried first.
  void gather_kernels() {
    if (const auto* own =
            static_cast<const xc_kernels*>(platform_->extension(XC_EXTENSION_KERNELS))) {
      for (const xc_kernel* kernel : std::span(own->kernels, own->count)) kernels_.add(*kernel);
    }
    add_quantize_kernel(kernels_, container(MemoryKind::device));
  }

  void register_containers() {
    const auto add = [this](MemoryKind kind, const char* name, bool addressed) {
      return container(kind) = host_.register_container(
                 {.name = name, .flags = addressed ? std::uint64_t{XC_CONTAINER_ADDRESSED} : 0});
    };
    const xc_container device =
        add(MemoryKind::device, memory_.device_container, memory_.handles_are_addresses);
    if (memory_.pinned_container != nullptr) {
      const xc_container pinned = add(MemoryKind::pinned, memory_.pinned_container, true);
      host_.register_conversion({.source = pinned, .destination = XC_CONTAINER_HOST});
    }
    if (memory_.managed_container != nullptr) {
      const xc_container managed = add(MemoryKind::managed, memory_.managed_container, true);
      host_.register_conversion({.source = managed, .destination = device});
      host_.register_conversion({.source = managed, .destination = XC_CONTAINER_HOST});
    }
  }

  void register_copies() {
    const bool is_fast = std::ranges::any_of(devices_, &DeviceDescription::is_accelerator);
    xc_copy_entry entry{.source_container = container(MemoryKind::device),
                        .destination_container = container(MemoryKind::device),
                        .bandwidth = is_fast ? 500.0 : 10.0,
                        .copy = [](void*, const xc_copy* copy, xc_sink* sink) {
                          return sdk::guarded(sink, [&] { return copy_or_decline(*copy); });
                        }};
    const auto add = [&](const sdk::Format& from, const sdk::Format& to, xc_mode mode,
                         std::uint32_t flags = 0) {
      entry.source_dtype = from.id;
      entry.destination_dtype = to.id;
      entry.mode = mode;
      entry.flags = flags;
      host_.register_copy(entry);
    };
    const auto is_known = [this](const sdk::Format& format) {
      return host_.knows(XC_TERM_DTYPE, format.id);
    };
    const bool has_roundings = host_.knows(XC_TERM_MODE, XC_MODE_WITH_ROUNDING);
    for (const sdk::Format& from : sdk::all_formats) {
      for (const sdk::Format& to : sdk::all_formats) {
        if (!is_known(from) || !is_known(to)) continue;
        for (const xc_mode mode : sdk::modes) {
          add(from, to, mode);
          if (from.id == to.id && memory_.has_peer_copies)
            add(from, to, mode, XC_ENTRY_DENSE_ONLY | XC_ENTRY_BETWEEN_DEVICES);
        }
        if (has_roundings && sdk::can_round(from, to)) add(from, to, XC_MODE_WITH_ROUNDING);
      }
    }
  }

  std::unique_ptr<sdk::Device> make_device(int index, std::unique_ptr<Driver> driver) {
    Owned<Context> context(
        new Context(std::move(driver), devices_.at(index), memory_, disk_, host_));
    auto device = std::make_unique<Device>(std::move(context), containers_);
    self_test_.run(*device, devices_.at(index));
    return device;
  }

  sdk::Host host_;
  Owned<Platform> platform_;
  MemoryModel memory_;
  std::vector<DeviceDescription> devices_;
  DiskCache disk_;
  SelfTest self_test_;
  Containers containers_{};
  sdk::KernelTable kernels_;
};

constexpr xc_native native{
    .struct_size = sizeof(xc_native),
    .device_handle =
        [](xc_device* device, const char* name, void** handle, xc_sink* sink) {
          return with_driver(sink,
                             [&] { *handle = context_of(device).driver->native_handle(name); });
        },
    .inspect_memory =
        [](xc_device* device, xc_container container, void* handle, std::int64_t* size,
           xc_sink* sink) {
          const MemoryKind kind = from_opaque<Device>(device).kind_of(container);
          return with_driver(
              sink, [&] { *size = context_of(device).driver->inspect_memory(kind, handle); });
        },
    .wrap_stream =
        [](xc_device* device, void* handle, xc_stream** stream, xc_sink* sink) {
          return with_driver(sink, [&] {
            Context& context = context_of(device);
            auto queue = non_null(context.driver->wrap_queue(handle), "Driver::wrap_queue");
            *stream = (new Stream(context, std::move(queue)))->opaque();
          });
        },
    .stream_handle =
        [](xc_stream* stream) { return from_opaque<Stream>(stream).queue().native_handle(); },
    .open_shared =
        [](void* plugin, void* queue, std::int32_t* index, xc_device** device, xc_sink* sink) {
          return with_driver(sink, [&] {
            *device = from_opaque<Plugin>(plugin).open_shared(queue, *index).release()->opaque();
          });
        },
};

const void* Plugin::extension(std::string_view name) noexcept {
  if (name == XC_EXTENSION_STREAMS) return &streams;
  if (name == XC_EXTENSION_NATIVE) return &native;
  if (name == XC_EXTENSION_EXPRESSIONS) return &expressions;
  if (name == XC_EXTENSION_ALGORITHMS) return &algorithms;
  if (name == XC_EXTENSION_MEMORY_POOL) return &memory_pool;
  if (name == XC_EXTENSION_KERNELS) return kernels_.extension();
  return platform_->extension(name);
}

}  // namespace

Driver& driver_of(xc_device* device) { return *context_of(device).driver; }

void with_queue(xc_device* device, xc_stream* stream, const std::function<void(Queue&)>& work) {
  from_opaque<Device>(device).with_queue(stream, work);
}

xc_status initialize(const xc_host* host, xc_sink* sink,
                     std::unique_ptr<Platform> (*start)(const sdk::Host& host)) noexcept {
  const sdk::detail::DefaultFloatEnvironment environment;
  return sdk::initialize(host, sink, [start](const sdk::Host& table) {
    refuse_forked_child();
    auto platform = non_null(start(table), "start function");
    table.register_plugin(std::make_unique<Plugin>(table, std::move(platform))).register_all();
  });
}

}  // namespace crosscast::kit
