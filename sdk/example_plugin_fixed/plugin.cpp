// The toy device, grown: a conversion that runs on it, memory that it shares with the host, and a
// dtype of its own.
#include <crosscast/sdk/elements.hpp>

#include "fixed.hpp"
#include "toy_device.hpp"

namespace toy {
namespace {

/// The toy's plugin, which also tells the conformance suite what some values of toy.fixed must be.
class FixedPlugin final : public Plugin {
 public:
  using Plugin::Plugin;

  const void* extension(std::string_view name) noexcept override {
    static constexpr xc_conformance table{sizeof table, known_values.data(), known_values.size()};
    return name == XC_EXTENSION_CONFORMANCE ? &table : nullptr;
  }
};

xc_container register_fixed_device(const sdk::Host& host) {
  const std::int64_t size = host.count_option("memory").value_or(std::int64_t{1} << 30);
  host.register_plugin(std::make_unique<FixedPlugin>(size));
  const xc_container memory = host.register_container({.name = "toy.memory"});
  host.register_device({.description = "A toy", .memory = size, .container = memory});
  return memory;
}

/// float32 to float16 on the device, with any strides. Without it, the elements would go to the
/// host and back.
void register_fast_copy(const sdk::Host& host, xc_container memory) {
  const auto copy = [](void* /*context*/, const xc_copy* request, xc_sink* /*sink*/) {
    return sdk::convert_elements<4, 2>(
        *request, address(request->source->handle, 0), address(request->destination->handle, 0),
        [](std::uint64_t bits, xc_mode mode) {
          return sdk::cast_bits(sdk::format_of(XC_FLOAT32), sdk::format_of(XC_FLOAT16), bits, mode);
        });
  };
  for (const xc_mode mode : sdk::modes) {
    host.register_copy({.source_container = memory,
                        .destination_container = memory,
                        .source_dtype = XC_FLOAT32,
                        .destination_dtype = XC_FLOAT16,
                        .mode = mode,
                        .copy = copy});
  }
}

/// A second kind of memory, which can be seen as the device's and as the host's without a copy.
void register_shared_memory(const sdk::Host& host, xc_container memory) {
  const xc_container shared = host.register_container({.name = "toy.shared"});
  host.register_conversion({.source = shared, .destination = memory});
  host.register_conversion(
      {.source = shared,
       .destination = XC_CONTAINER_HOST,
       .convert = [](xc_device* /*device*/, void* handle) -> void* { return address(handle, 0); }});
}

template <int FromSize, int ToSize, auto Convert>
void register_on_host(const sdk::Host& host, xc_dtype from, xc_dtype to) {
  const auto copy = [](void* /*context*/, const xc_copy* request, xc_sink* /*sink*/) {
    return sdk::convert_elements<FromSize, ToSize>(*request, request->source->handle,
                                                   request->destination->handle, Convert);
  };
  for (const xc_mode mode : sdk::modes) {
    host.register_copy({.source_container = XC_CONTAINER_HOST,
                        .destination_container = XC_CONTAINER_HOST,
                        .source_dtype = from,
                        .destination_dtype = to,
                        .mode = mode,
                        .copy = copy});
  }
}

void register_fixed(const sdk::Host& host) {
  const xc_dtype fixed = host.register_dtype(fixed_info);
  register_on_host<4, 8, from_fixed>(host, fixed, XC_FLOAT64);
  register_on_host<8, 4, to_fixed>(host, XC_FLOAT64, fixed);
}

}  // namespace
}  // namespace toy

xc_status crosscast_plugin_init(const xc_host* host, xc_sink* sink) {
  return crosscast::sdk::initialize(host, sink, [](const crosscast::sdk::Host& registry) {
    const xc_container memory = toy::register_fixed_device(registry);
    toy::register_fast_copy(registry, memory);
    toy::register_shared_memory(registry, memory);
    toy::register_fixed(registry);
  });
}
