#include "support/conformance.hpp"

#include "opencl_runtime.hpp"

using namespace crosscast::testing;
using crosscast::conformance::Depth;
using crosscast::conformance::Outcome;

namespace {

const std::vector<std::string> computations{"expression", "function", "algorithm", "builtin"};

}  // namespace

TEST_CASE("the first device conforms, and converts a sample of the pairs by itself",
          "[.][standard]") {
  // Each cast is a kernel to compile. The tests of the CUDA prelude have the same source for them
  // all.
  constexpr std::size_t one_in = 11;
  std::vector<std::string> skipped = computations;
  skipped.insert(skipped.end(), {"entry", "environment/*/*"});
  const std::vector<std::string> casts =
      crosscast::conformance::case_names({.only = {"values", "rounding"}});
  for (std::size_t k = 0; k < casts.size(); ++k) {
    if (k % one_in != 0) skipped.push_back(casts[k]);
  }
  for (const auto& result : check_conformance(opencl_device(), {.skip = skipped})) {
    CAPTURE(result.name);
    const bool is_cast = result.name.starts_with("values/") || result.name.starts_with("rounding/");
    if (is_cast || result.name.starts_with("quantize/")) CHECK(result.outcome == Outcome::native);
  }
  check_conformance(opencl_device(), {.only = {"environment"}, .depth = Depth::quick});
}

TEST_CASE("an entry conforms when it is called directly", "[.][standard]") {
  // Each entry needs several kernels. The group "layout" uses this one's too.
  check_conformance(opencl_device(),
                    {.only = {"entry/float32/float16/checked"}, .depth = Depth::quick});
}

TEST_CASE("the first device computes a sample by itself", "[.][computations]") {
  for (const auto& result :
       check_conformance(opencl_device(), {.only = computations, .depth = Depth::quick})) {
    CAPTURE(result.name);
    CHECK(result.outcome == Outcome::native);
  }
}

TEST_CASE("a sample conforms with a GPU's kernels and minimal floats", "[.][as-gpu]") {
  check_conformance(opencl_device(as_minimal_gpu),
                    {.only = {"values/*/*/checked", "rounding", "known/layout", "expression",
                              "algorithm", "quantize/int4"},
                     .depth = Depth::quick});
}

TEST_CASE("a further driver conforms with either kind of kernels", "[.][quick]") {
  Options options = GENERATE(Options{{"tuning", "cpu"}}, as_gpu);
  CAPTURE(options["tuning"]);
  options["self_test"] = "true";
  const crosscast::Device device = opencl_device(options);
  check_conformance(device, {.skip = {"entry"}, .depth = Depth::quick});
  // All the entries would take thousands of kernels.
  check_conformance(device,
                    {.only = {"entry/float32/float16/checked", "entry/float64/uint8/exact",
                              "entry/int16/bfloat16/saturate", "entry/bool/int64/unchecked"},
                     .depth = Depth::quick});
}

TEST_CASE("the built-ins conform where Intel's runtime is known to need corrections",
          "[.][corrected]") {
  check_conformance(opencl_device(as_gpu),
                    {.only = {"builtin/*int32*/function", "builtin/int64/*", "builtin/float32/*",
                              "builtin/float*x3/function"}});
}

TEST_CASE("every pair and every rounding conforms", "[.][long]") {
  check_conformance(opencl_device(), {.only = {"values", "rounding", "environment"}});
}

TEST_CASE("every computation conforms", "[.][long]") {
  check_conformance(opencl_device(), {.only = computations});
}

TEST_CASE("everything conforms with a GPU's kernels", "[.][long]") {
  check_conformance(opencl_device(GENERATE(as_gpu, as_minimal_gpu)),
                    {.skip = {"entry"}, .include_huge = true});
}

TEST_CASE("arrays of several GiB conform", "[.][long]") {
  check_conformance(opencl_device(), {.only = {"huge"}, .include_huge = true});
}
