// Which route a copy takes, and what is said when there is none.

#include <atomic>
#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "crosscast/crosscast.hpp"
#include "support/errors.hpp"
#include "support/fake_backend.hpp"
#include "support/linked_backend.hpp"

namespace xc = crosscast;
using namespace xc::testing;
using Steps = std::vector<std::string>;

namespace {

/// An entry for host int32 → int8, checked, that writes its signature in place of the values.
struct Rival {
  std::int8_t signature = 0;
  int priority = 0;
  double bandwidth = 0;
  std::uint32_t flags = 0;
  xc_status status = XC_OK;

  xc::BackendConfig backend(const std::string& name) {
    xc::BackendConfig config = linked_backend(name, [this](const xc::sdk::Host& host) {
      host.register_plugin(std::make_unique<xc::sdk::Plugin>());
      host.register_copy({.source_container = XC_CONTAINER_HOST,
                          .destination_container = XC_CONTAINER_HOST,
                          .source_dtype = XC_INT32,
                          .destination_dtype = XC_INT8,
                          .mode = XC_MODE_CHECKED,
                          .flags = flags,
                          .bandwidth = bandwidth,
                          .context = this,
                          .copy = &copy});
    });
    config.priority = priority;
    return config;
  }

  static xc_status copy(void* context, const xc_copy* copy, xc_sink* /*sink*/) {
    const Rival& self = *static_cast<Rival*>(context);
    if (self.status != XC_OK) return self.status;
    return ElementWalk(*copy).run(copy->source->handle, copy->destination->handle,
                                  [&](const std::byte*, std::byte* to) {
                                    *to = static_cast<std::byte>(self.signature);
                                    return true;
                                  });
  }
};

/// The signature of the entry that converts, or 100 if the CPU plugin does.
int winner(const xc::Runtime& runtime, xc::Mode mode = xc::Mode::checked, std::int64_t step = 1) {
  const xc::Array source = runtime.wrap(std::vector{100, 100, 100}).slice(0, {.step = step});
  return *static_cast<const std::int8_t*>(source.to(xc::int8, mode).data());
}

Steps steps(const xc::Device& from, xc::DType source, const xc::Device& to, xc::DType destination) {
  return xc::Plan(xc::empty(from, {8}, source), xc::empty(to, {8}, destination)).steps();
}

const xc::BackendConfig no_cpu{.name = "cpu", .enabled = false};

}  // namespace

TEST_CASE("the fastest entry wins, and priority breaks ties") {
  Rival first{.signature = 1};
  Rival second{.signature = 2};
  const auto contest = [&] {
    return winner(runtime_with({required(first.backend("one")), required(second.backend("two"))}));
  };
  second.priority = 5;
  CHECK(contest() == 2);
  first.priority = 6;
  CHECK(contest() == 1);
  second.bandwidth = 51;
  CHECK(contest() == 2);
  first.bandwidth = second.bandwidth = 1;
  CHECK(contest() == 100);
}

TEST_CASE("an entry serves only its own key") {
  Rival rival{.signature = 1};
  SECTION("its mode") {
    const xc::Runtime runtime = runtime_with({required(rival.backend("rival"))});
    CHECK(winner(runtime, xc::Mode::checked) == 1);
    CHECK(winner(runtime, xc::Mode::saturate) == 100);
  }
  SECTION("dense operands, if it asks for them") {
    rival.flags = XC_ENTRY_DENSE_ONLY;
    const xc::Runtime runtime = runtime_with({required(rival.backend("rival"))});
    CHECK(winner(runtime, xc::Mode::checked, 1) == 1);
    CHECK(winner(runtime, xc::Mode::checked, 2) == 100);
  }
  SECTION("nothing, if it has a flag from a later ABI") {
    rival.flags = 1U << 20;
    CHECK(winner(runtime_with({required(rival.backend("rival"))})) == 100);
  }
}

TEST_CASE("an entry that declines gives way to the next, for that copy only") {
  Rival first{.signature = 1, .priority = 2, .status = XC_DECLINED};
  Rival second{.signature = 2, .priority = 1};
  const xc::Runtime runtime =
      runtime_with({required(first.backend("one")), required(second.backend("two"))});
  CHECK(winner(runtime) == 2);
  second.status = XC_DECLINED;
  CHECK(winner(runtime) == 100);
  first.status = XC_OK;
  CHECK(winner(runtime) == 1);
}

TEST_CASE("an entry's failure reaches the caller under its own code") {
  Rival rival;
  const xc::Runtime runtime = runtime_with({no_cpu, rival.backend("rival")});
  const auto fail_with = [&](xc_status status) {
    rival.status = status;
    return winner(runtime);
  };
  CHECK_ERROR(out_of_memory, "rival: cannot copy int32 to int8: out of memory",
              fail_with(XC_OUT_OF_MEMORY));
  CHECK_ERROR(device_lost, "the device is lost", fail_with(XC_DEVICE_LOST));
  CHECK_ERROR(invalid_argument, "invalid argument", fail_with(XC_INVALID_ARGUMENT));
  CHECK_ERROR(compile, "did not compile", fail_with(XC_COMPILE_ERROR));
  CHECK_ERROR(unavailable, "not available", fail_with(XC_UNAVAILABLE));
  CHECK_ERROR(backend, "without giving a reason", fail_with(1234));
  CHECK_ERROR(backend, "rival: cannot copy", fail_with(XC_DOES_NOT_FIT));
  CHECK_ERROR(no_route, "an entry of rival declined", fail_with(XC_DECLINED));
}

TEST_CASE("a backend that starts replaces cached routes, but not a plan's") {
  Rival rival{.signature = 1};
  const xc::Runtime runtime = runtime_with({rival.backend("rival")});
  const xc::Array result = xc::empty(runtime.cpu(), {1}, xc::int8);
  const xc::Plan plan(runtime.wrap(std::vector{100}), result);
  CHECK(winner(runtime) == 100);

  runtime.devices();
  CHECK(winner(runtime) == 1);
  plan.run();
  CHECK(result.get<int>({0}) == 100);
}

TEST_CASE("a miss starts the other backends, and is not remembered against them") {
  Rival rival{.signature = 1};
  const xc::Runtime runtime = runtime_with({no_cpu, rival.backend("rival")});
  CHECK(runtime.backends().back().state == xc::BackendStatus::State::not_started);
  CHECK(winner(runtime) == 1);
}

TEST_CASE("with every plugin disabled there are arrays, but no conversions") {
  const xc::Runtime runtime = runtime_with({no_cpu});
  CHECK(runtime.devices().empty());
  const xc::Array values = runtime.wrap(std::vector{1.5F, 2.5F});
  CHECK(values.offset(1).span<float>()[0] == 2.5F);
  CHECK_ERROR(no_route,
              "no route from float32 on host to float16 on host: tried the copy entry (host, host, "
              "float32, float16, checked), entries for zero-copy views of either side, and chains "
              "through staging chunks; the backend cpu is disabled",
              values.to(xc::float16));
  CHECK_ERROR(no_route, "the backend cpu is disabled", values.fill(0));
}

TEST_CASE("a missing route names the backends that failed") {
  const xc::Runtime runtime = runtime_with({{.name = "cpu", .options = {{"thread", "2"}}}});
  CHECK_ERROR(no_route, R"(did not start: unknown option "thread"; did you mean "threads"?)",
              winner(runtime));
}

TEST_CASE("the side that sends fewer bytes converts") {
  const FakeBackend able({.name = "able", .kernels = Kernels::strided});
  const FakeBackend basic({.name = "basic"});
  const xc::Runtime runtime = runtime_with({able.config(), basic.config()});
  const xc::Device cpu = runtime.cpu();
  const xc::Device device = runtime.device("able");

  CHECK(steps(cpu, xc::float32, device, xc::float16) ==
        Steps{"cpu converts float32 to float16 (checked) on host",
              "able uploads float16 from host to able:0"});
  CHECK(steps(cpu, xc::float16, device, xc::float32) ==
        Steps{"able uploads float16 from host to able:0",
              "able converts float16 to float32 (checked) on able:0"});
  CHECK(steps(device, xc::float32, cpu, xc::float16) ==
        Steps{"able converts float32 to float16 (checked) on able:0",
              "able downloads float16 from able:0 to host"});
  CHECK(steps(device, xc::float16, cpu, xc::float32) ==
        Steps{"able downloads float16 from able:0 to host",
              "cpu converts float16 to float32 (checked) on host"});
  CHECK(steps(runtime.device("basic"), xc::int8, device, xc::int64) ==
        Steps{"basic downloads int8 from basic:0 to host", "able uploads int8 from host to able:0",
              "able converts int8 to int64 (checked) on able:0"});

  xc::full(cpu, {1000}, 1.0, xc::float16).to(device, xc::float64);
  CHECK(able->bytes_uploaded == 2000);
}

TEST_CASE("a device with no kernels converts by way of the CPU") {
  const FakeBackend fake({.pinned = true});
  const xc::Device device = runtime_with({fake.config()}).device("fake");
  CHECK(steps(device, xc::int32, device, xc::int8) ==
        Steps{"fake downloads int32 from fake:0 to fake:0 (fake.pinned) seen as host",
              "cpu converts int32 to int8 (checked) on fake:0 (fake.pinned) seen as host",
              "fake uploads int8 from fake:0 (fake.pinned) seen as host to fake:0"});
}

TEST_CASE("staging can be forbidden") {
  const FakeBackend fake;
  const xc::Runtime runtime = runtime_with({fake.config()});
  const xc::Array host = xc::zeros(runtime.cpu(), {4}, xc::int32);
  const xc::Array there = xc::empty(runtime.device("fake"), {8}, xc::int32);
  const xc::CopyOptions direct{.allow_staging = false};

  CHECK_FALSE(xc::Plan(host, there.offset(4), direct).is_staged());
  CHECK_ERROR(no_route,
              "staging is not allowed, and the route would be: cpu converts int32 to float32 "
              "(checked) on host, then fake uploads float32 from host to fake:0",
              xc::copy(host, there.offset(4).reinterpret(xc::float32), direct));
  CHECK_ERROR(no_route, "in windows that cover the strided elements",
              xc::copy(host, there.slice(0, {.step = 2}), direct));
  CHECK(fake->uploads == 0);
}

TEST_CASE("a container that converts to host memory is used in place") {
  const FakeBackend fake({.pinned = true});
  const xc::Runtime runtime = runtime_with({fake.config()});
  const xc::Array pinned = xc::empty(runtime.device("fake"), {4}, xc::int32, "Fake.Pinned");
  CHECK(pinned.container() == "fake.pinned");
  CHECK(pinned.is_host_accessible());

  xc::copy(runtime.wrap(std::vector{1.0, 2.0, 3.0, 4.0}), pinned, {.allow_staging = false});
  CHECK(pinned.span<int>()[3] == 4);
  CHECK(fake->uploads == 0);

  INFO("the same bytes under two containers still count as overlapping");
  xc::copy(runtime.wrap(pinned.span<int>()).slice(0, {.step = -1}), pinned);
  CHECK(pinned.to_vector<int>() == std::vector{4, 3, 2, 1});

  CHECK_ERROR(invalid_argument, R"(unknown container "fake.pined"; did you mean "fake.pinned"?)",
              xc::empty(pinned.device(), {4}, xc::int32, "fake.pined"));
}
