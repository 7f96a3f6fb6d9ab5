// Locks that a forked child never inherits in a held state. A child has only the thread that
// forked, so nobody there would ever release one that another thread held.
//
// Each shared object that includes this has its own copy of the state below.
#pragma once

#include <pthread.h>

#include <atomic>
#include <memory>
#include <mutex>

namespace crosscast::sdk::detail {
namespace fork_state {

inline std::mutex brief_mutex;
inline std::atomic<unsigned> generation = 0;

inline const int registration =
    ::pthread_atfork([] { brief_mutex.lock(); }, [] { brief_mutex.unlock(); },
                     [] {
                       ++generation;
                       brief_mutex.unlock();
                     });

}  // namespace fork_state

/// Whether this process was forked from one that had loaded this code.
inline bool is_forked_child() { return fork_state::generation != 0; }

/// Guards a few steps that change a container. `fork` waits for them, so a child finds it whole.
/// There is one such lock for all containers: while it is held, take no other, and call no plugin.
class BriefLock {
  std::scoped_lock<std::mutex> lock_{fork_state::brief_mutex};
};

/// Guards slow work, such as a compilation, which `fork` does not wait for. A child finds it free,
/// and must be able to do that work again: so the work's result is to be published last.
template <class Mutex = std::mutex>
class ForkSafeMutex {
 public:
  void lock() { in_this_process().lock(); }
  void unlock() { mutex_.unlock(); }
  void lock_shared() { in_this_process().lock_shared(); }
  void unlock_shared() { mutex_.unlock_shared(); }

 private:
  Mutex& in_this_process() {
    if (generation_ != fork_state::generation) {
      const BriefLock lock;
      if (generation_ != fork_state::generation) std::construct_at(&mutex_);
      generation_ = fork_state::generation.load();
    }
    return mutex_;
  }

  Mutex mutex_;
  std::atomic<unsigned> generation_ = fork_state::generation.load();
};

}  // namespace crosscast::sdk::detail
