#pragma once

#include <cstdint>
#include <functional>
#include <memory>

namespace crosscast::threads {

enum class Partition {
  fixed,    ///< One equal part for each thread.
  balanced  ///< A thread that is done takes over part of another's work.
};

/// The one way by which work reaches other threads, which are oneTBB's. Work stays on the caller's
/// thread in a forked child, and while the process has no room to start others.
class Workers {
 public:
  /// With no limit, work runs in the caller's oneTBB arena, which by default has one thread for
  /// each CPU in the affinity mask.
  explicit Workers(int limit = 0);
  Workers(const Workers&) = delete;
  Workers& operator=(const Workers&) = delete;
  ~Workers();

  int count() const;

  /// Calls `body(begin, end)` on ranges that together cover [0, size), of about `grain` or more.
  /// The first exception of any call ends the loop, and comes out here.
  void parallel_for(std::int64_t size, std::int64_t grain, Partition partition,
                    const std::function<void(std::int64_t, std::int64_t)>& body) const;

  /// The same for work whose cost may be very uneven. Threads take ever shorter ranges as they come
  /// free, and when none is left, the caller's thread calls `while_waiting` until the others end.
  void parallel_for_uneven(std::int64_t size,
                           const std::function<void(std::int64_t, std::int64_t)>& body,
                           const std::function<void()>& while_waiting) const;

 private:
  struct Arena;
  std::unique_ptr<Arena> arena_;
};

/// For a long body to call now and then. It leaves the body, by an exception, if the loop has ended
/// on another thread.
void leave_if_loop_failed();

}  // namespace crosscast::threads
