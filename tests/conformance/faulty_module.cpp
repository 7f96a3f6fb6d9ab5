// The faulty plugins as one shared object, for `crosscast conform`. The option "fault" picks one.
#include <map>
#include <string>

#include "crosscast/sdk/kernel_table.hpp"
#include "crosscast/sdk/plugin.hpp"
#include "faulty_plugin.hpp"
#include "support/deferred_streams.hpp"
#include "toy_device.hpp"

namespace {

using namespace crosscast::testing;
namespace sdk = crosscast::sdk;

/// The toy device, with streams that put their work off until a wait.
class LateDevice final : public sdk::Device {
 public:
  void* allocate(xc_container container, std::int64_t size) override {
    return toy_.allocate(container, size);
  }
  void release(xc_container container, void* handle) noexcept override {
    toy_.release(container, handle);
  }
  void upload(const xc_transfer& bytes) override {
    run(bytes.stream, [this, bytes] { toy_.upload(bytes); });
  }
  void download(const xc_transfer& bytes) override {
    run(bytes.stream, [this, bytes] { toy_.download(bytes); });
  }

  static xc_status create_stream(xc_device* device, xc_stream** stream, xc_sink* sink) {
    auto& self = sdk::from_opaque<LateDevice>(device);
    return sdk::guarded(sink, [&] {
      *stream =
          (new DeferredStream(std::make_shared<DeferredQueue>(self.mutex_, 0), self.activity_))
              ->opaque();
    });
  }

 private:
  static void run(xc_stream* stream, std::function<void()> work) {
    if (stream == nullptr) return work();
    DeferredStream::of(stream).queue->push(std::move(work));
  }

  toy::Device toy_{std::int64_t{1} << 30};
  std::recursive_mutex mutex_;
  FakeActivity activity_;
};

class LatePlugin final : public sdk::Plugin {
 public:
  explicit LatePlugin(bool signals_early) {
    if (signals_early) streams_.wait_event = [](xc_event*, xc_sink*) -> xc_status { return XC_OK; };
  }
  std::unique_ptr<sdk::Device> open(int /*index*/) override {
    return std::make_unique<LateDevice>();
  }
  const void* extension(std::string_view name) noexcept override {
    return name == XC_EXTENSION_STREAMS ? &streams_ : nullptr;
  }

 private:
  xc_streams streams_ = deferred_streams(LateDevice::create_stream);
};

template <bool SignalsEarly>
xc_status late_plugin(const xc_host* table, xc_sink* sink) {
  return sdk::initialize(table, sink, [](const sdk::Host& host) {
    host.register_plugin(std::make_unique<LatePlugin>(SignalsEarly));
    host.register_device(
        {.description = "Late", .container = host.register_container({.name = "late.memory"})});
  });
}

/// It has two versions of one named kernel, and nothing else.
class KernelPlugin final : public sdk::Plugin {
 public:
  KernelPlugin() {
    for (const xc_dtype dtype : {XC_FLOAT32, XC_FLOAT64}) {
      kernels_.add("faulty.decline", XC_CONTAINER_HOST, {sdk::KernelTable::output("y", dtype)},
                   [](const xc_kernel_call&) -> xc_status { return XC_DECLINED; });
    }
  }
  const void* extension(std::string_view name) noexcept override {
    return name == XC_EXTENSION_KERNELS ? kernels_.extension() : nullptr;
  }

 private:
  sdk::KernelTable kernels_;
};

xc_status kernel_plugin(const xc_host* table, xc_sink* sink) {
  return sdk::initialize(table, sink, [](const sdk::Host& host) {
    host.register_plugin(std::make_unique<KernelPlugin>());
  });
}

xc_status plugin_with_idle_dtype(const xc_host* table, xc_sink* sink) {
  return sdk::initialize(table, sink, [](const sdk::Host& host) {
    host.register_plugin(std::make_unique<sdk::Plugin>());
    host.register_dtype({.name = "faulty.idle", .bits = 8, .alignment = 1, .carrier = XC_INT8});
  });
}

}  // namespace

xc_status crosscast_plugin_init(const xc_host* host, xc_sink* sink) {
  const std::map<std::string, xc_plugin_init> plugins{
      {"none", faulty_plugin<Fault::none>},
      {"truncates", faulty_plugin<Fault::truncates>},
      {"misses_range_check", faulty_plugin<Fault::misses_range_check>},
      {"writes_past_end", faulty_plugin<Fault::writes_past_end>},
      {"ignores_offset", faulty_plugin<Fault::ignores_offset>},
      {"ignores_stride_sign", faulty_plugin<Fault::ignores_stride_sign>},
      {"declines", faulty_plugin<Fault::declines>},
      {"crashes", faulty_plugin<Fault::crashes>},
      {"hangs", faulty_plugin<Fault::hangs>},
      {"crashes_at_once", [](const xc_host*, xc_sink*) -> xc_status { std::abort(); }},
      {"hangs_at_once", [](const xc_host*, xc_sink*) -> xc_status { return ::pause(); }},
      {"has_only_kernels", kernel_plugin},
      {"has_idle_dtype", plugin_with_idle_dtype},
      {"is_late", late_plugin<false>},
      {"signals_early", late_plugin<true>}};
  return sdk::guarded(sink, [&] {
    return plugins.at(sdk::Host(host).option("fault").value_or("none"))(host, sink);
  });
}
