// What a plugin may register, through the C ABI and the SDK's wrappers of it.

#include <cstddef>
#include <cstdint>
#include <memory>
#include <new>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "crosscast/crosscast.hpp"
#include "support/errors.hpp"
#include "support/linked_backend.hpp"

namespace xc = crosscast;
using namespace xc::testing;
using xc::sdk::Host;

namespace {

xc_status never_runs(void* /*context*/, const xc_copy* /*copy*/, xc_sink* /*sink*/) {
  return XC_FAILED;
}

constexpr xc_copy_entry host_entry{.source_container = XC_CONTAINER_HOST,
                                   .destination_container = XC_CONTAINER_HOST,
                                   .source_dtype = XC_INT32,
                                   .destination_dtype = XC_INT8,
                                   .copy = never_runs};
constexpr xc_dtype_info small_dtype{.name = "acme.small", .bits = 8, .carrier = XC_INT32};
constexpr xc_plugin bare_plugin{.struct_size = sizeof(xc_plugin), .abi_major = XC_ABI_MAJOR};

/// A backend that registers a plain plugin, and then whatever `rest` does.
xc::BackendConfig plugin_that(const PluginStart& rest, const std::string& name = "acme") {
  return linked_backend(name, [rest](const Host& host) {
    host.register_plugin(std::make_unique<xc::sdk::Plugin>());
    rest(host);
  });
}

xc::Runtime start(const PluginStart& rest) { return runtime_with({required(plugin_that(rest))}); }

xc::Runtime start_c(xc_plugin_init entry) {
  return runtime_with({{.name = "acme", .required = true, .entry = entry}});
}

/// Registers `small_dtype` or `host_entry` with one field changed.
template <class Field, class Value>
xc::Runtime start_with(Field xc_dtype_info::* field, Value value) {
  xc_dtype_info info = small_dtype;
  info.*field = value;
  return start([info](const Host& host) { host.register_dtype(info); });
}
template <class Field, class Value>
xc::Runtime start_with(Field xc_copy_entry::* field, Value value) {
  xc_copy_entry entry = host_entry;
  entry.*field = value;
  return start([entry](const Host& host) { host.register_copy(entry); });
}

}  // namespace

TEST_CASE("registrations commit together or not at all") {
  struct Watched : xc::sdk::Plugin {
    std::shared_ptr<int> token;
  };
  const auto token = std::make_shared<int>();
  const bool ignores_a_refusal = GENERATE(false, true);
  const xc::Runtime runtime = runtime_with({linked_backend("acme", [&](const Host& host) {
    host.register_plugin(std::make_unique<Watched>()).token = token;
    host.register_dtype(small_dtype);
    host.register_device({.container = XC_CONTAINER_HOST});
    host.register_copy(host_entry);
    if (!ignores_a_refusal) throw std::runtime_error("a late failure");
    CHECK_THROWS_AS(host.register_dtype(small_dtype), xc::sdk::Failure);
  })});

  CHECK(runtime.devices().size() == 1);
  CHECK(runtime.backends().back().reason ==
        (ignores_a_refusal ? "acme.small is registered twice" : "a late failure"));
  CHECK(token.use_count() == 1);
  CHECK_ERROR(invalid_argument, "unknown dtype", runtime.dtype("acme.small"));
  CHECK(xc::full(runtime.cpu(), {}, 5, xc::int8).get<int>({}) == 5);
}

TEST_CASE("a malformed dtype is refused") {
  using Info = xc_dtype_info;
  for (const char* name : {"float24", "Acme.small", ".small", "acme.", "acme.a b"}) {
    CHECK_ERROR(unavailable, R"(is not of the form "vendor.name")", start_with(&Info::name, name));
  }
  CHECK_ERROR(unavailable, "is not of the form", start_with(&Info::name, nullptr));
  for (const unsigned bits : {0, 4, 136}) {
    CHECK_ERROR(unavailable, "1 to 16 whole bytes", start_with(&Info::bits, bits));
  }
  CHECK_ERROR(unavailable, "one-lane", start_with(&Info::lanes, 2U));
  CHECK_ERROR(unavailable, "divides the size", start_with(&Info::alignment, 2U));
  CHECK_ERROR(unavailable, "carrier must be a built-in", start_with(&Info::carrier, 0U));
}

TEST_CASE("two backends may share a dtype only if they define it alike") {
  const auto defining = [](const std::string& name, xc_dtype carrier) {
    xc_dtype_info info = small_dtype;
    info.carrier = carrier;
    return required(plugin_that([info](const Host& host) { host.register_dtype(info); }, name));
  };
  CHECK(runtime_with({defining("one", XC_INT16), defining("two", XC_INT16)})
            .dtype("acme.small")
            .carrier() == xc::int16);
  CHECK_ERROR(unavailable, "the backend one has already defined the dtype acme.small",
              runtime_with({defining("one", XC_INT16), defining("two", XC_INT64)}));
}

TEST_CASE("malformed entries, containers and devices are refused") {
  using Entry = xc_copy_entry;
  CHECK_ERROR(unavailable, "has no function", start_with(&Entry::copy, nullptr));
  CHECK_ERROR(unavailable, "neither built in nor", start_with(&Entry::source_dtype, 99U));
  CHECK_ERROR(unavailable, "never registered", start_with(&Entry::destination_container, 99U));

  CHECK_ERROR(unavailable, "acme.memory is registered twice", start([](const Host& host) {
                host.register_container({.name = "acme.memory"});
                host.register_container({.name = "acme.memory"});
              }));
  CHECK_ERROR(unavailable, "must lead from the plugin's own kind", start([](const Host& host) {
                host.register_conversion({.source = XC_CONTAINER_HOST,
                                          .destination = host.register_container({.name = "a.b"})});
              }));
  CHECK_ERROR(unavailable, "must convert to host memory", start([](const Host& host) {
                const xc_container memory = host.register_container({.name = "acme.memory"});
                host.register_device({.container = memory, .staging_container = memory});
              }));
  CHECK_ERROR(
      unavailable, "needs open, close, allocate", start_c([](const xc_host* host, xc_sink* sink) {
        host->register_plugin(host, &bare_plugin);
        return xc::sdk::initialize(host, sink, [](const Host& wrapper) {
          wrapper.register_device({.container = wrapper.register_container({.name = "a.b"})});
        });
      }));
}

TEST_CASE("a plugin must register itself once, for this ABI") {
  CHECK_ERROR(unavailable, "did not call register_plugin",
              start_c([](const xc_host*, xc_sink*) -> xc_status { return XC_OK; }));
  CHECK_ERROR(unavailable, "register_plugin twice", start([](const Host& host) {
                host.register_plugin(std::make_unique<xc::sdk::Plugin>());
              }));
  CHECK_ERROR(unavailable, "built for ABI version 2, and this runtime has version 1",
              start_c([](const xc_host* host, xc_sink*) {
                const xc_plugin plugin{.struct_size = sizeof plugin, .abi_major = 2};
                return host->register_plugin(host, &plugin);
              }));
}

TEST_CASE("structs from older and newer plugins are read by their size") {
  const xc::Runtime runtime = start_c([](const xc_host* host, xc_sink*) {
    const struct {
      xc_plugin known;
      std::int64_t added = -1;
    } newer{{.struct_size = sizeof newer, .abi_major = XC_ABI_MAJOR}};
    const xc_device_info older{.struct_size = offsetof(xc_device_info, staging_container),
                               .memory = 64,
                               .container = XC_CONTAINER_HOST,
                               .staging_container = 99,
                               .flags = XC_DEVICE_ACCELERATOR};
    CHECK(host->extension(host, "acme.unknown") == nullptr);
    host->register_plugin(host, &newer.known);
    return host->register_device(host, &older);
  });
  CHECK(runtime.device("acme").info().memory == 64);
  CHECK_FALSE(runtime.device("acme").info().is_accelerator);
}

TEST_CASE("a streams extension must be whole") {
  struct Partial : xc::sdk::Plugin {
    const void* extension(std::string_view name) noexcept override {
      return name == XC_EXTENSION_STREAMS ? &table : nullptr;
    }
    xc_streams table{.struct_size = sizeof(xc_streams)};
  };
  const auto begin = [](const Host& host) { host.register_plugin(std::make_unique<Partial>()); };
  CHECK_ERROR(unavailable, "streams extension lacks a function",
              runtime_with({required(linked_backend("acme", begin))}));
}

TEST_CASE("a device that does not open is an error when it is used") {
  const xc::Runtime runtime = start([](const Host& host) {
    host.register_device({.container = host.register_container({.name = "acme.memory"})});
  });
  CHECK_ERROR(unavailable, "acme:0: cannot open the device: the plugin has no device to open",
              xc::empty(runtime.device("acme"), {1}, xc::int8));
}

TEST_CASE("options reach the plugin, and those that it never asks for are mistakes") {
  std::int64_t queues = 0;
  const auto start_with_option = [&](const std::string& name, const std::string& value) {
    xc::BackendConfig backend = required(
        plugin_that([&](const Host& host) { queues = host.count_option("queues").value_or(-1); }));
    backend.options[name] = value;
    return runtime_with({backend});
  };
  start_with_option("Queues", "12");
  CHECK(queues == 12);
  CHECK_ERROR(unavailable, R"(unknown option "queue"; did you mean "queues"?)",
              start_with_option("queue", "1"));
  CHECK_ERROR(unavailable, R"("queues" must be a whole number, 0 or more, not -1)",
              start_with_option("queues", "-1"));
}

TEST_CASE("after initialisation a plugin can log, but not register") {
  std::optional<Host> kept;
  std::vector<std::pair<xc::LogLevel, std::string>> log;
  const xc::Runtime runtime(
      {.backends = std::vector{required(plugin_that([&](const Host& host) { kept = host; }))},
       .log = [&](xc::LogLevel level, std::string_view text) { log.emplace_back(level, text); }});
  const Host host = kept.value_or(Host(nullptr));

  host.log(XC_LOG_INFO, "warming up");
  REQUIRE(log.size() == 1);
  CHECK(log[0].first == xc::LogLevel::info);
  CHECK(log[0].second == "acme: warming up");
  CHECK_THROWS_AS(host.register_copy(host_entry), xc::sdk::Failure);
  CHECK(xc::full(runtime.cpu(), {}, 5, xc::int8).get<int>({}) == 5);
}

TEST_CASE("no exception leaves a plugin that uses the SDK") {
  CHECK_ERROR(unavailable, "out of host memory",
              start([](const Host&) { throw std::bad_alloc(); }));
  CHECK_ERROR(unavailable, "an unknown exception", start([](const Host&) { throw 42; }));
}
