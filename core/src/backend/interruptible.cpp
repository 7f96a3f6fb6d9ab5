#include "crosscast/detail/interruptible.hpp"

#include <ctime>
#include <utility>

namespace crosscast::detail {
namespace {

using namespace std::chrono_literals;

/// A check may have to wait for a lock, such as Python's.
constexpr auto check_interval = 50ms;

thread_local Interruptible* innermost = nullptr;

/// It is right to a few milliseconds, and much quicker to read than std::chrono's clocks.
std::chrono::nanoseconds coarse_time() {
  timespec now{};
  ::clock_gettime(CLOCK_MONOTONIC_COARSE, &now);
  return std::chrono::seconds(now.tv_sec) + std::chrono::nanoseconds(now.tv_nsec);
}

}  // namespace

Interruptible::Interruptible(void (*check)()) noexcept
    : check_(check), outer_(std::exchange(innermost, this)) {}

Interruptible::~Interruptible() { innermost = outer_; }

bool Interruptible::is_interrupted() noexcept {
  Interruptible* const self = innermost;
  if (self == nullptr || self->check_ == nullptr) return false;
  if (self->interruption_) return true;
  const std::chrono::nanoseconds now = coarse_time();
  if (now < self->next_check_) return false;

  const bool has_just_begun = std::exchange(self->next_check_, now + check_interval) == 0ns;
  if (has_just_begun) return false;
  try {
    const Interruptible shield(nullptr);
    self->check_();
    return false;
  } catch (...) {
    self->interruption_ = std::current_exception();
    return true;
  }
}

void Interruptible::rethrow_interruption() {
  if (innermost != nullptr && innermost->interruption_) {
    std::rethrow_exception(std::exchange(innermost->interruption_, nullptr));
  }
}

}  // namespace crosscast::detail
