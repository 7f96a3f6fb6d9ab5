// A plugin on the kit with nothing optional, whose device holds memory and drops its kernels.
#pragma once

#include <cstdlib>
#include <cstring>
#include <functional>
#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

#include "crosscast/crosscast.hpp"
#include "crosscast/kit/driver.hpp"
#include "crosscast/sdk/kernel_table.hpp"
#include "support/temporary_directory.hpp"

namespace crosscast::testing {

/// What the platform says of itself. A plugin's entry point has no argument that could carry it.
struct Claims {
  kit::MemoryModel memory{.device_container = "least.memory"};
  std::vector<kit::DeviceDescription> devices{{.description = "The least", .memory = 1 << 20}};
  kit::Target target{.dialect = {.prelude = "// Nothing compiles this.\n"}};
  bool gives_programs = true;
  bool has_compiler = true;
};
inline Claims claims;

/// The name and the first buffer of each kernel that was launched.
inline std::vector<std::pair<std::string, void*>> launches;

inline std::byte* address(kit::Location at) {
  return static_cast<std::byte*>(at.handle) + at.offset;
}

/// Holds its transfers back until it is finished, and drops its kernels.
struct LeastQueue final : kit::Queue {
  void upload(const void* source, kit::Location destination, std::int64_t size) override {
    pending.emplace_back([=] { std::memcpy(address(destination), source, size); });
  }
  void download(kit::Location source, void* destination, std::int64_t size) override {
    upload(address(source), {destination}, size);
  }
  void copy(kit::Location source, kit::Location destination, std::int64_t size) override {
    upload(address(source), destination, size);
  }
  void launch(const kit::Launch& launch) override {
    launches.emplace_back(launch.kernel, launch.buffers.front());
  }
  void finish() override {
    for (const auto& transfer : pending) transfer();
    pending.clear();
  }

  std::vector<std::function<void()>> pending;
};

struct LeastDriver final : kit::Driver {
  const kit::Target& target() const override { return claims.target; }
  void* allocate(kit::MemoryKind kind, std::int64_t size) override {
    if (kind != kit::MemoryKind::device) throw std::logic_error("it claims no other memory");
    return std::calloc(size, 1);
  }
  void release(kit::MemoryKind /*kind*/, void* handle) noexcept override { std::free(handle); }
  kit::CompileResult compile(const kit::CompileRequest& /*request*/) override {
    if (!claims.has_compiler) throw sdk::Failure(XC_UNAVAILABLE, "there is no compiler");
    if (!claims.gives_programs) return {};
    return {.program = std::make_unique<kit::Program>(), .binary = "code"};
  }
  std::unique_ptr<kit::Queue> create_queue() override { return std::make_unique<LeastQueue>(); }
};

struct LeastPlatform final : kit::Platform {
  kit::MemoryModel memory_model() const override { return claims.memory; }
  std::vector<kit::DeviceDescription> devices() const override { return claims.devices; }
  std::unique_ptr<kit::Driver> open(int /*index*/) override {
    return std::make_unique<LeastDriver>();
  }

  /// A dtype with the bits of an int32, an entry from that to it, and a kernel that copies it.
  void register_extras(const sdk::Host& host, xc_container memory) override {
    using Table = sdk::KernelTable;
    const xc_dtype word = host.register_dtype(
        {.name = "least.word", .bits = 32, .alignment = 4, .carrier = XC_INT32});
    const auto copy = [](void* /*context*/, const xc_copy* request,
                         xc_sink* /*sink*/) -> xc_status {
      kit::with_queue(request->destination->device, request->stream, [&](kit::Queue& queue) {
        queue.copy({request->source->handle}, {request->destination->handle},
                   4 * request->layout->extents[0]);
      });
      return XC_OK;
    };
    host.register_copy({.source_container = memory,
                        .destination_container = memory,
                        .source_dtype = XC_INT32,
                        .destination_dtype = word,
                        .flags = XC_ENTRY_DENSE_ONLY,
                        .copy = copy});
    kernels.add("least.unwrap", memory,
                {Table::input("words", word, "[n]"), Table::output("numbers", XC_INT32, "[n]")},
                [](const xc_kernel_call& call) -> xc_status {
                  const auto queue = kit::driver_of(call.device).create_queue();
                  queue->copy({call.inputs[0]->handle}, {call.outputs[0]->handle},
                              4 * call.inputs[0]->count);
                  queue->finish();
                  return XC_OK;
                });
  }
  const void* extension(std::string_view name) noexcept override {
    return name == XC_EXTENSION_KERNELS ? kernels.extension() : nullptr;
  }

  sdk::KernelTable kernels;
};

inline xc_status least_entry(const xc_host* host, xc_sink* sink) {
  return kit::initialize(host, sink, [](const sdk::Host&) -> std::unique_ptr<kit::Platform> {
    return std::make_unique<LeastPlatform>();
  });
}

struct Least {
  Least() {
    claims = {};
    launches.clear();
  }

  Runtime runtime() const {
    const BackendConfig backend{.name = "least",
                                .required = true,
                                .options = {{"cache_dir", cache}, {"self_test", self_test}},
                                .entry = least_entry};
    return Runtime(Config{.backends = {{backend}}});
  }

  /// On a device of a new runtime.
  Array numbers() const { return from_values(runtime().device("least"), {1, 2, 3}, int32); }

  TemporaryDirectory folder;
  std::string cache = folder.path();
  std::string self_test = "false";  ///< A device that drops its kernels fails it.
};

}  // namespace crosscast::testing
