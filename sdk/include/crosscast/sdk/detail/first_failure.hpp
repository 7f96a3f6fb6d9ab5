#pragma once

#include <atomic>
#include <cstdint>
#include <limits>
#include <mutex>
#include <optional>

namespace crosscast::sdk::detail {

/// The failure with the smallest index, among tiles that run in any order and on any threads.
template <class Failure>
class FirstFailure {
 public:
  /// Whether a failure at this index would be the first so far. A tile whose lowest index is not
  /// need not run.
  bool could_be_at(std::int64_t index) const {
    return index < index_.load(std::memory_order_relaxed);
  }
  bool found() const { return index_.load(std::memory_order_relaxed) != none; }

  void report(std::int64_t index, const Failure& failure) {
    const std::scoped_lock lock(mutex_);
    if (!could_be_at(index)) return;
    failure_ = failure;
    index_ = index;
  }

  /// Requires that the tiles have all ended.
  const std::optional<Failure>& get() const { return failure_; }

 private:
  static constexpr std::int64_t none = std::numeric_limits<std::int64_t>::max();

  std::atomic<std::int64_t> index_ = none;
  std::mutex mutex_;
  std::optional<Failure> failure_;
};

}  // namespace crosscast::sdk::detail
