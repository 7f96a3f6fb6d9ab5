// Locks that a forked child never inherits in a held state. A child has only the thread that
// forked, so nobody there would ever release one that another thread held.
//
// Each shared object that includes this has its own copy of the state below.
#pragma once

#include <pthread.h>

#include <atomic>
#include <chrono>
#include <memory>
#include <mutex>

namespace crosscast::sdk::detail {
namespace fork_state {

inline std::mutex brief_mutex;
inline std::atomic<unsigned> generation = 0;

inline std::timed_mutex load_mutex;
inline thread_local bool is_loading = false;
inline thread_local bool fork_holds_load_mutex = false;

/// A fork may already hold the locks of other shared objects, and the library that is being loaded
/// may want one of them, if only to fork in its turn. So the wait must have an end.
inline constexpr std::chrono::seconds longest_wait_for_load{5};

inline void lock_all() {
  // On the steady clock, ThreadSanitizer would take this for a wait without end.
  const auto deadline = std::chrono::system_clock::now() + longest_wait_for_load;
  fork_holds_load_mutex = !is_loading && load_mutex.try_lock_until(deadline);
  brief_mutex.lock();
}

inline void unlock_all() {
  brief_mutex.unlock();
  if (fork_holds_load_mutex) load_mutex.unlock();
}

inline const int registration = ::pthread_atfork(lock_all, unlock_all, [] {
  ++generation;
  if (!is_loading && !fork_holds_load_mutex) std::construct_at(&load_mutex);
  unlock_all();
});

}  // namespace fork_state

/// Whether this process was forked from one that had loaded this code.
inline bool is_forked_child() { return fork_state::generation != 0; }

/// Guards a few steps that change a container. `fork` waits for them, so a child finds it whole.
/// There is one such lock for all containers: while it is held, take no other, and call no plugin.
class BriefLock {
  std::scoped_lock<std::mutex> lock_{fork_state::brief_mutex};
};

/// Makes another thread's `fork` wait while a library is loaded, so that a child does not find it
/// half there. The library's own constructors may fork.
class LoadLock {
 public:
  LoadLock() { fork_state::is_loading = true; }
  ~LoadLock() { fork_state::is_loading = false; }

 private:
  std::scoped_lock<std::timed_mutex> lock_{fork_state::load_mutex};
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
