#pragma once

#include <chrono>
#include <exception>

#include "crosscast/detail/export.hpp"

namespace crosscast::detail {

/// While it lives, long work on this thread calls `check` some twenty times a second. If that
/// throws, the work stops, with its destinations' elements unspecified, and the exception comes out
/// of it. The innermost one counts, and one with a null `check` shields its work from those around
/// it.
class CROSSCAST_API Interruptible {
 public:
  explicit Interruptible(void (*check)()) noexcept;
  Interruptible(const Interruptible&) = delete;
  Interruptible& operator=(const Interruptible&) = delete;
  ~Interruptible();

  /// Calls this thread's `check` if it is due, and says whether that has thrown.
  static bool is_interrupted() noexcept;
  /// Throws what it threw, once.
  static void rethrow_interruption();

 private:
  void (*check_)();
  Interruptible* outer_;
  std::chrono::nanoseconds next_check_{};  ///< Zero until the work first asks.
  std::exception_ptr interruption_;
};

}  // namespace crosscast::detail
