// The plugin against the toolkit's own libraries: NVRTC, and the stub of the driver.
#include <string>

#include "compiler.hpp"
#include "crosscast/crosscast.hpp"
#include "crosscast/sdk/plugin.hpp"
#include "support/catch.hpp"

namespace crosscast::cuda {
namespace {

const std::string multiply_add =
    R"(extern "C" __global__ void f(float* x) { x[0] = x[1] * x[2] + x[3]; })";

TEST_CASE("products are not contracted, and subnormals are not flushed") {
  const std::string ptx = Compiler::find({NVRTC_LIBRARY}, 90).compile(multiply_add).ptx;
  // The explicit rounding is what keeps the assembler from fusing the two.
  CHECK_THAT(ptx, contains("mul.rn.f32") && contains("add.rn.f32"));
}

TEST_CASE("a device that NVRTC knows gets a cubin, and a later one gets PTX") {
  const Compiler known = Compiler::find({NVRTC_LIBRARY}, 90);
  const Compiler later = Compiler::find({NVRTC_LIBRARY}, 990);
  CHECK(known.compile(multiply_add).image().starts_with("\177ELF"));
  CHECK_THAT(later.compile(multiply_add).image(), contains(".visible .entry f("));
  CHECK(known.identity() != later.identity());
}

TEST_CASE("a compile error carries the log") {
  CHECK_THROWS_WITH(Compiler::find({NVRTC_LIBRARY}, 90).compile("int x = absent;"),
                    contains(R"(identifier "absent" is undefined)"));
}

TEST_CASE("the search passes over what it cannot use, and says why if nothing is left") {
  CHECK_THAT(Compiler::find({"/absent/libnvrtc.so", NVRTC_LIBRARY}, 90).identity(),
             contains("sm_90"));
  CHECK_THROWS_WITH(Compiler::find({"/absent/libnvrtc.so", DRIVER_STUB, NVRTC_LIBRARY}, 30),
                    contains("/absent/libnvrtc.so") && contains("has no function nvrtcVersion") &&
                        contains("too new for sm_30") && contains("nvrtc_library"));
}

TEST_CASE("the search starts at the driver's major version, and goes down") {
  CHECK(nvrtc_candidates(13000).front() == "libnvrtc.so.13");
  CHECK(nvrtc_candidates(13000).back().ends_with("libnvrtc.so.12"));
  CHECK(nvrtc_candidates(12080).front() == "libnvrtc.so.12");
}

// The stub exports what a driver does, so the plugin gets this far only if all its names are right.
TEST_CASE("the toolkit's stub of the driver is recognised, and the CPU carries on") {
  const Runtime runtime(
      {.backends = {{{.name = "cuda", .options = {{"driver_library", DRIVER_STUB}}}}}});
  CHECK_THROWS_WITH(runtime.device("cuda"), contains("cuInit") && contains("toolkit's stub"));
  CHECK(runtime.device("auto") == runtime.cpu());
}

}  // namespace
}  // namespace crosscast::cuda
