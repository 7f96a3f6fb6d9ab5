#pragma once

#include <algorithm>
#include <cstdint>

#include "crosscast/sdk/detail/interrupts.hpp"
#include "crosscast/sdk/plugin.hpp"
#include "float_environment.hpp"
#include "simd/kernels.hpp"
#include "threads/workers.hpp"

namespace crosscast::cpu {

/// What all the work of one plugin instance shares.
struct Resources {
  std::int64_t target;  ///< Highway's number for the SIMD target.
  threads::Workers workers;
  std::int64_t core_cache;
  std::int64_t shared_cache;
  bool may_stream;
  const sdk::detail::Interrupts* interrupts;  ///< Null if the host has none.

  /// Throws if the host has interrupted the work, or another of its threads has failed. A loop that
  /// could take long calls this every millisecond or so.
  void stop_if_interrupted() const {
    threads::leave_if_loop_failed();
    if (interrupts != nullptr && interrupts->is_interrupted()) {
      throw sdk::Failure(XC_FAILED, "interrupted");
    }
  }

  /// The bytes read and written at which handing work to other threads begins to pay.
  std::int64_t parallel_threshold() const { return core_cache / 4; }

  /// For work that reads and writes so many bytes.
  Stores stores_for(std::int64_t traffic) const {
    // Somewhat past the size of the last cache, much of the work still finds its lines there.
    if (traffic < shared_cache + shared_cache / 4) return Stores::cached;
    return may_stream ? Stores::streamed : Stores::prefetched;
  }

  /// Calls `body(begin, end)` on ranges that together cover [0, size), in the default
  /// floating-point environment. The whole takes about as long as moving `cost` bytes does, and
  /// stays on this thread if that is little. With a user function in it, it `may_be_uneven`.
  template <class Body>
  void parallel_for(std::int64_t size, std::int64_t cost, const Body& body,
                    bool may_be_uneven = false) const {
    const auto task = [&](std::int64_t begin, std::int64_t end) {
      const DefaultFloatEnvironment environment;
      body(begin, end);
    };
    if (cost < parallel_threshold() || size <= 1) return task(0, size);
    if (may_be_uneven)
      return workers.parallel_for_uneven(size, task, [this] { stop_if_interrupted(); });
    const std::int64_t tasks = 2 * (cost / parallel_threshold());
    // While the cores' own caches hold much of it, each core should get the same part every time.
    using enum threads::Partition;
    const auto interruptible_task = [&](std::int64_t begin, std::int64_t end) {
      stop_if_interrupted();
      task(begin, end);
    };
    workers.parallel_for(size, std::max<std::int64_t>(size / tasks, 1),
                         cost < 8 * core_cache ? fixed : balanced, interruptible_task);
  }
};

/// Calls Resources::stop_if_interrupted at every so many turns of a loop, for turns that are short.
class InterruptPoll {
 public:
  InterruptPoll(const Resources& resources, int period)
      : resources_(resources), period_(period), turns_left_(period) {}

  void operator()() {
    if (--turns_left_ > 0) return;
    turns_left_ = period_;
    resources_.stop_if_interrupted();
  }

 private:
  const Resources& resources_;
  int period_;
  int turns_left_;
};

}  // namespace crosscast::cpu
