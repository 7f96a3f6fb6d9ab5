// What the plugin does about NVRTC's absence, and about its effects on the process.
#include <nvrtc.h>

#include <clocale>

#include "rig.hpp"
#include "support/conformance.hpp"

using namespace fake_cuda;

namespace {

const Options without_nvrtc{{"nvrtc_library", "/absent/libnvrtc.so"}};

/// Collects the warnings, so the list must outlive it.
xc::Runtime watched_runtime(xc::Config config, Strings& warnings) {
  config.log = [&warnings](xc::LogLevel level, std::string_view message) {
    if (level == xc::LogLevel::warning) warnings.emplace_back(message);
  };
  return xc::Runtime(config);
}

}  // namespace

TEST_CASE("without NVRTC all work is staged, and one warning says what to install") {
  const Rig rig({.gpus = {{}, {}}});
  Strings warnings;
  const xc::Runtime runtime = watched_runtime(rig.config(without_nvrtc), warnings);
  for (const char* name : {"auto", "cuda:1"}) {
    const xc::Array array = counting_on(runtime.device(name), 100);
    REQUIRE(array.container() == "cuda.device");
    CHECK(is_counting(array.to(xc::int64)));
    CHECK(xc::sum(array * 2).as<int>() == 9900);
    CHECK(is_counting(xc::sort(99 - array)));
    CHECK_ERROR(does_not_fit, "128", xc::evaluate(array * 2).to(xc::int8));
  }
  REQUIRE(warnings.size() == 1);
  CHECK_THAT(warnings.front(), contains("staged") && contains("/absent/libnvrtc.so") &&
                                   contains("pip install") && contains("nvrtc_library"));
}

TEST_CASE("without NVRTC the plugin still conforms", "[conformance]") {
  const Rig rig;
  // The group "entry" calls the entries themselves, which all decline.
  xc::testing::check_conformance(
      rig.gpu(without_nvrtc),
      {.skip = {"builtin", "entry", "function", "values"}, .depth = xc::conformance::Depth::quick});
  CHECK(calls_to("cuLaunchKernel") == 0);
}

TEST_CASE("a GPU that is too old for NVRTC is staged too") {
  const Rig rig({.gpus = {{.architecture = 70}}});
  Strings warnings;
  const xc::Runtime runtime = watched_runtime(rig.config(), warnings);
  CHECK(is_counting(counting_on(runtime.device("cuda"), 100).to(xc::int64)));
  REQUIRE(warnings.size() == 1);
  CHECK_THAT(warnings.front(), contains("sm_70"));
}

TEST_CASE("compiling leaves the thread's locale and the process's as they were") {
  const Rig rig;
  const xc::Array array = counting_on(rig.gpu(), 100);
  REQUIRE(std::setlocale(LC_NUMERIC, "C.UTF-8") != nullptr);
  ::uselocale(LC_GLOBAL_LOCALE);
  SECTION("when it works") { CHECK(is_counting(array.to(xc::int64))); }
  SECTION("when it fails") {
    inject({"nvrtcCompileProgram", NVRTC_ERROR_COMPILATION});
    CHECK_ERROR(compile, injected_log, array.to(xc::int64));
  }
  CHECK(calls_to("nvrtcCompileProgram") > 0);
  CHECK(::uselocale(nullptr) == LC_GLOBAL_LOCALE);
  CHECK(std::string(std::setlocale(LC_NUMERIC, nullptr)) == "C.UTF-8");
  std::setlocale(LC_NUMERIC, "C");
}
