#include "parallel.hpp"

#include <oneapi/tbb/blocked_range.h>
#include <oneapi/tbb/info.h>
#include <oneapi/tbb/parallel_for.h>
#include <oneapi/tbb/task_arena.h>
#include <oneapi/tbb/task_group.h>
#include <pthread.h>

#include <algorithm>
#include <atomic>
#include <thread>
#include <tuple>
#include <vector>

namespace crosscast::cpu {
namespace {

#if defined(__SANITIZE_THREAD__)
constexpr bool under_thread_sanitizer = true;
#elif defined(__has_feature)
constexpr bool under_thread_sanitizer = __has_feature(thread_sanitizer);
#else
constexpr bool under_thread_sanitizer = false;
#endif

/// A forked child inherits oneTBB's locks but none of its threads, and could wait for ever on them.
std::atomic<bool> is_forked_child = false;

[[gnu::constructor]] void watch_for_fork() {
  ::pthread_atfork(nullptr, nullptr, [] { is_forked_child = true; });
}

using Body = std::function<void(std::int64_t, std::int64_t)>;

/// ThreadSanitizer cannot see how an uninstrumented oneTBB synchronises, and would report races.
void run_on_plain_threads(int threads, std::int64_t size, const Body& body) {
  const std::int64_t share = (size + threads - 1) / threads;
  std::vector<std::jthread> helpers;
  for (std::int64_t begin = share; begin < size; begin += share) {
    helpers.emplace_back(std::cref(body), begin, std::min(size, begin + share));
  }
  body(0, share);
}

}  // namespace

struct Workers::Arena {
  explicit Arena(int threads) : count(threads), arena(threads) {}

  int count;
  tbb::task_arena arena;
};

Workers::Workers(int limit) {
  if (limit > 0) {
    arena_ = std::make_unique<Arena>(
        is_forked_child ? 1 : std::min(limit, tbb::info::default_concurrency()));
  }
}

Workers::~Workers() {
  if (is_forked_child) std::ignore = arena_.release();
}

int Workers::count() const {
  if (is_forked_child) return 1;
  return arena_ ? arena_->count : tbb::this_task_arena::max_concurrency();
}

void Workers::run(std::int64_t size, std::int64_t grain, Sharing sharing, const Body& body) const {
  const int threads = count();
  if (threads == 1) return body(0, size);
  if (under_thread_sanitizer) return run_on_plain_threads(threads, size, body);

  // Isolated, so that a caller who holds a lock is not handed some other task that wants it.
  const auto loop = [&] {
    tbb::this_task_arena::isolate([&] {
      using Range = tbb::blocked_range<std::int64_t>;
      const auto part = [&](const Range& range) { body(range.begin(), range.end()); };
      // Without a context of its own, the loop stops short when the caller's tasks are cancelled.
      tbb::task_group_context context(tbb::task_group_context::isolated);
      if (sharing == Sharing::fixed) {
        tbb::parallel_for(Range(0, size, grain), part, tbb::static_partitioner(), context);
      } else {
        tbb::parallel_for(Range(0, size, grain), part, context);
      }
    });
  };
  if (arena_) {
    arena_->arena.execute(loop);
  } else {
    loop();
  }
}

}  // namespace crosscast::cpu
