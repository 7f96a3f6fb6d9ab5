#include "machine.hpp"

#include "simd/targets.hpp"

#include <hwy/targets.h>
#include <unistd.h>

#include <algorithm>
#include <fstream>

#include "crosscast/sdk/detail/text.hpp"
#include "kit/processor.hpp"

namespace crosscast::cpu {
namespace {

std::string processor_name() {
  std::ifstream info("/proc/cpuinfo");
  for (std::string line; std::getline(info, line) && !line.empty();) {
    const std::size_t colon = line.find(": ");
    if (line.starts_with("model name") && colon != std::string::npos) return line.substr(colon + 2);
  }
  return "CPU";
}

/// Zero if the system does not say. Linux gives what one core can reach, which on a processor made
/// of several dies is far less than sysconf's total.
std::int64_t cache_size(int level) {
  for (int index = 0;; ++index) {
    const std::string folder = "/sys/devices/system/cpu/cpu0/cache/index" + std::to_string(index);
    int found = 0;
    if (!(std::ifstream(folder + "/level") >> found)) return 0;
    std::int64_t kibibytes = 0;
    if (found == level && std::ifstream(folder + "/size") >> kibibytes) return kibibytes << 10;
  }
}

std::vector<SimdTarget> usable_targets() {
  std::vector<SimdTarget> targets;
  for (const std::int64_t id : hwy::SupportedAndGeneratedTargets()) {
    targets.push_back(
        {id, id == HWY_AVX3 ? "avx512" : sdk::detail::lower_case(hwy::TargetName(id))});
  }
  return targets;
}

}  // namespace

Machine Machine::detect() {
  const std::int64_t second = cache_size(2);
  const std::int64_t core_cache = second > 0 ? second : 512 << 10;
  const std::int64_t third = cache_size(3);
  return {.description = processor_name(),
          .targets = usable_targets(),
          .memory = std::int64_t{::sysconf(_SC_PHYS_PAGES)} * ::sysconf(_SC_PAGESIZE),
          .core_cache = core_cache,
          .shared_cache = third > 0 ? third : 16 * core_cache,
          .streams_well = kit::is_streaming_faster()};
}

}  // namespace crosscast::cpu
