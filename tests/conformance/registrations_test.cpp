// The cases that the suite makes from what a plugin has registered. tests/mutants has more faults.

#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "crosscast/crosscast.hpp"
#include "crosscast/sdk/elements.hpp"
#include "faulty_plugin.hpp"
#include "support/conformance.hpp"
#include "toy_device.hpp"

namespace xc = crosscast;
namespace sdk = crosscast::sdk;
using namespace xc::conformance;
using xc::testing::Fault;

namespace {

using Verdicts = std::map<std::string, std::string>;

/// For each case of the groups "entry" and "dtype": its outcome, and the reason if it has one.
template <auto Register>
Verdicts verdicts_of() {
  const auto entry = [](const xc_host* host, xc_sink* sink) {
    return sdk::initialize(host, sink, Register);
  };
  const xc::BackendConfig backend{.name = "acme", .required = true, .entry = entry};
  const xc::Runtime runtime(xc::Config{.backends = std::vector{backend}});
  Verdicts verdicts;
  for (const CaseResult& result :
       run(runtime.cpu(), {.only = {"entry", "dtype"}, .depth = Depth::quick, .backend = "acme"})) {
    verdicts[result.name] = std::string(to_string(result.outcome)) +
                            (result.reason.empty() ? "" : ": " + result.reason);
  }
  return verdicts;
}

template <Fault TheFault>
xc_status to_half(void* /*context*/, const xc_copy* copy, xc_sink* /*sink*/) {
  return xc::testing::FaultyKernel(TheFault, *copy).run();
}

/// Checked float32 to float16 in host memory.
xc_copy_entry half_entry() {
  return {.source_container = XC_CONTAINER_HOST,
          .destination_container = XC_CONTAINER_HOST,
          .source_dtype = XC_FLOAT32,
          .destination_dtype = XC_FLOAT16,
          .copy = to_half<Fault::none>};
}

void register_without_device(const sdk::Host& host) {
  host.register_plugin(std::make_unique<sdk::Plugin>());
}

using CopyFunction = decltype(xc_copy_entry::copy);

void register_on_host(const sdk::Host& host, xc_dtype from, xc_dtype to, CopyFunction copy,
                      std::span<const xc_mode> modes = sdk::modes) {
  for (const xc_mode mode : modes) {
    host.register_copy({.source_container = XC_CONTAINER_HOST,
                        .destination_container = XC_CONTAINER_HOST,
                        .source_dtype = from,
                        .destination_dtype = to,
                        .mode = mode,
                        .copy = copy});
  }
}

/// With entries to and from its carrier.
xc_dtype register_dtype(const sdk::Host& host, const xc_dtype_info& info, CopyFunction read,
                        CopyFunction write) {
  const xc_dtype dtype = host.register_dtype(info);
  register_on_host(host, dtype, info.carrier, read);
  register_on_host(host, info.carrier, dtype, write);
  return dtype;
}

/// Converts between built-in dtypes, of which the plugin may know either by another name. Elements
/// may have padding before them.
template <xc_dtype From, xc_dtype To, int SourcePadding = 0, int DestinationPadding = 0>
xc_status cast(void* /*context*/, const xc_copy* copy, xc_sink* /*sink*/) {
  constexpr auto from_size = static_cast<int>(sdk::format_of(From).size());
  constexpr auto to_size = static_cast<int>(sdk::format_of(To).size());
  const auto* source = static_cast<const std::byte*>(copy->source->handle);
  auto* destination = static_cast<std::byte*>(copy->destination->handle);
  return sdk::convert_elements<from_size, to_size>(
      *copy, source + SourcePadding, destination + DestinationPadding,
      [](std::uint64_t bits, xc_mode mode) {
        return sdk::cast_bits(sdk::format_of(From), sdk::format_of(To), bits, mode);
      });
}

/// float16, under another name.
xc_dtype register_half(const sdk::Host& host) {
  register_without_device(host);
  return register_dtype(
      host, {.name = "acme.half", .kind = XC_KIND_FLOAT, .bits = 16, .carrier = XC_FLOAT32},
      cast<XC_FLOAT16, XC_FLOAT32>, cast<XC_FLOAT32, XC_FLOAT16>);
}

/// int16 under another name, with entries in one mode.
template <xc_mode Only, CopyFunction Read = cast<XC_INT16, XC_FLOAT64>>
void register_in_one_mode(const sdk::Host& host) {
  register_without_device(host);
  const xc_dtype own =
      host.register_dtype({.name = "acme.short", .bits = 16, .carrier = XC_FLOAT64});
  register_on_host(host, own, XC_FLOAT64, Read, std::array{Only});
  register_on_host(host, XC_FLOAT64, own, cast<XC_FLOAT64, XC_INT16>, std::array{Only});
}

xc_status read_as_42(void* /*context*/, const xc_copy* copy, xc_sink* /*sink*/) {
  return sdk::convert_elements<2, 8>(
      *copy, copy->source->handle, copy->destination->handle,
      [](std::uint64_t, xc_mode) { return sdk::CastResult{std::bit_cast<std::uint64_t>(42.0)}; });
}

/// `left_out` are the cases that the mode does not allow.
template <xc_mode Only>
void check_one_mode(const std::set<std::string>& left_out) {
  CAPTURE(Only);
  const Verdicts verdicts = verdicts_of<register_in_one_mode<Only>>();
  CHECK(verdicts.size() == 4 + 2);
  for (const auto& verdict : verdicts) {
    CAPTURE(verdict.first, verdict.second);
    const std::string property = verdict.first.substr(verdict.first.rfind('/') + 1);
    CHECK(verdict.second.starts_with(left_out.contains(property) ? "unsupported" : "native"));
  }
  const Verdicts broken = verdicts_of<register_in_one_mode<Only, read_as_42>>();
  CHECK_THAT(broken.at("dtype/acme.short/round-trip"), contains("reads back as 42"));
}

void check_all_pass(const Verdicts& verdicts, std::size_t count) {
  CHECK(verdicts.size() == count);
  for (const auto& verdict : verdicts) {
    CAPTURE(verdict.first);
    CHECK(verdict.second == "native");
  }
}

}  // namespace

TEST_CASE("an entry runs even if the planner would choose another") {
  const Verdicts verdicts = verdicts_of<[](const sdk::Host& host) {
    register_without_device(host);
    xc_copy_entry entry = half_entry();
    host.register_copy(entry);
    entry.bandwidth = 0.001;
    entry.copy = to_half<Fault::misses_range_check>;
    host.register_copy(entry);
    entry.copy = to_half<Fault::reports_first_in_memory>;
    host.register_copy(entry);
    entry.copy = to_half<Fault::writes_source>;
    host.register_copy(entry);
  }>();
  const std::string name = "entry/float32/float16/checked/host/host/strided";
  CHECK(verdicts.at(name) == "native");
  CHECK_THAT(verdicts.at(name + "-2"), contains("= -65520 (0xc77ff000)"));
  CHECK_THAT(verdicts.at(name + "-3"), contains("is the first misfit, but the entry names"));
  CHECK_THAT(verdicts.at(name + "-4"), contains("the source was written"));
}

TEST_CASE("an entry gets only the layouts that it accepts") {
  const Verdicts verdicts = verdicts_of<[](const sdk::Host& host) {
    register_without_device(host);
    xc_copy_entry entry = half_entry();
    entry.copy = [](void*, const xc_copy* copy, xc_sink*) -> xc_status {
      if (copy->source->strides[0] == 4) return XC_DECLINED;
      return to_half<Fault::none>(nullptr, copy, nullptr);
    };
    host.register_copy(entry);
    entry.flags = XC_ENTRY_DENSE_ONLY;
    entry.copy = [](void*, const xc_copy* copy, xc_sink*) -> xc_status {
      if (copy->source->strides[copy->layout->rank - 1] != 4) return XC_FAILED;
      return to_half<Fault::none>(nullptr, copy, nullptr);
    };
    host.register_copy(entry);
  }>();
  check_all_pass(verdicts, 2);
}

TEST_CASE("an entry that takes only long copies of whole vectors is reached") {
  const Verdicts verdicts = verdicts_of<[](const sdk::Host& host) {
    register_without_device(host);
    xc_copy_entry entry = half_entry();
    entry.copy = [](void*, const xc_copy* copy, xc_sink*) -> xc_status {
      if (copy->layout->extents[0] % 65'536 != 0) return XC_DECLINED;
      return to_half<Fault::truncates>(nullptr, copy, nullptr);
    };
    host.register_copy(entry);
  }>();
  CHECK_THAT(verdicts.at("entry/float32/float16/checked/host/host/strided"), contains("became"));
}

TEST_CASE("a device that leaves everything to the CPU is not what a case tests") {
  const auto entry = [](const xc_host* table, xc_sink* sink) {
    return sdk::initialize(table, sink, [](const sdk::Host& host) {
      register_without_device(host);
      host.register_device({.description = "Idle", .container = XC_CONTAINER_HOST});
    });
  };
  const xc::Runtime runtime(xc::Config{.backends = {{{.name = "idle", .entry = entry}}}});
  const Options options{.only = {"values/int8/bool/exact"}};
  CHECK_FALSE(run(runtime.device("idle"), options).at(0).reached_backend);
  CHECK(run(runtime.cpu(), options).at(0).reached_backend);
}

TEST_CASE("an entry between containers gets memory of each") {
  const Verdicts verdicts = verdicts_of<[](const sdk::Host& host) {
    xc_copy_entry entry = half_entry();
    entry.destination_container = toy::register_device(host);
    entry.copy = [](void*, const xc_copy* copy, xc_sink*) {
      xc_operand destination = *copy->destination;
      destination.handle = toy::address(destination.handle, 0);
      xc_copy on_host = *copy;
      on_host.destination = &destination;
      return to_half<Fault::none>(nullptr, &on_host, nullptr);
    };
    host.register_copy(entry);
    entry.source_container = XC_CONTAINER_MAPPED_FILE;
    host.register_copy(entry);
  }>();
  CHECK(verdicts ==
        Verdicts{{"entry/float32/float16/checked/host/toy.memory/strided", "native"},
                 {"entry/float32/float16/checked/mapped_file/toy.memory/strided", "native"}});
}

TEST_CASE("an entry that cannot be reached says why") {
  const Verdicts verdicts = verdicts_of<[](const sdk::Host& host) {
    xc_copy_entry entry = half_entry();
    entry.source_container = entry.destination_container = toy::register_device(host);
    entry.flags = XC_ENTRY_BETWEEN_DEVICES;
    host.register_copy(entry);
    entry = half_entry();
    entry.copy = [](void*, const xc_copy*, xc_sink*) -> xc_status { return XC_DECLINED; };
    host.register_copy(entry);
    entry.mode = 9;
    host.register_copy(entry);
    entry.mode = XC_MODE_ROUND_TO_ODD;
    entry.destination_dtype = XC_INT8;
    host.register_copy(entry);
  }>();
  CHECK(verdicts ==
        Verdicts{{"entry/float32/float16/checked/toy.memory/toy.memory/strided-between-devices",
                  "unsupported: it copies between devices, and there is only one"},
                 {"entry/float32/float16/checked/host/host/strided",
                  "unsupported: it declined every copy"},
                 {"entry/float32/float16/mode-9/host/host/strided",
                  "unsupported: this host does not know its mode"},
                 {"entry/float32/int8/round-to-odd/host/host/strided",
                  "unsupported: the host rounds to odd only into a built-in float"}});
}

TEST_CASE("a sound dtype passes, whatever its kind, size and carrier") {
  SECTION("a float with infinities, and direct entries that skip its carrier") {
    const Verdicts verdicts = verdicts_of<[](const sdk::Host& host) {
      const xc_dtype half = register_half(host);
      register_on_host(host, XC_FLOAT64, half, cast<XC_FLOAT64, XC_FLOAT16>);
      register_on_host(host, half, XC_INT8, cast<XC_FLOAT16, XC_INT8>);
      register_on_host(host, half, half, cast<XC_FLOAT16, XC_FLOAT16>);
    }>();
    check_all_pass(verdicts, 4 + 20);
  }
  SECTION("an unsigned integer, which wraps in unchecked") {
    const Verdicts verdicts = verdicts_of<[](const sdk::Host& host) {
      register_without_device(host);
      const xc_dtype byte = register_dtype(
          host, {.name = "acme.byte", .kind = XC_KIND_UINT, .bits = 8, .carrier = XC_INT64},
          cast<XC_UINT8, XC_INT64>, cast<XC_INT64, XC_UINT8>);
      register_on_host(host, XC_FLOAT32, byte, cast<XC_FLOAT32, XC_UINT8>);
    }>();
    check_all_pass(verdicts, 3 + 12);
  }
  SECTION("twelve bytes, of which the first eight mean nothing") {
    const Verdicts verdicts = verdicts_of<[](const sdk::Host& host) {
      register_without_device(host);
      register_dtype(host, {.name = "acme.wide", .bits = 96, .carrier = XC_FLOAT64},
                     cast<XC_INT32, XC_FLOAT64, 8, 0>, cast<XC_FLOAT64, XC_INT32, 0, 8>);
    }>();
    check_all_pass(verdicts, 4 + 8);
  }
}

TEST_CASE("a dtype is tested in the modes that it has") {
  check_one_mode<XC_MODE_CHECKED>({"range"});
  check_one_mode<XC_MODE_EXACT>({"range", "nan"});
  check_one_mode<XC_MODE_SATURATE>({"nan"});
  check_one_mode<XC_MODE_UNCHECKED>({"order", "range", "nan"});
}

TEST_CASE("an entry into a plugin's dtype must agree with the way through its carrier") {
  const Verdicts verdicts = verdicts_of<[](const sdk::Host& host) {
    const xc_dtype half = register_half(host);
    register_on_host(host, XC_FLOAT64, half, cast<XC_FLOAT64, XC_BFLOAT16>);
  }>();
  CHECK_THAT(verdicts.at("entry/float64/acme.half/saturate/host/host/strided"), contains("became"));
}
