// The driver interface's defaults, and its answers to a plugin's slips. tests/package runs real
// kernels through a driver with nothing optional.
#include "crosscast/kit/driver.hpp"

#include <algorithm>
#include <filesystem>
#include <string>
#include <utility>
#include <vector>

#include "crosscast/conformance/suite.hpp"
#include "crosscast/crosscast.hpp"
#include "crosscast/native.hpp"
#include "least_driver.hpp"
#include "support/catch.hpp"
#include "support/errors.hpp"

namespace xc = crosscast;
using namespace xc::testing;
using Lines = std::vector<std::string>;

TEST_CASE_METHOD(Least, "without events of its own, a driver's streams still keep their order") {
  const xc::Array source = numbers();
  const xc::Array middle = xc::empty_like(source);
  const xc::Array last = xc::empty_like(source);
  const xc::Stream first(source.device());
  const xc::Stream second(source.device());
  xc::copy_async(source, middle, first);
  second.order_after(first.record());
  xc::copy_async(middle, last, second);
  second.wait();
  CHECK(last.to_vector<int>() == std::vector({1, 2, 3}));
}

TEST_CASE_METHOD(Least, "a platform adds a dtype, an entry and a named kernel of its own") {
  const xc::Array source = numbers();
  const xc::Device device = source.device();
  const xc::Array words = xc::empty_like(source, device.runtime().dtype("least.word"));
  const xc::Stream stream(device);
  if (GENERATE(true, false)) {
    xc::copy_async(source, words, stream);
    stream.wait();
  } else {
    xc::copy(source, words);
  }

  const xc::Array result = xc::empty_like(source);
  xc::Kernel(device, "least.unwrap").call({words}, {result});
  CHECK(result.to_vector<int>() == std::vector({1, 2, 3}));
}

TEST_CASE_METHOD(Least, "a scan goes over its data twice, and a radix sort twice for each byte") {
  claims.target.dialect.compute_prelude = claims.target.dialect.prelude;
  const xc::Array data = xc::empty(numbers().device(), {50'000}, xc::int32);
  const auto passes_of = [](const std::string& kernel) {
    return std::ranges::count(launches, kernel, [](const auto& launch) { return launch.first; });
  };

  const xc::Array result = xc::inclusive_scan(data);
  Lines over_data;
  for (const auto& [kernel, source] : launches) {
    if (source == data.native().handle || source == result.native().handle)
      over_data.push_back(kernel);
  }
  CHECK(over_data == Lines{"xc_total_tiles", "xc_scan"});

  xc::sort_descending(data);
  CHECK(passes_of("xc_count") == 4);
  CHECK(passes_of("xc_scatter") == 4);
  CHECK(passes_of("xc_merge") == 0);
}

TEST_CASE_METHOD(Least, "a dialect that serves only conversions has its computations staged") {
  const xc::Array x = numbers();
  CHECK_FALSE(xc::Plan(x, xc::empty_like(x, xc::int8)).is_staged());
  CHECK(xc::ExpressionPlan({{xc::empty_like(x), x + x}}).is_staged());
  CHECK(xc::evaluate(x + x).to_vector<int>() == std::vector({2, 4, 6}));
  CHECK(x.device().runtime().counters().kernels_compiled == 0);
}

TEST_CASE_METHOD(Least, "binaries go to disk only under the name of their compiler") {
  numbers().to(xc::int8);
  CHECK(std::filesystem::is_empty(cache));

  claims.target.compiler_identity = "least 1.0";
  numbers().to(xc::int8);
  CHECK_FALSE(std::filesystem::is_empty(cache));
  // The driver cannot load it, and so compiles again.
  CHECK(numbers().to(xc::int8).device().runtime().counters().kernels_compiled == 1);
}

TEST_CASE_METHOD(Least, "sharing with an application names the function that the driver lacks") {
  const xc::Device device = numbers().device();
  int handle = 0;
  CHECK_THROWS_WITH(xc::wrap_native(device, &handle, xc::int32, {1}), contains("inspect_memory"));
  CHECK_THROWS_WITH(xc::wrap_native_stream(device, &handle), contains("wrap_queue"));
  CHECK_THROWS_WITH(xc::native_handle(device, "context"), contains("native_handle"));
  CHECK_THROWS_WITH(xc::adopt_device(device.runtime(), "least", &handle), contains("open_shared"));
}

TEST_CASE_METHOD(Least, "a slip in what a plugin says of itself is an error that names it") {
  const auto check = [this](const char* message, const std::function<void()>& slip) {
    claims = {};
    slip();
    CHECK_THROWS_WITH(numbers().to(xc::int8), contains(message));
  };
  check("has no device", [] { claims.devices.clear(); });
  check("device_container must be a name", [] { claims.memory = {}; });
  check("memory must be above zero", [] { claims.devices[0].memory = 0; });
  check("pinned_container", [] { claims.devices[0].stages_through_pinned = true; });
  check("dialect must have a prelude", [] { claims.target = {}; });
  check("max_group_size", [] { claims.target.max_group_size = 0; });
  check("max_parameter_size", [] { claims.target.max_parameter_size = 256; });
  check("Driver::compile gave null", [] { claims.gives_programs = false; });
}

TEST_CASE_METHOD(Least, "a device whose kernels give wrong answers is refused, with the first") {
  self_test = "true";
  CHECK_ERROR(
      unavailable,
      "The least failed its self-test: a dense checked copy from float64 to int32 gave element",
      numbers());
  self_test = "perhaps";
  CHECK_THROWS_WITH(numbers(), contains(R"("self_test" must be true or false)"));
}

TEST_CASE_METHOD(Least, "a verdict is kept for as long as the compiler and the dialect stay") {
  self_test = "true";
  const auto is_tested = [this] {
    const xc::Runtime own = runtime();
    CHECK_ERROR(unavailable, "self-test", xc::empty(own.device("least"), {1}, xc::int8));
    return own.counters().kernels_compiled > 0;
  };
  CHECK(is_tested());
  CHECK(is_tested());  // Without an identity, nothing tells one driver from the next.
  claims.target.compiler_identity = "least 1.0";
  CHECK(is_tested());
  CHECK_FALSE(is_tested());
  claims.target.compiler_identity = "least 1.1";
  CHECK(is_tested());
  claims.target.dialect.prelude += "// Mended.\n";
  CHECK(is_tested());
  CHECK_FALSE(is_tested());
}

TEST_CASE_METHOD(Least, "auto passes over an accelerator that is refused") {
  claims.devices[0].is_accelerator = true;
  CHECK(runtime().device("auto").name() == "least:0");
  self_test = "true";
  CHECK(runtime().device("auto").name() == "cpu");
}

TEST_CASE_METHOD(Least, "a device that cannot run its self-test yet is used, and tested later") {
  self_test = "true";
  claims.target.compiler_identity = "least 1.0";
  SECTION("it has no compiler") { claims.has_compiler = false; }
  SECTION("it has little memory") { claims.devices[0].memory = 1 << 14; }
  CHECK(numbers().to_vector<int>() == std::vector({1, 2, 3}));

  claims = {};
  claims.target.compiler_identity = "least 1.0";
  CHECK_ERROR(unavailable, "self-test", numbers());
}

TEST_CASE_METHOD(Least, "the conformance suite does not take declined work for native") {
  claims.has_compiler = false;
  const auto results = xc::conformance::run(
      runtime().device("least"),
      {.only = {"known/values/float32/float16", "values/float32/float16/checked"}});
  REQUIRE(results.size() > 1);
  for (const xc::conformance::CaseResult& result : results) {
    CAPTURE(result.name, result.reason);
    CHECK(result.outcome == xc::conformance::Outcome::staged);
  }
}
