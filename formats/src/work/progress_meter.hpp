#pragma once

#include <atomic>
#include <chrono>
#include <cstdint>
#include <filesystem>
#include <thread>
#include <utility>

#include "crosscast/formats/convert_file.hpp"
#include "io/file_error.hpp"

namespace crosscast::formats {

/// Counts the bytes that any thread has done, and passes the total on from the thread that made it.
/// Each function throws Error if the callback asks to stop.
class ProgressMeter {
 public:
  /// `outcome` is what that error says about `subject`.
  ProgressMeter(ProgressCallback callback, std::int64_t total, std::filesystem::path subject,
                const char* outcome = "was not written: the conversion was cancelled")
      : callback_(std::move(callback)),
        total_(total),
        subject_(std::move(subject)),
        outcome_(outcome) {}

  /// Gives whether it was time to pass the total on.
  bool add(std::int64_t bytes) {
    const std::int64_t done = done_ += bytes;
    if (std::this_thread::get_id() != owner_) return false;
    if (done - last_done_ < report_bytes && Clock::now() - last_time_ < report_interval)
      return false;
    report();
    return true;
  }

  void report() {
    last_time_ = Clock::now();
    last_done_ = done_;
    if (callback_ && !callback_({last_done_, total_}))
      fail(ErrorCode::cancelled, subject_, outcome_);
  }

 private:
  using Clock = std::chrono::steady_clock;
  static constexpr std::int64_t report_bytes = 8 << 20;
  static constexpr std::chrono::milliseconds report_interval{50};

  ProgressCallback callback_;
  std::int64_t total_;
  std::filesystem::path subject_;
  const char* outcome_;
  std::atomic<std::int64_t> done_ = 0;
  std::thread::id owner_ = std::this_thread::get_id();
  std::int64_t last_done_ = 0;
  Clock::time_point last_time_ = Clock::now();
};

}  // namespace crosscast::formats
