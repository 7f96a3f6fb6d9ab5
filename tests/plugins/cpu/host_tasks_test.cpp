// The CPU plugin inside an application that uses oneTBB itself.
#include <oneapi/tbb/info.h>
#include <oneapi/tbb/task_arena.h>
#include <oneapi/tbb/task_group.h>
#include <oneapi/tbb/task_scheduler_observer.h>

#include <algorithm>
#include <atomic>
#include <cstdint>
#include <vector>

#include "crosscast/crosscast.hpp"
#include "support/catch.hpp"
#include "support/skip.hpp"

namespace xc = crosscast;

namespace {

/// Whether a copy that is large enough for threads was done in full.
bool copies_all(const xc::Runtime& runtime) {
  const std::vector<std::int32_t> source(1 << 22, 7);
  std::vector<std::int16_t> destination(source.size());
  xc::copy(runtime.wrap(source), runtime.wrap(destination));
  return std::ranges::count(destination, 7) == std::ssize(destination);
}

/// Notices whether one of oneTBB's own threads comes to work in an arena.
class Doorman : tbb::task_scheduler_observer {
 public:
  explicit Doorman(tbb::task_arena& arena) : task_scheduler_observer(arena) { observe(true); }
  ~Doorman() override { observe(false); }

  bool has_seen_a_worker() const { return has_seen_a_worker_; }

 private:
  void on_scheduler_entry(bool is_worker) override {
    if (is_worker) has_seen_a_worker_ = true;
  }

  std::atomic<bool> has_seen_a_worker_ = false;
};

}  // namespace

TEST_CASE("a copy takes its threads from the application's arena", "[.][two-cpus]") {
  if (tbb::info::default_concurrency() == 1) xc::testing::skip("there is only one CPU");
  const xc::Runtime runtime;
  tbb::task_arena arena(2);
  const Doorman doorman(arena);
  // On a busy machine a copy may be over before a worker wakes.
  for (int tries = 0; tries < 500 && !doorman.has_seen_a_worker(); ++tries) {
    REQUIRE(arena.execute([&] { return copies_all(runtime); }));
  }
  CHECK(doorman.has_seen_a_worker());
}

TEST_CASE("a copy is whole even if the application's task group has been cancelled") {
  const xc::Runtime runtime;
  tbb::task_group group;
  bool is_whole = false;
  group.run_and_wait([&] {
    group.cancel();
    is_whole = copies_all(runtime);
  });
  CHECK(is_whole);
}
