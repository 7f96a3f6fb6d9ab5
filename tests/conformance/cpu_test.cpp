// The CPU plugin, certified.

#include <algorithm>
#include <cstdint>
#include <fstream>
#include <map>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "crosscast/crosscast.hpp"
#include "support/conformance.hpp"
#include "support/skip.hpp"

namespace xc = crosscast;
using xc::testing::check_conformance;

namespace {

xc::Device cpu_with(std::map<std::string, std::string> options = {}) {
  const xc::BackendConfig cpu{.name = "cpu", .required = true, .options = std::move(options)};
  return xc::Runtime(xc::Config{.backends = std::vector{cpu}}).cpu();
}

/// Those that this machine can run, the one in use first.
std::vector<std::string> simd_targets(const xc::Device& cpu) {
  constexpr std::string_view prefix = "simd=";
  std::vector<std::string> targets;
  for (const std::string& feature : cpu.info().features) {
    if (feature.starts_with(prefix)) targets.push_back(feature.substr(prefix.size()));
  }
  return targets;
}

/// What the kernel could give this process, within its control group's limit. Zero if unknown.
std::int64_t available_memory() {
  std::ifstream table("/proc/meminfo");
  std::string word;
  while (table >> word && word != "MemAvailable:") {
  }
  std::int64_t kibibytes = 0;
  table >> kibibytes;

  std::int64_t bytes = kibibytes * 1024;
  for (const char* file :
       {"/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes"}) {
    if (std::int64_t limit = 0; std::ifstream(file) >> limit) bytes = std::min(bytes, limit);
  }
  return bytes;
}

}  // namespace

TEST_CASE("the CPU conforms on every SIMD target") {
  const std::vector<std::string> targets = simd_targets(cpu_with());
  REQUIRE_FALSE(targets.empty());
  for (const std::string& target : targets) {
    CAPTURE(target);
    const xc::Device cpu =
        cpu_with({{"simd", target}, {"streaming", "true"}, {"cache_size", "8000000"}});
    REQUIRE(simd_targets(cpu).front() == target);
    // What the system's compiler makes of a function's text is not the plugin's SIMD code.
    std::vector<std::string> skipped{"builtin/*/function", "builtin/*/atomics"};
    // The group "values" has run the loops of these entries.
    skipped.insert(skipped.end(), {"entry/*checked", "entry/*/exact", "entry/*/saturate"});
    if (target == targets.front()) skipped.clear();
    check_conformance(cpu, {.skip = skipped});
  }
}

TEST_CASE("the CPU conforms with any number of threads") {
  const int threads = GENERATE(1, 5);
  CAPTURE(threads);
  check_conformance(cpu_with({{"threads", std::to_string(threads)}}),
                    {.only = {"environment/threads", "layout", "large"},
                     .depth = xc::conformance::Depth::quick,
                     .seed = static_cast<std::uint64_t>(threads)});
}

TEST_CASE("the CPU conforms with and without streaming stores") {
  const xc::Device cpu = cpu_with({{"streaming", GENERATE("true", "false")}, {"cache_size", "0"}});
  check_conformance(cpu, {.only = {"layout", "large"}});
  check_conformance(cpu,
                    {.only = {"expression/long-rows"}, .depth = xc::conformance::Depth::thorough});
}

TEST_CASE("the CPU handles arrays of several GiB", "[.][huge]") {
  const std::int64_t needed = xc::conformance::huge_case_memory * 3 / 2;
  if (available_memory() < needed) {
    xc::testing::skip("it wants " + std::to_string(needed >> 20) + " MiB of free memory");
  }
  check_conformance(cpu_with(), {.only = {"huge"}, .include_huge = true});
}
