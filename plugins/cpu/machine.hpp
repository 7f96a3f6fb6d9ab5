#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace crosscast::cpu {

struct SimdTarget {
  std::int64_t id;  ///< Highway's.
  std::string name;
};

/// What the plugin needs to know about the processor that it runs on.
struct Machine {
  static Machine detect();

  std::string description;
  std::vector<SimdTarget> targets;  ///< Those that are built and that it can run, the best first.
  std::int64_t memory;
  std::int64_t core_cache;    ///< The largest cache that one core has to itself.
  std::int64_t shared_cache;  ///< The last level.
  bool streams_well;  ///< Whether stores that pass the caches by are the faster way to memory.
};

}  // namespace crosscast::cpu
