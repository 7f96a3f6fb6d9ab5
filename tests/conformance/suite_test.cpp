// The suite itself: which cases it picks, and that it tells right from wrong.

#include "crosscast/conformance/suite.hpp"

#include <set>
#include <string>
#include <vector>

#include "crosscast/crosscast.hpp"
#include "faulty_plugin.hpp"
#include "support/conformance.hpp"
#include "toy_device.hpp"

namespace xc = crosscast;
using namespace xc::conformance;
using xc::testing::Fault;
using xc::testing::faulty_plugin;

namespace {

using Names = std::vector<std::string>;

constexpr const char* values_case = "values/float32/float16/checked";
constexpr const char* strided_case = "layout/float32/float16/checked/strided";
constexpr const char* environment_case = "environment/float32/float16/checked";

xc::Runtime runtime_with(const xc::BackendConfig& backend) {
  return xc::Runtime(xc::Config{.backends = std::vector{backend}});
}

xc::Device cpu_with(xc_plugin_init plugin) {
  return runtime_with({.name = "faulty", .required = true, .entry = plugin}).cpu();
}

xc::Device opaque_device() {
  const auto entry = [](const xc_host* host, xc_sink* sink) {
    return xc::sdk::initialize(host, sink, toy::register_device);
  };
  return runtime_with({.name = "toy", .entry = entry}).device("toy");
}

CaseResult run_one(const xc::Device& device, const std::string& name) {
  const std::vector<CaseResult> results = run(device, {.only = {name}});
  REQUIRE(results.size() == 1);
  return results.front();
}

template <Fault TheFault>
std::string failure_of(const std::string& name) {
  const CaseResult result = run_one(cpu_with(faulty_plugin<TheFault>), name);
  CHECK(to_string(result.outcome) == "failed");
  return result.reason;
}

}  // namespace

TEST_CASE("every case has a name of its own") {
  const Names names = case_names({.include_huge = true});
  CHECK(std::set(names.begin(), names.end()).size() == names.size());
  CHECK(case_names({.only = {"values"}}).size() == std::size_t{27} * 27 * 4);
}

TEST_CASE("patterns pick cases") {
  CHECK(case_names({.only = {values_case}}) == Names{values_case});
  CHECK(case_names({.only = {"values/*/bool"}}).size() == std::size_t{27} * 4);
  CHECK(case_names({.only = {"values/int8/bool"}, .skip = {"*checked"}}) ==
        Names{"values/int8/bool/exact", "values/int8/bool/saturate"});
  CHECK(case_names({.only = {"val"}}).empty());
}

TEST_CASE("huge cases run only on request") {
  CHECK(case_names({.only = {"huge"}}).empty());
  CHECK_FALSE(case_names({.only = {"huge"}, .include_huge = true}).empty());
}

TEST_CASE("the quick sample has each dtype on each side, and the first fifteen in each mode") {
  for (const xc::DType dtype : xc::builtin_dtypes) {
    for (const xc::Mode mode : xc::all_modes) {
      const std::string name(dtype.name());
      for (const std::string& pair : {name + "/*/", "*/" + name + "/"}) {
        const std::string pattern = "values/" + pair + std::string(to_string(mode));
        CAPTURE(pattern);
        CHECK_FALSE(case_names({.only = {pattern}, .depth = Depth::quick}).empty());
      }
    }
  }
  for (const xc::DType dtype : xc::all_dtypes) {
    const std::string name(dtype.name());
    CAPTURE(name);
    for (const std::string& pattern : {"values/" + name, "values/*/" + name})
      CHECK_FALSE(case_names({.only = {pattern}, .depth = Depth::quick}).empty());
  }
  CHECK(case_names({.only = {"values"}, .depth = Depth::quick}).size() == 84);
}

TEST_CASE("each result is announced, in the order of the names") {
  const Options options{.only = {"known/values"}};
  Names announced;
  const std::vector<CaseResult> results =
      run(xc::Runtime().cpu(), options,
          [&announced](const CaseResult& result) { announced.push_back(result.name); });
  CHECK(announced == case_names(options));
  CHECK(results.size() == announced.size());
}

TEST_CASE("the thorough depth passes") {
  xc::testing::check_conformance(xc::Runtime().cpu(),
                                 {.only = {values_case, strided_case}, .depth = Depth::thorough});
}

TEST_CASE("a device with no copy entries passes by staging") {
  const xc::Device device = opaque_device();
  CHECK(to_string(run_one(device, values_case).outcome) == "staged");
}

TEST_CASE("a huge case is unsupported on a device that has no room for it") {
  const auto results = run(opaque_device(), {.only = {"huge/wide_span"}, .include_huge = true});
  CHECK(to_string(results.at(0).outcome) == "unsupported");
}

TEST_CASE("a copy without a route is unsupported, and not a failure") {
  const xc::Device bare = runtime_with({.name = "cpu", .enabled = false}).cpu();
  CHECK(to_string(run_one(bare, values_case).outcome) == "unsupported");
}

TEST_CASE("the faulty plugin passes when it has no fault") {
  const xc::Device device = cpu_with(faulty_plugin<Fault::none>);
  for (const char* name : {values_case, strided_case, environment_case}) {
    const CaseResult result = run_one(device, name);
    CAPTURE(name, result.reason);
    CHECK(to_string(result.outcome) == "native");
  }
}

TEST_CASE("the suite catches a faulty plugin") {
  CHECK_THAT(failure_of<Fault::truncates>(values_case), contains("became"));
  CHECK_THAT(failure_of<Fault::misses_range_check>(values_case),
             contains("= -65520 (0xc77ff000) does not fit, but the copy succeeded"));
  CHECK_THAT(failure_of<Fault::writes_past_end>(values_case),
             contains("a write fell outside the destination"));
  CHECK_THAT(failure_of<Fault::writes_source>(values_case), contains("the source was written"));
  CHECK_THAT(failure_of<Fault::ignores_stride_sign>(strided_case), contains("byte strides"));
  CHECK_THAT(failure_of<Fault::reports_first_in_memory>(strided_case),
             contains("is the first misfit, but the error names"));
  CHECK_THAT(failure_of<Fault::raises_flag>(environment_case),
             contains("the floating-point environment went from"));
  CHECK_THAT(failure_of<Fault::loses_device>(values_case), contains("in the checked copy from"));
}

TEST_CASE("a failure repeats when its case runs alone") {
  const xc::Device device = cpu_with(faulty_plugin<Fault::reports_first_in_memory>);
  const std::vector<CaseResult> results = run(device, {.only = {values_case, strided_case}});
  REQUIRE(results.size() == 2);
  CHECK_FALSE(results.back().passed());
  CHECK(results.back().reason == run_one(device, strided_case).reason);
}
