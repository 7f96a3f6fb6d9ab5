// A plugin that uses the extensions from after 0.1.0, in this host and in one that lacks them.

#include <dlfcn.h>

#include <cstdint>
#include <memory>
#include <string_view>
#include <vector>

#include "crosscast/abi_vocabulary.h"
#include "crosscast/crosscast.hpp"
#include "crosscast/sdk/plugin.hpp"
#include "support/catch.hpp"
#include "support/linked_backend.hpp"

namespace xc = crosscast;
using namespace xc::testing;

namespace {

/// Stands between the real host and a plugin, and hides each side's extensions from the other.
struct OlderHost : xc_host {
  explicit OlderHost(const xc_host* inner) : xc_host(*inner), real(inner) {
    register_plugin = [](const xc_host* host, const xc_plugin* given) {
      xc_plugin plugin = *given;
      plugin.extension = nullptr;
      return forward<&xc_host::register_plugin>(host, &plugin);
    };
    extension = [](const xc_host*, const char*) -> const void* { return nullptr; };
    register_dtype = forward<&xc_host::register_dtype>;
    register_container = forward<&xc_host::register_container>;
    register_conversion = forward<&xc_host::register_conversion>;
    register_device = forward<&xc_host::register_device>;
    register_copy = forward<&xc_host::register_copy>;
    option = forward<&xc_host::option>;
    log = forward<&xc_host::log>;
    report_compilation = forward<&xc_host::report_compilation>;
  }

  template <auto Function, class... Arguments>
  static auto forward(const xc_host* host, Arguments... arguments)
      -> decltype((host->*Function)(host, arguments...)) {
    const xc_host* inner = static_cast<const OlderHost*>(host)->real;
    return (inner->*Function)(inner, arguments...);
  }

  const xc_host* real;
};

/// The example does not use its host after it has started.
xc_status start_abacus_in_older_host(const xc_host* host, xc_sink* sink) {
  void* const library = ::dlopen(ABACUS_PLUGIN, RTLD_NOW);
  REQUIRE(library != nullptr);
  const OlderHost older(host);
  return reinterpret_cast<xc_plugin_init>(::dlsym(library, "crosscast_plugin_init"))(&older, sink);
}

std::vector<std::uint32_t> known_numbers(const xc_host* host, xc_term_kind kind) {
  std::vector<std::uint32_t> numbers;
  for (std::uint32_t number = 0; number < 0x10010; ++number) {
    if (xc_host_knows(host, kind, number) != 0) numbers.push_back(number);
  }
  return numbers;
}

}  // namespace

TEST_CASE("a plugin with the newer extensions works with them and without", "[older_host]") {
  const bool is_older = GENERATE(false, true);
  const xc::Device device =
      runtime_with({{.name = "abacus",
                     .path = ABACUS_PLUGIN,
                     .entry = is_older ? start_abacus_in_older_host : nullptr}})
          .device("abacus");
  const xc::Array x = xc::from_values(device, {1.5, -2.0});
  const xc::Array y = xc::empty_like(x);
  CHECK(xc::Plan(x, y).is_staged() == is_older);
  CHECK(x.clone().to_vector<double>() == std::vector{1.5, -2.0});

  const auto scale = xc::find_kernel(device, "abacus.scale");
  CHECK(scale.has_value() == !is_older);
  if (!scale || !scale->try_call({x}, {y}, {2})) y.assign(x * 2);
  CHECK(y.to_vector<double>() == std::vector{3.0, -4.0});
}

TEST_CASE("a plugin can ask any host what it knows", "[older_host]") {
  const xc_plugin_init ask = [](const xc_host* host, xc_sink* sink) {
    using Numbers = std::vector<std::uint32_t>;
    const OlderHost older(host);
    CHECK(known_numbers(&older, XC_TERM_DTYPE) ==
          Numbers{1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15});
    CHECK(known_numbers(&older, XC_TERM_MODE) == Numbers{0, 1, 2, 3, 4});
    CHECK(known_numbers(&older, XC_TERM_NODE_KIND) == Numbers{1, 2, 3, 4, 5, 6, 7, 8, 9, 10});
    CHECK(known_numbers(&older, 99).empty());

    CHECK(host->extension(host, XC_HOST_EXTENSION_VOCABULARY) != nullptr);
    Numbers builtin;
    for (const xc::DType dtype : xc::all_dtypes) builtin.push_back(dtype.id());
    CHECK(known_numbers(host, XC_TERM_DTYPE) == builtin);
    CHECK(known_numbers(host, XC_TERM_MODE) == Numbers{0, 1, 2, 3, 4, 5});
    CHECK(known_numbers(host, XC_TERM_NODE_KIND) ==
          Numbers{1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13});
    CHECK(known_numbers(host, 99).empty());
    return xc::sdk::initialize(host, sink, [](const xc::sdk::Host& registry) {
      registry.register_plugin(std::make_unique<xc::sdk::Plugin>());
    });
  };
  CHECK_NOTHROW(runtime_with({{.name = "curious", .required = true, .entry = ask}}));
}
