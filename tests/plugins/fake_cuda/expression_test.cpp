// Kernels that compute. The fake driver runs them on the host, and the real NVRTC compiles the same
// text.
#include "compiler.hpp"
#include "rig.hpp"
#include "support/conformance.hpp"

using namespace fake_cuda;
using xc::conformance::Depth;
using xc::cuda::Compiler;

namespace {

Compiler::Output compiled(const std::string& source, int architecture) {
  return Compiler::find({REAL_NVRTC_LIBRARY}, architecture)
      .compile(source, {"--ptxas-options=--verbose"});
}

void check_computations(xc::conformance::Options options, const std::vector<int>& architectures) {
  const Rig rig;
  // The fake driver has no compiler's log to give.
  options.skip.emplace_back("function/compile-error");
  for (const auto& result : xc::testing::check_conformance(rig.gpu(), options)) {
    CAPTURE(result.name);
    CHECK(to_string(result.outcome) == "native");
  }
  const Strings sources = Rig::history().sources;
  REQUIRE_FALSE(sources.empty());
  skip_without_nvrtc();
  for (const std::string& source : sources) {
    for (const int architecture : architectures) CHECK_NOTHROW(compiled(source, architecture));
  }
}

}  // namespace

TEST_CASE("a sample of computations conforms, and NVRTC compiles it", "[.][computations]") {
  check_computations(
      {.only = {"builtin/*/function", "builtin/int32", "builtin/uint32/atomics/alone",
                "expression/first-misfit", "expression/layouts", "function/vectors-and-bools",
                "function/dependencies", "function/members", "function/type-aliases",
                "algorithm/reduce/accuracy", "algorithm/scan/keeps-order",
                "algorithm/sort/comparator", "algorithm/sort/few-distinct",
                "algorithm/axes/large/sum", "algorithm/by-key/keeps-order", "algorithm/index/take",
                "algorithm/count/bincount", "algorithm/sequence/uniform"},
       .depth = Depth::quick},
      {90});
}

TEST_CASE("every computation conforms, and NVRTC compiles it", "[.][all-computations]") {
  check_computations({.only = {"builtin", "expression", "function", "algorithm"}}, {80, 90});
}

TEST_CASE("fused arithmetic moves 128 bits at a time, and keeps to registers", "[.][nvrtc]") {
  skip_without_nvrtc();
  const Rig rig;
  const xc::Array x = xc::from_values(rig.gpu(), counting<float>(64));
  const xc::Array y = x.clone();
  xc::evaluate(x * y + 2 * x);
  const std::string source = Rig::history().sources.back();
  for (const int architecture : {80, 90}) {
    const Compiler::Output output = compiled(source, architecture);
    CHECK_THAT(output.log, contains(" 0 bytes stack frame, 0 bytes spill stores"));
    CHECK_THAT(output.ptx, contains("ld.global.v4.") && contains("st.global.v4."));
    CHECK_THAT(output.ptx, !contains("fma."));
  }
}

TEST_CASE("NVRTC's complaint about a function names it and its line", "[.][nvrtc]") {
  skip_without_nvrtc();
  const Rig rig;
  xc::testing::check_conformance(rig.gpu({{"nvrtc_library", REAL_NVRTC_LIBRARY}}),
                                 {.only = {"function/compile-error"}});
}
