#include "workers.hpp"

#include <algorithm>
#include <chrono>
#include <condition_variable>
#include <exception>
#include <mutex>
#include <optional>
#include <stop_token>
#include <string>
#include <system_error>
#include <thread>
#include <vector>

#include "budget.hpp"
#include "crosscast/error.hpp"
#include "tile_converter.hpp"
#include "tile_queue.hpp"

namespace crosscast::formats {
namespace {

/// The calling thread wakes after this many input bytes, or after this long.
constexpr std::int64_t wake_bytes = 8 << 20;
constexpr std::chrono::milliseconds wake_interval{50};

/// Threads that each take a tile, convert it and come back for the next. Destroying it stops them
/// after their current tiles.
class Workers {
 public:
  /// Starts a thread for each converter.
  Workers(TileQueue& queue, std::span<TileConverter> converters)
      : queue_(queue), running_(std::ssize(converters)) {
    try {
      for (TileConverter& converter : converters) {
        threads_.emplace_back(
            [this, &converter](const std::stop_token& stop) { work(converter, stop); });
      }
    } catch (const std::system_error& error) {
      throw Error(ErrorCode::out_of_memory, std::string("cannot start a thread: ") + error.what());
    }
  }

  /// Waits a while, and returns the input bytes done so far, or nothing once every thread has
  /// finished. Rethrows what one of them threw.
  std::optional<std::int64_t> wait() {
    std::unique_lock lock(mutex_);
    wake_.wait_for(lock, wake_interval, [this] { return has_news(); });
    if (error_) std::rethrow_exception(error_);
    if (running_ == 0) return std::nullopt;
    bytes_told_ = bytes_done_;
    return bytes_done_;
  }

 private:
  bool has_news() const { return running_ == 0 || bytes_done_ - bytes_told_ >= wake_bytes; }

  void work(TileConverter& converter, const std::stop_token& stop) {
    std::exception_ptr error;
    try {
      while (!stop.stop_requested()) {
        const std::optional<TileQueue::Task> task = take();
        if (!task) break;
        finish(*task, converter.convert(*task->tensor, task->tile));
      }
    } catch (...) {
      error = std::current_exception();
    }
    const std::scoped_lock lock(mutex_);
    if (!error_) error_ = error;
    --running_;
    wake_.notify_one();
  }

  std::optional<TileQueue::Task> take() {
    const std::scoped_lock lock(mutex_);
    return error_ ? std::nullopt : queue_.next();
  }

  void finish(const TileQueue::Task& task, const std::optional<Misfit>& misfit) {
    const std::scoped_lock lock(mutex_);
    if (misfit) queue_.report({task.tensor, *misfit});
    bytes_done_ += input_size(*task.tensor, task.tile);
    if (has_news()) wake_.notify_one();
  }

  std::mutex mutex_;  ///< For everything below but the threads.
  std::condition_variable wake_;
  TileQueue& queue_;
  std::int64_t running_;
  std::int64_t bytes_done_ = 0;
  std::int64_t bytes_told_ = 0;
  std::exception_ptr error_;
  std::vector<std::jthread> threads_;  ///< Last, so that they are joined before the rest goes.
};

}  // namespace

void convert_tensors(std::span<const OutputTensor> tensors, const InputFile& input,
                     const OutputFile& output, const Device& device, Mode mode,
                     const std::function<void(std::int64_t bytes_done)>& on_progress) {
  const Budget budget = budget_for(tensors, device);
  std::vector<TileConverter> converters;
  converters.reserve(budget.workers);
  while (std::ssize(converters) < budget.workers) {
    converters.emplace_back(input, output, device, mode, budget.buffer_size);
  }

  // Transposed tiles share pages, which would go to the disk once for each.
  const bool flushes_early = std::ranges::none_of(
      tensors, [](const OutputTensor& tensor) { return needs_transposing(*tensor.source); });

  TileQueue queue(tensors, budget.buffer_size);
  Workers workers(queue, converters);
  while (const std::optional<std::int64_t> bytes_done = workers.wait()) {
    on_progress(*bytes_done);
    if (flushes_early) output.start_flush();
  }
  if (const std::optional<TileQueue::Failure>& failure = queue.first_failure()) {
    throw_misfit(failure->misfit, *failure->tensor->source, mode, input.path());
  }
}

}  // namespace crosscast::formats
