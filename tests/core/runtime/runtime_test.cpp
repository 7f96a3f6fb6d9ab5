// When backends start, how devices are named, and what lives how long.

#include <sys/wait.h>
#include <unistd.h>

#include <atomic>
#include <string>
#include <string_view>
#include <thread>
#include <vector>

#include "crosscast/crosscast.hpp"
#include "support/errors.hpp"
#include "support/fake_backend.hpp"
#include "support/linked_backend.hpp"

namespace xc = crosscast;
using namespace xc::testing;
using State = xc::BackendStatus::State;

namespace {

xc::BackendConfig driverless(int& attempts) {
  return linked_backend("gpu", [&attempts](const xc::sdk::Host&) {
    ++attempts;
    throw xc::sdk::Failure(XC_UNAVAILABLE, "there is no driver");
  });
}

/// Large enough for the CPU plugin to share it among its threads.
bool converts_a_large_array(const xc::Runtime& runtime) {
  const xc::Array ones = xc::full(runtime.cpu(), {1 << 22}, 1.0F);
  return ones.to(xc::int8).get<int>({-1}) == 1;
}

}  // namespace

TEST_CASE("a backend starts on first use, and a device opens later still") {
  const FakeBackend fake({.devices = 2, .is_accelerator = true});
  const xc::Runtime runtime = runtime_with({fake.config()});
  const xc::Array host = xc::full(runtime.default_device(), {3}, 1.5).to(xc::float16);
  CHECK(fake->starts == 0);
  CHECK(runtime.backends().back().state == State::not_started);

  const xc::Device device = runtime.device("fake:1");
  CHECK(runtime.backends().back().state == State::running);
  CHECK(runtime.devices().size() == 3);
  CHECK(fake->open_devices == 0);

  host.to(device).clone();
  CHECK(fake->starts == 1);
  CHECK(fake->open_devices == 1);
}

TEST_CASE("a required backend starts with the runtime, and its failure is an error") {
  const FakeBackend fake;
  int attempts = 0;
  CHECK_ERROR(unavailable, "the backend gpu did not start: there is no driver",
              runtime_with({required(fake.config()), required(driverless(attempts))}));
  CHECK(fake->starts == 1);
  CHECK(fake->live_plugins == 0);
}

TEST_CASE("any other backend that fails is tried once, and skipped with its reason kept") {
  int attempts = 0;
  std::vector<std::string> warnings;
  const xc::Runtime runtime(
      {.backends = std::vector{driverless(attempts)},
       .log = [&](xc::LogLevel, std::string_view message) { warnings.emplace_back(message); }});

  CHECK(runtime.device("auto") == runtime.cpu());
  CHECK(runtime.devices() == std::vector{runtime.cpu()});
  CHECK_ERROR(unavailable, "there is no driver", runtime.device("gpu"));
  CHECK(runtime.backends().back().state == State::failed);
  CHECK(runtime.backends().back().reason == "there is no driver");
  CHECK(attempts == 1);
  CHECK(warnings == std::vector<std::string>{"the backend gpu did not start: there is no driver"});
}

TEST_CASE("a disabled backend never starts") {
  const FakeBackend fake({.is_accelerator = true});
  xc::BackendConfig config = required(fake.config());
  config.enabled = false;
  const xc::Runtime runtime = runtime_with({config});
  CHECK(runtime.device("auto").name() == "cpu");
  CHECK_ERROR(unavailable, "the backend fake is disabled", runtime.device("fake"));
  CHECK(fake->starts == 0);
}

TEST_CASE("devices are found by name") {
  const FakeBackend fake({.devices = 2, .memory = 1 << 20, .max_allocation = 4096, .pinned = true});
  const xc::Runtime runtime = runtime_with({fake.config()});
  CHECK(runtime.device("FAKE") == runtime.device("fake:0"));
  CHECK(runtime.device("fake") != runtime.device("fake:1"));
  CHECK(runtime.device("cpu:0") == runtime.cpu());

  const xc::DeviceInfo info = runtime.device("fake:1").info();
  CHECK(info.name == "fake:1");
  CHECK(info.backend == "fake");
  CHECK(info.description == "A fake device");
  CHECK(info.features == std::vector<std::string>{"opaque", "checked"});
  CHECK(info.containers == std::vector<std::string>{"fake.memory", "fake.pinned"});
  CHECK(info.memory == 1 << 20);
  CHECK(info.max_allocation == 4096);

  CHECK_ERROR(unavailable, "no device fake:2: the backend fake has 2", runtime.device("fake:2"));
  CHECK_ERROR(unavailable, R"(unknown device "fkae"; did you mean "fake"?)",
              runtime.device("fkae:1"));
  CHECK_ERROR(unavailable, "not installed, or not among the config's", runtime.device("cuda"));
  for (const char* name : {"fake:", "fake:-1", "fake:1x", "fake:99999999999999999999"}) {
    CHECK_ERROR(invalid_argument, "is no device name", runtime.device(name));
  }
}

TEST_CASE("auto is the accelerator with the highest priority, and starts no more than it must") {
  const FakeBackend low({.name = "low", .priority = 1, .is_accelerator = true});
  const FakeBackend high({.name = "high", .priority = 2, .is_accelerator = true});
  const FakeBackend emulator({.name = "emulator", .priority = 3});
  CHECK(runtime_with({low.config(), high.config(), emulator.config()}).device("auto").name() ==
        "high:0");
  CHECK(low->starts == 0);
  CHECK(runtime_with({emulator.config()}).device("auto").name() == "cpu");
}

TEST_CASE("an array outlives its runtime's handle, and then everything is let go") {
  const FakeBackend fake(
      {.memory = 32 << 10, .pinned = true, .kernels = Kernels::strided, .streams = true});
  {
    const xc::Array array = xc::full(runtime_with({fake.config()}).device("fake"), {5000}, 7);
    CHECK(array.to(xc::int8).to_vector<int>() == std::vector(5000, 7));
    CHECK(array.device().runtime().device("fake") == array.device());
    CHECK(fake->live_plugins == 1);
  }
  CHECK(fake->live_allocations + fake->live_streams + fake->open_devices + fake->live_plugins == 0);
}

TEST_CASE("two runtimes are independent, and share host arrays") {
  const FakeBackend fake;
  const xc::Runtime one = runtime_with({fake.config()});
  const xc::Runtime other = runtime_with({fake.config()});
  const xc::Array here = xc::from_values(one.device("fake"), {1, 2});
  CHECK(other.backends().back().state == State::not_started);
  CHECK(one.cpu() != other.cpu());

  CHECK_ERROR(invalid_argument, "devices of two runtimes", here.to(other.device("fake")));
  CHECK(here.to(other.cpu(), xc::int8).to(one.device("fake")).to_vector<int>() ==
        std::vector{1, 2});
  CHECK(fake->live_plugins == 2);
}

TEST_CASE("many threads can start, route and copy on one runtime at once") {
  const FakeBackend first({.name = "first", .memory = 32 << 10, .pinned = true, .streams = true});
  const FakeBackend second({.name = "second", .kernels = Kernels::strided});
  const xc::Runtime runtime = runtime_with({first.config(), second.config()});

  std::atomic<int> correct = 0;
  const auto work = [&](int number) {
    const xc::Device from = runtime.device(number % 2 == 0 ? "first" : "second");
    const xc::Device to = runtime.device(number % 4 < 2 ? "second" : "first");
    for (const xc::DType dtype : xc::builtin_dtypes) {
      const xc::Array moved = xc::full(from, {30, 40}, number).transpose().to(to, dtype);
      const int expected = dtype == xc::bool_ ? 1 : number;
      correct += moved.to_vector<int>() == std::vector(1200, expected) ? 1 : 0;
    }
  };
  {
    std::vector<std::jthread> threads(8);
    for (int k = 0; k < 8; ++k) threads[k] = std::jthread(work, k + 1);
  }
  CHECK(correct == 8 * 15);
  CHECK(first->starts + second->starts == 2);
  CHECK(first->open_devices + second->open_devices == 2);
}

TEST_CASE("CPU work goes on in a forked child, and in its parent") {
  const std::string threads = GENERATE("0", "2");
  const xc::BackendConfig cpu{.name = "cpu", .options = {{"threads", threads}}};
  const xc::Runtime runtime = runtime_with({cpu});
  REQUIRE(converts_a_large_array(runtime));

  const pid_t child = ::fork();
  REQUIRE(child >= 0);
  if (child == 0) {
    ::alarm(120);  // Turns a hang into a failure.
    ::_exit(converts_a_large_array(runtime) && converts_a_large_array(runtime_with({cpu})) ? 0 : 1);
  }
  int status = -1;
  CHECK(::waitpid(child, &status, 0) == child);
  CHECK(status == 0);
  CHECK(converts_a_large_array(runtime));
}
