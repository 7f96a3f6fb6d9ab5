// Discovery, memory, the kernel cache, and what happens when a device is absent or fails.
#include <CL/cl.h>
#include <dlfcn.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cfenv>
#include <filesystem>
#include <fstream>
#include <string>
#include <thread>
#include <vector>

#include "opencl_runtime.hpp"
#include "support/child_process.hpp"
#include "support/errors.hpp"
#include "support/skip.hpp"
#include "support/temporary_directory.hpp"

namespace xc = crosscast;
using namespace crosscast::testing;
using Lines = std::vector<std::string>;

namespace {

std::atomic<bool> device_is_lost = false;
std::atomic<bool> driver_meddles = false;  ///< With the floating-point environment.

/// While it lives, the process may map only `room` more bytes.
class AddressSpaceLimit {
 public:
  explicit AddressSpaceLimit(std::int64_t room) {
    rlim_t pages = 0;
    std::ifstream("/proc/self/statm") >> pages;
    REQUIRE(::getrlimit(RLIMIT_AS, &old_) == 0);
    const rlimit lowered{pages * ::sysconf(_SC_PAGESIZE) + room, old_.rlim_max};
    REQUIRE(::setrlimit(RLIMIT_AS, &lowered) == 0);
  }
  AddressSpaceLimit(const AddressSpaceLimit&) = delete;
  AddressSpaceLimit& operator=(const AddressSpaceLimit&) = delete;
  ~AddressSpaceLimit() { ::setrlimit(RLIMIT_AS, &old_); }

 private:
  rlimit old_{};
};

Lines steps(const xc::Array& source, const xc::Array& destination) {
  return xc::Plan(source, destination).steps();
}

}  // namespace

/// Stands in front of the ICD loader's, and can answer as drivers do after a reset.
// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" [[gnu::visibility("default")]] cl_int clFinish(cl_command_queue command_queue) {
  static const auto real = reinterpret_cast<decltype(&clFinish)>(::dlsym(RTLD_NEXT, "clFinish"));
  const cl_int result = real(command_queue);
  if (driver_meddles) {
    std::feraiseexcept(FE_UNDERFLOW);
    std::fesetround(FE_TOWARDZERO);
  }
  return device_is_lost ? CL_OUT_OF_RESOURCES : result;
}

TEST_CASE("a device has a name, memory and features, and its driver starts on first use") {
  const xc::Runtime runtime(opencl_config());
  xc::zeros(runtime.cpu(), {4}, xc::int8).to(xc::float32);
  CHECK(runtime.backends().at(1).state == xc::BackendStatus::State::not_started);

  const xc::DeviceInfo info = runtime.device("OpenCL").info();
  CHECK(info.name == "opencl:0");
  CHECK_FALSE(info.description.empty());
  CHECK(info.max_allocation > 0);
  CHECK(info.memory >= info.max_allocation);
  CHECK_THAT(info.features.at(0), contains("tuning="));
  CHECK(info.containers == Lines{"opencl.buffer", "opencl.pinned"});
  CHECK(runtime.device("auto").name() == (info.is_accelerator ? "opencl:0" : "cpu"));
  CHECK_ERROR(unavailable, "there is no device opencl:99", runtime.device("opencl:99"));
}

TEST_CASE("a wrong option says what would be right") {
  CHECK_ERROR(unavailable, "it takes: auto cpu gpu", opencl_device({{"tuning", "fast"}}));
  CHECK_ERROR(unavailable, R"(did you mean "memory_limit")", opencl_device({{"memory_limt", "1"}}));
  CHECK_ERROR(unavailable, "absolute path", opencl_device({{"cache_dir", "here"}}));
}

TEST_CASE("a transfer goes through pinned memory, and converts where that sends fewer bytes") {
  const xc::Device device = opencl_device(as_gpu);
  const auto host = [&](xc::DType dtype) { return xc::empty(device.runtime().cpu(), {8}, dtype); };
  const xc::Array floats = xc::empty(device, {8}, xc::float32);
  const std::string pinned = "opencl:0 (opencl.pinned) seen as host";

  CHECK(steps(host(xc::float64), floats) ==
        Lines{"cpu converts float64 to float32 (checked) from host to " + pinned,
              "opencl uploads float32 from " + pinned + " to opencl:0"});
  CHECK(steps(floats, host(xc::float16)) ==
        Lines{"opencl converts float32 to float16 (checked) on opencl:0",
              "opencl downloads float16 from opencl:0 to " + pinned,
              "cpu copies float16 from " + pinned + " to host"});
  CHECK(steps(xc::empty(device, {8}, xc::float32, "opencl.pinned"), floats) ==
        Lines{"opencl uploads float32 from " + pinned + " to opencl:0"});
}

TEST_CASE("running out of memory is an error that leaves the device usable") {
  const xc::Device device = opencl_device({{"memory_limit", "1048576"}});
  CHECK_ERROR(out_of_memory, "limit for one allocation",
              xc::empty(device, {device.info().max_allocation + 1}, xc::uint8));
  {
    const xc::Array most = xc::zeros(device, {700'000}, xc::uint8);
    CHECK_ERROR(out_of_memory, "opencl:0: cannot allocate 700000 bytes", most.clone());
  }
  // This fits only if the pool and the staging chunks give back what they kept.
  CHECK(xc::empty(device, {1'048'576}, xc::uint8).size() == 1'048'576);
  CHECK(xc::full(device, {3}, 7).to_vector<int>() == std::vector{7, 7, 7});
}

TEST_CASE("running out of address space is an error, in every container") {
  const xc::Device device = opencl_device(GENERATE(Options(), as_gpu));
  const std::int64_t size = std::min<std::int64_t>(1 << 30, device.info().max_allocation);
  CHECK(xc::full(device, {2}, 7).to_vector<int>() == std::vector{7, 7});  // The driver is set up.
  for (const std::string& container : device.info().containers) {
    const bool is_host_memory = !device.info().is_accelerator || container == "opencl.pinned";
    if (!is_host_memory) continue;
    const AddressSpaceLimit limit(size / 2);
    CHECK_ERROR(out_of_memory, "opencl:0: cannot allocate",
                xc::empty(device, {size}, xc::uint8, container));
  }
  CHECK(xc::full(device, {3}, 7).to_vector<int>() == std::vector{7, 7, 7});
}

TEST_CASE("arrays of the host and the device are packed on the device") {
  const xc::Device device = opencl_device();
  const xc::Array packed = xc::from_values(device, {1, 2, 3, 4});
  const xc::Array host = xc::from_values(device.runtime().cpu(), {8, 9}, xc::int8);
  CHECK(xc::copy_flat({host, packed.offset(0, 2)}, packed) == 4);
  CHECK(packed.to_vector<int>() == std::vector{8, 9, 1, 2});
}

TEST_CASE("a corrected built-in can leave its second result in device memory") {
  const xc::Device device = opencl_device();
  const xc::Function seconds = xc::function(R"(float seconds(float x, int* ints, float* floats) {
    return remquo(x, 1.0f, ints) + 0 * lgamma_r(-0.5f, ints + 1) + fract(x, floats);
  })");
  const xc::Array ints = xc::zeros(device, {2}, xc::int32);
  const xc::Array floats = xc::zeros(device, {1}, xc::float32);
  const xc::Array x = xc::from_values(device, {1000.25F});
  CHECK(xc::evaluate(seconds(x, ints, floats)).to_vector<float>() == std::vector{0.5F});
  CHECK(ints.to_vector<int>() == std::vector{1000 % 128, -1});
  CHECK(floats.to_vector<float>() == std::vector{1000.0F});
}

TEST_CASE("a lost device is an error, and the CPU carries on") {
  const xc::Device device = opencl_device();
  const xc::Array host = xc::from_values(device.runtime().cpu(), {1, 2});
  const xc::Array there = host.to(device);
  const xc::Stream stream(device);

  device_is_lost = true;
  CHECK_ERROR(device_lost, "the device is lost", there.to(xc::int8));
  CHECK_ERROR(device_lost, "opencl:0", there.to_vector<double>());
  xc::copy_async(host, there, stream);
  CHECK_ERROR(device_lost, "CL_OUT_OF_RESOURCES", stream.wait());
  CHECK(host.to_vector<double>() == std::vector{1.0, 2.0});
  device_is_lost = false;
}

TEST_CASE("the caller's floating-point environment survives whatever a driver does to it") {
  const auto check = [](const char* call) {
    CAPTURE(call);
    CHECK(std::fegetround() == FE_UPWARD);
    CHECK(std::fetestexcept(FE_UNDERFLOW) == 0);
  };
  std::fenv_t saved;
  std::feholdexcept(&saved);
  std::fesetround(FE_UPWARD);
  driver_meddles = true;
  {
    const xc::Device device = opencl_device({{"self_test", "true"}});
    const xc::Array values = xc::empty(device, {100}, xc::int32);
    check("open and allocate");
    values.fill(3);
    values.to(xc::int8).to_vector<std::int8_t>();
    check("transfer and convert");
    xc::sum(values);
    check("compute");
    const xc::Stream stream(device);
    xc::copy_async(values, xc::empty(device, {100}, xc::int32, "opencl.pinned"), stream);
    stream.wait();
    check("wait");
  }
  check("release and close");
  driver_meddles = false;
  std::fesetenv(&saved);
}

TEST_CASE("a forked child gets an error from the device, and can still use the CPU") {
  const xc::Device device = opencl_device();
  const xc::Array there = xc::from_values(device, {1, 2});
  const std::string answer = in_child_process([&] {
    const auto code = xc::ErrorCode::unavailable;
    return unless_error(code, "forked", [&] { there.to_vector<int>(); }) +
           unless_error(code, "forked", [] { opencl_device(); }) +
           to_string(xc::full(device.runtime().cpu(), {1 << 22}, 5).to(xc::int8).get({-1}));
  });
  CHECK(answer == "5");
  CHECK(there.to_vector<int>() == std::vector{1, 2});
}

TEST_CASE("a kernel is compiled once, unless its cache entry is damaged or no longer applies") {
  const TemporaryDirectory cache;
  const auto compiled_by_new_runtime = [&](Options options = {}) {
    int compiled = 0;
    options["cache_dir"] = cache.path();
    xc::Config config = opencl_config(options);
    config.log = [&](xc::LogLevel, std::string_view message) {
      compiled += message.starts_with("opencl: compiled") ? 1 : 0;
    };
    const xc::Array values = xc::from_values(xc::Runtime(config).device("opencl"), {1, -2});
    for (int turn = 0; turn < 2; ++turn) {
      CHECK(values.to(xc::int8).to_vector<std::int8_t>() == std::vector<std::int8_t>{1, -2});
    }
    return compiled;
  };
  CHECK(compiled_by_new_runtime() == 1);
  CHECK(compiled_by_new_runtime() == 0);
  for (const auto& entry : std::filesystem::directory_iterator(cache.path())) {
    std::filesystem::resize_file(entry, entry.file_size() - 1);
  }
  CHECK(compiled_by_new_runtime() == 1);
  CHECK(compiled_by_new_runtime({{"minimal_floats", "true"}}) == 1);
  CHECK(compiled_by_new_runtime() == 0);
}

TEST_CASE("threads that share a device each get their own values and misfits") {
  const xc::Device device = opencl_device();
  std::atomic<int> right = 0;
  {
    std::vector<std::jthread> threads(8);
    for (std::int64_t k = 0; k < std::ssize(threads); ++k) {
      threads[k] = std::jthread([&, k] {
        for (int turn = 0; turn < 10; ++turn) {
          const xc::Array values = xc::full(device, {1000}, k, xc::int32);
          const bool converts = values.to(xc::int8).get<std::int64_t>({999}) == k;
          values.set({k}, 300);
          const bool reports = misfit_of([&] { values.to(xc::int8); }).index() == xc::Dims{k};
          right += converts && reports ? 1 : 0;
        }
      });
    }
  }
  CHECK(right == 80);
}

TEST_CASE("arrays move between two devices by way of the host", "[.][two-devices]") {
  const xc::Runtime runtime(opencl_config());
  if (runtime.devices().size() < 3) xc::testing::skip("there is only one OpenCL device");
  const xc::Array first = xc::from_values(runtime.device("opencl:0"), {{1, 2, 3}, {4, 5, 6}});
  const xc::Array second = xc::empty(runtime.device("opencl:1"), {3, 2}, xc::int8);
  const xc::Plan plan(first.transpose(), second);
  plan.run();
  CHECK(second.to_vector<int>() == std::vector{1, 4, 2, 5, 3, 6});
  CHECK(plan.steps().front() == "opencl converts int32 to int8 (checked) on opencl:0");
  CHECK_THAT(plan.steps().back(), contains("opencl uploads int8"));

  first.set({1, 0}, -200);
  CHECK(misfit_of([&] { plan.run(); }).index() == xc::Dims{0, 1});
}
