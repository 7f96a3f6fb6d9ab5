// The plugin's kernels: what they compute, and how they are compiled and cached.
#include <nvrtc.h>

#include <filesystem>

#include "rig.hpp"
#include "support/conformance.hpp"

using namespace fake_cuda;
using xc::conformance::Depth;
using xc::testing::check_conformance;

namespace {

/// The computations are in expression_test.cpp. Each entry needs several kernels, so a test below
/// takes a sample of them.
const Strings tested_elsewhere{"expression", "function", "algorithm", "builtin", "entry"};

/// Needs one kernel.
bool can_convert(const xc::Device& gpu) { return is_counting(counting_on(gpu, 100).to(xc::int64)); }

}  // namespace

TEST_CASE("the plugin conforms", "[conformance]") {
  const Rig rig;
  check_conformance(rig.gpu(), {.skip = tested_elsewhere, .depth = Depth::quick});
}

TEST_CASE("a sample of the entries conforms, within a GPU and between two", "[conformance]") {
  const Rig rig({.gpus = {{}, {}}});
  check_conformance(rig.gpu(),
                    {.only = {"entry/float32/float16/checked", "entry/*/dense-between-devices"},
                     .depth = Depth::quick});
}

TEST_CASE("the plugin conforms in every conversion", "[.][standard]") {
  const Rig rig;
  check_conformance(rig.gpu(), {.skip = tested_elsewhere});
}

TEST_CASE("a GPU without the newer conversion instructions gives the same bits") {
  const Rig rig({.gpus = {{.architecture = 75}}});
  check_conformance(rig.gpu(), {.only = {"values/float32/bfloat16/checked",
                                         "values/float32/float8_e4m3fn/saturate",
                                         "values/float8_e4m3fn/float32/checked"}});
}

TEST_CASE("each GPU gets code for its own architecture, from one cache") {
  const Rig rig({.gpus = {{.architecture = 90}, {.architecture = 75}, {.architecture = 90}}});
  const xc::Runtime runtime = rig.runtime();
  for (const char* name : {"cuda:0", "cuda:1", "cuda:2"}) CHECK(can_convert(runtime.device(name)));
  CHECK(calls_to("nvrtcCompileProgram") == 2);
}

TEST_CASE("a GPU that is newer than NVRTC gets PTX") {
  const Rig rig({.gpus = {{.architecture = 120}}});
  CHECK(can_convert(rig.gpu()));
}

TEST_CASE("a kernel is compiled once") {
  const Rig rig;
  {
    const xc::Device gpu = rig.gpu();
    CHECK(can_convert(gpu));
    CHECK(calls_to("nvrtcCompileProgram") == 1);
    CHECK(can_convert(gpu));
    CHECK(calls_to("cuModuleLoadData") == 0);
  }

  SECTION("a later runtime loads it from disk") {
    CHECK(can_convert(rig.gpu()));
    const History history = Rig::history();
    CHECK(calls_to("nvrtcCompileProgram", history) == 0);
    CHECK(calls_to("cuModuleLoadData", history) == 1);
  }
  SECTION("unless the driver refuses it") {
    inject({"cuModuleLoadData", CUDA_ERROR_INVALID_IMAGE});
    CHECK(can_convert(rig.gpu()));
    CHECK(calls_to("nvrtcCompileProgram") == 1);
  }
  SECTION("or the entry was cut short") {
    for (const auto& entry : std::filesystem::directory_iterator(rig.cache_directory())) {
      std::filesystem::resize_file(entry, entry.file_size() - 100);
    }
    CHECK(can_convert(rig.gpu()));
    CHECK(calls_to("nvrtcCompileProgram") == 1);
  }
}

TEST_CASE("a compile error comes with the log, and is not remembered") {
  const Rig rig;
  const xc::Device gpu = rig.gpu();
  inject({"nvrtcCompileProgram", NVRTC_ERROR_COMPILATION});
  CHECK_ERROR(compile, injected_log, can_convert(gpu));
  CHECK(can_convert(gpu));
}

TEST_CASE("the real NVRTC takes the plugin's source and options", "[.][nvrtc]") {
  skip_without_nvrtc();
  const Rig rig;
  // The fake driver cannot run machine code, so reaching the driver is as far as this can go.
  CHECK_ERROR(compile, "cuModuleLoadData gave CUDA_ERROR_INVALID_IMAGE",
              can_convert(rig.gpu({{"nvrtc_library", REAL_NVRTC_LIBRARY}})));
  CHECK(calls_to("nvrtcCompileProgram") == 0);
}
