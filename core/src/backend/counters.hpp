#pragma once

#include <sched.h>

#include <array>
#include <atomic>
#include <cstdint>

#include "crosscast/runtime.hpp"

namespace crosscast::detail {

/// What Runtime::counters reads. Cores count apart, so that small copies on many threads do not
/// wait for one cache line.
class ShardedCounters {
 public:
  void add(std::int64_t Counters::* counter, std::int64_t amount) {
    Counters& own = shards_[static_cast<unsigned>(::sched_getcpu()) % shards_.size()].counters;
    std::atomic_ref(own.*counter).fetch_add(amount, std::memory_order_relaxed);
  }

  Counters total() {
    Counters sum;
    for (const auto counter :
         {&Counters::bytes_copied, &Counters::bytes_uploaded, &Counters::bytes_downloaded,
          &Counters::staged_routes, &Counters::kernels_compiled}) {
      for (Shard& shard : shards_) {
        sum.*counter += std::atomic_ref(shard.counters.*counter).load(std::memory_order_relaxed);
      }
    }
    return sum;
  }

 private:
  struct alignas(64) Shard {
    Counters counters;
  };
  std::array<Shard, 32> shards_{};
};

}  // namespace crosscast::detail
