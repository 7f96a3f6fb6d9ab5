#include "threads/workers.hpp"

#include <oneapi/tbb/blocked_range.h>
#include <oneapi/tbb/global_control.h>
#include <oneapi/tbb/info.h>
#include <oneapi/tbb/parallel_for.h>
#include <oneapi/tbb/task_arena.h>
#include <oneapi/tbb/task_group.h>
#include <pthread.h>

#include <algorithm>
#include <atomic>
#include <chrono>
#include <exception>
#include <latch>
#include <thread>
#include <tuple>
#include <utility>
#include <vector>

#include "crosscast/sdk/detail/fork_safety.hpp"

namespace crosscast::threads {
namespace {

#if defined(__SANITIZE_THREAD__)
constexpr bool under_thread_sanitizer = true;
#elif defined(__has_feature)
constexpr bool under_thread_sanitizer = __has_feature(thread_sanitizer);
#else
constexpr bool under_thread_sanitizer = false;
#endif

// A forked child inherits oneTBB's locks but none of its threads, and could wait for ever on them.
using sdk::detail::is_forked_child;

using Body = std::function<void(std::int64_t, std::int64_t)>;

/// Whether so many threads like oneTBB's can run at once. oneTBB starts most of its threads from
/// its other threads, where a failure would end the process, so this is tried out first.
bool has_room_for(int threads) {
  static std::atomic<int> known_to_fit = 0;
  if (threads <= known_to_fit) return true;

  std::vector<pthread_t> started;
  started.reserve(threads);
  std::latch all_tried(1);
  const auto wait = [](void* latch) -> void* {
    static_cast<std::latch*>(latch)->wait();
    return nullptr;
  };
  pthread_attr_t attributes;
  ::pthread_attr_init(&attributes);
  ::pthread_attr_setstacksize(
      &attributes, tbb::global_control::active_value(tbb::global_control::thread_stack_size));
  for (pthread_t thread{}; std::ssize(started) < threads &&
                           ::pthread_create(&thread, &attributes, wait, &all_tried) == 0;) {
    started.push_back(thread);
  }
  ::pthread_attr_destroy(&attributes);
  all_tried.count_down();
  for (const pthread_t thread : started) ::pthread_join(thread, nullptr);

  if (std::ssize(started) < threads) return false;
  known_to_fit = threads;
  return true;
}

/// What leave_if_loop_failed throws.
struct LoopFailed : std::exception {};

/// Carries one loop's first exception to its caller, and stops the loop's other threads.
class Loop {
 public:
  explicit Loop(const Body& body) : body_(body) {}

  /// The innermost loop whose body this thread is in.
  static inline thread_local const Loop* current = nullptr;

  bool has_failed() const { return has_failed_ || (outer_ != nullptr && outer_->has_failed()); }

  void run(std::int64_t begin, std::int64_t end) noexcept {
    const Loop* const previous = std::exchange(current, this);
    try {
      leave_if_loop_failed();
      body_(begin, end);
    } catch (...) {
      if (!has_failed_.exchange(true)) failure_ = std::current_exception();
    }
    current = previous;
  }

  void rethrow_failure() const {
    if (failure_) std::rethrow_exception(failure_);
  }

 private:
  const Body& body_;
  const Loop* outer_ = current;
  std::atomic<bool> has_failed_ = false;
  std::exception_ptr failure_;
};

/// ThreadSanitizer cannot see how an uninstrumented oneTBB synchronises, and would report races.
void run_on_plain_threads(int threads, std::int64_t size, Loop& loop) {
  const std::int64_t part = (size + threads - 1) / threads;
  std::vector<std::jthread> helpers;
  for (std::int64_t begin = part; begin < size; begin += part) {
    helpers.emplace_back(&Loop::run, &loop, begin, std::min(size, begin + part));
  }
  loop.run(0, part);
}

void run_in_this_arena(std::int64_t size, std::int64_t grain, Partition partition, Loop& loop) {
  // Isolated, so that a caller who holds a lock is not handed some other task that wants it.
  tbb::this_task_arena::isolate([&] {
    using Range = tbb::blocked_range<std::int64_t>;
    const auto part = [&](const Range& range) { loop.run(range.begin(), range.end()); };
    // Without a context of its own, the loop stops short when the caller's tasks are cancelled.
    tbb::task_group_context context(tbb::task_group_context::isolated);
    if (partition == Partition::fixed) {
      tbb::parallel_for(Range(0, size, grain), part, tbb::static_partitioner(), context);
    } else {
      tbb::parallel_for(Range(0, size, grain), part, context);
    }
  });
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
        is_forked_child() ? 1 : std::min(limit, tbb::info::default_concurrency()));
  }
}

Workers::~Workers() {
  if (is_forked_child()) std::ignore = arena_.release();
}

int Workers::count() const {
  if (is_forked_child()) return 1;
  return arena_ ? arena_->count : tbb::this_task_arena::max_concurrency();
}

void Workers::parallel_for(std::int64_t size, std::int64_t grain, Partition partition,
                           const Body& body) const {
  const int threads = count();
  if (threads == 1 || !has_room_for(threads - 1)) return body(0, size);

  Loop loop(body);
  if (under_thread_sanitizer) {
    run_on_plain_threads(threads, size, loop);
  } else if (arena_) {
    arena_->arena.execute([&] { run_in_this_arena(size, grain, partition, loop); });
  } else {
    run_in_this_arena(size, grain, partition, loop);
  }
  loop.rethrow_failure();
}

void Workers::parallel_for_uneven(std::int64_t size, const Body& body,
                                  const std::function<void()>& while_waiting) const {
  const std::int64_t threads = count();
  const std::thread::id caller = std::this_thread::get_id();
  std::atomic<std::int64_t> next = 0;
  std::atomic<std::int64_t> done = 0;
  parallel_for(threads, 1, Partition::fixed, [&](std::int64_t /*first*/, std::int64_t /*last*/) {
    for (std::int64_t begin = next; begin < size; begin = next) {
      const std::int64_t length = std::max<std::int64_t>((size - begin) / (2 * threads), 1);
      if (!next.compare_exchange_weak(begin, begin + length)) continue;
      body(begin, begin + length);
      done += length;
    }
    if (std::this_thread::get_id() != caller) return;
    constexpr int turns_before_sleeping = 1000;
    for (std::int64_t turn = 0; done < size; ++turn) {
      leave_if_loop_failed();
      while_waiting();
      turn < turns_before_sleeping ? std::this_thread::yield()
                                   : std::this_thread::sleep_for(std::chrono::microseconds(100));
    }
  });
}

void leave_if_loop_failed() {
  if (Loop::current != nullptr && Loop::current->has_failed()) throw LoopFailed();
}

}  // namespace crosscast::threads
