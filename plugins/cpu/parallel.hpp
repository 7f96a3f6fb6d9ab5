#pragma once

#include <cstdint>
#include <functional>
#include <memory>

namespace crosscast::cpu {

enum class Sharing {
  fixed,    ///< One equal part for each thread.
  balanced  ///< A thread that is done takes over part of another's work.
};

/// The one way by which work reaches other threads.
class Workers {
 public:
  /// With no limit, work runs in the caller's oneTBB arena, which by default has one thread for
  /// each CPU in the affinity mask.
  explicit Workers(int limit);
  Workers(const Workers&) = delete;
  Workers& operator=(const Workers&) = delete;
  ~Workers();

  int count() const;

  /// Calls `body(begin, end)` on ranges that together cover [0, size), of about `grain` or more.
  void run(std::int64_t size, std::int64_t grain, Sharing sharing,
           const std::function<void(std::int64_t, std::int64_t)>& body) const;

 private:
  struct Arena;
  std::unique_ptr<Arena> arena_;
};

}  // namespace crosscast::cpu
