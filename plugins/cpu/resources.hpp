#pragma once

#include <algorithm>
#include <cstdint>

#include "float_environment.hpp"
#include "parallel.hpp"
#include "simd/kernels.hpp"

namespace crosscast::cpu {

/// What all the work of one plugin instance shares.
struct Resources {
  std::int64_t target;  ///< Highway's number for the SIMD target.
  Workers workers;
  /// In bytes read and written: where handing work to other threads begins to pay, and where the
  /// output could no longer stay in the caches anyway.
  std::int64_t parallel_threshold;
  std::int64_t streaming_threshold;
  bool may_stream;

  /// For work that reads and writes so many bytes.
  Stores stores_for(std::int64_t traffic) const {
    if (traffic < parallel_threshold) return Stores::cached;
    return may_stream && traffic >= streaming_threshold ? Stores::streamed : Stores::prefetched;
  }

  /// Calls `body(begin, end)` on stretches that together cover [0, size), in the default
  /// floating-point environment. The whole takes about as long as moving `cost` bytes does, and
  /// stays on this thread if that is little.
  template <class Body>
  void share(std::int64_t size, std::int64_t cost, const Body& body) const {
    const auto task = [&](std::int64_t begin, std::int64_t end) {
      const DefaultFloatEnvironment environment;
      body(begin, end);
    };
    if (cost < parallel_threshold || size <= 1) return task(0, size);
    const std::int64_t tasks = 4 * (cost / parallel_threshold);
    workers.run(size, std::max<std::int64_t>(size / tasks, 1), task);
  }
};

}  // namespace crosscast::cpu
