// Two toy devices whose transfers and kernels run beside the caller, on streams.
#include <crosscast/abi_byte_copy.h>

#include <crosscast/sdk/elements.hpp>
#include <functional>
#include <numeric>
#include <vector>

#include "stream.hpp"
#include "toy_device.hpp"

namespace toy {
namespace {

constexpr std::int64_t memory_size = std::int64_t{1} << 30;

class StreamDevice final : public sdk::Device {
 public:
  void* allocate(xc_container container, std::int64_t size) override {
    return toy_.allocate(container, size);
  }
  void release(xc_container container, void* handle) noexcept override {
    toy_.release(container, handle);
  }
  void upload(const xc_transfer& bytes) override {
    submit(bytes.stream, [this, bytes] { toy_.upload(bytes); });
  }
  void download(const xc_transfer& bytes) override {
    submit(bytes.stream, [this, bytes] { toy_.download(bytes); });
  }

 private:
  toy::Device toy_{memory_size};
};

/// Within one device, for any dtype.
xc_status copy_bytes(const xc_device_transfer* bytes, xc_sink* sink) {
  const std::byte* from = address(bytes->source, bytes->source_offset);
  std::byte* to = address(bytes->destination, bytes->destination_offset);
  const auto copy = [from, to, count = bytes->size] { std::memcpy(to, from, count); };
  return sdk::guarded(sink, [&] { submit(bytes->stream, copy); });
}

class StreamPlugin final : public sdk::Plugin {
 public:
  std::unique_ptr<sdk::Device> open(int /*index*/) override {
    return std::make_unique<StreamDevice>();
  }
  const void* extension(std::string_view name) noexcept override {
    static constexpr xc_byte_copy byte_copy{sizeof byte_copy, copy_bytes};
    if (name == XC_EXTENSION_BYTE_COPY) return &byte_copy;
    return name == XC_EXTENSION_STREAMS ? &streams : nullptr;
  }
};

/// A request to convert float32 to bfloat16, which can outlive the call that made it. Of all that
/// an xc_copy points to, the host keeps only the memory and the misfit alive.
class Conversion {
 public:
  explicit Conversion(const xc_copy& request)
      : copy_(request),
        layout_(*request.layout),
        source_(*request.source),
        destination_(*request.destination) {
    copy_.layout = &layout_;
    copy_.source = &source_;
    copy_.destination = &destination_;
    layout_.extents = keep(layout_.extents);
    layout_.index_strides = keep(layout_.index_strides);
    source_.strides = keep(source_.strides);
    destination_.strides = keep(destination_.strides);
  }
  Conversion(const Conversion&) = delete;
  Conversion& operator=(const Conversion&) = delete;

  xc_status run() const {
    return sdk::convert_elements<4, 2>(
        copy_, address(source_.handle, 0), address(destination_.handle, 0),
        [](std::uint64_t bits, xc_mode mode) {
          return sdk::cast_bits(sdk::format_of(XC_FLOAT32), sdk::format_of(XC_BFLOAT16), bits,
                                mode);
        });
  }

 private:
  const std::int64_t* keep(const std::int64_t* numbers) {
    return kept_.emplace_back(numbers, numbers + layout_.rank).data();
  }

  xc_copy copy_;
  xc_layout layout_;
  xc_operand source_;
  xc_operand destination_;
  std::deque<std::vector<std::int64_t>> kept_;
};

xc_status convert(void* /*context*/, const xc_copy* request, xc_sink* sink) {
  return sdk::guarded(sink, [&]() -> xc_status {
    const auto conversion = std::make_shared<const Conversion>(*request);
    if (request->stream == nullptr) return conversion->run();
    // The host finds a misfit when it has waited for the stream.
    stream_of(request->stream).push([conversion] { conversion->run(); });
    return XC_OK;
  });
}

/// Dense float32, from one device to the other without the host between them.
xc_status copy_to_peer(void* /*context*/, const xc_copy* request, xc_sink* sink) {
  const xc_layout& layout = *request->layout;
  const std::int64_t size = std::reduce(layout.extents, layout.extents + layout.rank,
                                        std::int64_t{sizeof(float)}, std::multiplies());
  const std::byte* from = address(request->source->handle, request->source->offset);
  std::byte* to = address(request->destination->handle, request->destination->offset);
  return sdk::guarded(sink, [&] { submit(request->stream, [=] { std::memcpy(to, from, size); }); });
}

void register_devices(const sdk::Host& host) {
  host.register_plugin(std::make_unique<StreamPlugin>());
  const xc_container memory = host.register_container({.name = "toy.memory"});
  for (const char* description : {"A toy with streams", "Its twin"}) {
    host.register_device({.description = description, .memory = memory_size, .container = memory});
  }

  const auto add = [&](xc_dtype to, xc_mode mode, std::uint32_t flags, auto* function) {
    host.register_copy({.source_container = memory,
                        .destination_container = memory,
                        .source_dtype = XC_FLOAT32,
                        .destination_dtype = to,
                        .mode = mode,
                        .flags = flags,
                        .copy = function});
  };
  for (const xc_mode mode : sdk::modes) {
    add(XC_BFLOAT16, mode, 0, convert);
    add(XC_FLOAT32, mode, XC_ENTRY_DENSE_ONLY | XC_ENTRY_BETWEEN_DEVICES, copy_to_peer);
  }
  add(XC_BFLOAT16, XC_MODE_ROUND_TO_ODD, 0, convert);
}

}  // namespace
}  // namespace toy

xc_status crosscast_plugin_init(const xc_host* host, xc_sink* sink) {
  return crosscast::sdk::initialize(host, sink, toy::register_devices);
}
