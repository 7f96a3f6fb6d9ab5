// A device whose memory the host cannot address. In a real plugin, these functions call a driver.
#pragma once

#include <crosscast/sdk/plugin.hpp>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <memory>
#include <mutex>
#include <vector>

namespace toy {

namespace sdk = crosscast::sdk;

/// What a handle points to. The host never looks inside.
using Buffer = std::vector<std::byte>;

inline std::byte* address(void* handle, std::int64_t offset) {
  return static_cast<Buffer*>(handle)->data() + offset;
}

class Device final : public sdk::Device {
 public:
  explicit Device(std::int64_t memory) : free_(memory) {}

  void* allocate(xc_container /*container*/, std::int64_t size) override {
    const std::scoped_lock lock(mutex_);  // Any thread may call, and several at once.
    if (size > free_) throw sdk::Failure(XC_OUT_OF_MEMORY, "the toy is full");
    auto buffer = std::make_unique<Buffer>(size);
    free_ -= size;
    return buffer.release();
  }

  void release(xc_container /*container*/, void* handle) noexcept override {
    const std::unique_ptr<Buffer> buffer(static_cast<Buffer*>(handle));
    const std::scoped_lock lock(mutex_);
    free_ += std::ssize(*buffer);
  }

  void upload(const xc_transfer& bytes) override {
    std::memcpy(address(bytes.handle, bytes.offset), bytes.host, bytes.size);
  }

  void download(const xc_transfer& bytes) override {
    std::memcpy(bytes.host, address(bytes.handle, bytes.offset), bytes.size);
  }

 private:
  std::mutex mutex_;
  std::int64_t free_;
};

class Plugin : public sdk::Plugin {
 public:
  explicit Plugin(std::int64_t memory) : memory_(memory) {}

  std::unique_ptr<sdk::Device> open(int /*index*/) override {
    return std::make_unique<Device>(memory_);
  }

 private:
  std::int64_t memory_;
};

/// Registers the plugin, its kind of memory and its one device. Gives that kind.
inline xc_container register_device(const sdk::Host& host) {
  const std::int64_t memory = host.count_option("memory").value_or(std::int64_t{1} << 30);
  host.register_plugin(std::make_unique<Plugin>(memory));
  const xc_container container = host.register_container({.name = "toy.memory"});
  host.register_device({.description = "A toy", .memory = memory, .container = container});
  host.log(XC_LOG_INFO, "found one toy");
  return container;
}

}  // namespace toy
