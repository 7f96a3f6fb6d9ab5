// A device with a named kernel and a byte copy, which asks its host what it knows. A host that has
// none of those extensions still gets the device. Its handles are addresses that the host never
// uses.
#include <crosscast/abi_byte_copy.h>
#include <crosscast/abi_vocabulary.h>

#include <crosscast/sdk/kernel_table.hpp>
#include <crosscast/sdk/plugin.hpp>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <memory>
#include <string_view>

namespace {

namespace sdk = crosscast::sdk;

std::byte* address(void* handle, std::int64_t offset) {
  return static_cast<std::byte*>(handle) + offset;
}

template <class T>
T* elements(const xc_kernel_array* array) {
  return reinterpret_cast<T*>(address(array->handle, array->offset));
}

class Device final : public sdk::Device {
 public:
  void* allocate(xc_container /*container*/, std::int64_t size) override {
    return new std::byte[size];
  }
  void release(xc_container /*container*/, void* handle) noexcept override {
    delete[] static_cast<std::byte*>(handle);
  }
  void upload(const xc_transfer& bytes) override {
    std::memcpy(address(bytes.handle, bytes.offset), bytes.host, bytes.size);
  }
  void download(const xc_transfer& bytes) override {
    std::memcpy(bytes.host, address(bytes.handle, bytes.offset), bytes.size);
  }
};

xc_status copy_bytes(const xc_device_transfer* bytes, xc_sink* /*sink*/) {
  std::memcpy(address(bytes->destination, bytes->destination_offset),
              address(bytes->source, bytes->source_offset), bytes->size);
  return XC_OK;
}
constexpr xc_byte_copy byte_copy{sizeof(xc_byte_copy), copy_bytes};

template <class T>
xc_status scale(const xc_kernel_call& call) {
  const T* x = elements<T>(call.inputs[0]);
  T* y = elements<T>(call.outputs[0]);
  const T factor = *static_cast<const T*>(call.scalars[0]);
  for (std::int64_t k = 0; k < call.outputs[0]->count; ++k) y[k] = x[k] * factor;
  return XC_OK;
}

class Plugin final : public sdk::Plugin {
 public:
  std::unique_ptr<sdk::Device> open(int /*index*/) override { return std::make_unique<Device>(); }

  const void* extension(std::string_view name) noexcept override {
    if (name == XC_EXTENSION_KERNELS) return kernels_.extension();
    if (name == XC_EXTENSION_BYTE_COPY) return &byte_copy;
    return nullptr;
  }

  template <class T>
  void add_scale(xc_container memory, xc_dtype dtype) {
    using Table = sdk::KernelTable;
    kernels_.add("abacus.scale", memory,
                 {Table::input("x", dtype, "[...]"), Table::scalar("factor", dtype),
                  Table::output("y", dtype, "[...]")},
                 scale<T>);
  }

 private:
  sdk::KernelTable kernels_;
};

}  // namespace

xc_status crosscast_plugin_init(const xc_host* host, xc_sink* sink) {
  return sdk::initialize(host, sink, [host](const sdk::Host& registry) {
    Plugin& plugin = registry.register_plugin(std::make_unique<Plugin>());
    const xc_container memory = registry.register_container({.name = "abacus.memory"});
    registry.register_device({.description = "An abacus", .container = memory});
    plugin.add_scale<float>(memory, XC_FLOAT32);
    // Every host knows float64. Ask in this way before you name a dtype that is newer than 0.1.0.
    if (xc_host_knows(host, XC_TERM_DTYPE, XC_FLOAT64)) {
      plugin.add_scale<double>(memory, XC_FLOAT64);
    }
  });
}
