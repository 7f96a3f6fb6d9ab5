#include "convert_tensors.hpp"

#include <algorithm>
#include <atomic>
#include <chrono>
#include <mutex>
#include <optional>
#include <thread>

#include "budget.hpp"
#include "crosscast/runtime.hpp"
#include "crosscast/sdk/detail/first_failure.hpp"
#include "threads/workers.hpp"
#include "tile_converter.hpp"

namespace crosscast::formats {
namespace {

struct TensorMisfit {
  const InputTensor* tensor;
  Misfit misfit;
};

/// Hands out every tensor's tiles in order, to any thread, and keeps the first value that did not
/// fit, however the tiles finish.
class TileQueue {
 public:
  struct Task {
    const OutputTensor* tensor;
    IterationSpace tile;
    std::int64_t elements_before;  ///< Those of the earlier tensors.
  };

  TileQueue(std::span<const OutputTensor> tensors, std::int64_t buffer_size)
      : rest_(tensors), buffer_size_(buffer_size) {}

  /// After a failure it still gives the tiles that could hold an earlier one: when transposing, a
  /// later tile can have earlier rows.
  std::optional<Task> next() {
    const std::scoped_lock lock(mutex_);
    while (!rest_.empty() && rest_.front().size_bytes() == 0) rest_ = rest_.subspan(1);
    if (rest_.empty()) return std::nullopt;

    const OutputTensor& tensor = rest_.front();
    const IterationSpace space = space_of(tensor);
    const sdk::detail::Tiling tiles = tiles_of(space, tile_capacity(tensor, buffer_size_));
    Task task{&tensor, space.within(tiles[next_tile_]), elements_before_};
    if (!failure_.could_be_at(elements_before_ + task.tile.offset(row_major))) return std::nullopt;

    if (++next_tile_ == tiles.size()) {
      rest_ = rest_.subspan(1);
      next_tile_ = 0;
      elements_before_ += space.size();
    }
    return task;
  }

  void report(const Task& task, const Misfit& misfit) {
    failure_.report(task.elements_before + misfit.position, {task.tensor->source, misfit});
  }
  const std::optional<TensorMisfit>& first_failure() const { return failure_.get(); }

 private:
  std::mutex mutex_;
  std::span<const OutputTensor> rest_;  ///< The current tensor is the first.
  std::int64_t buffer_size_;
  std::int64_t next_tile_ = 0;
  std::int64_t elements_before_ = 0;
  sdk::detail::FirstFailure<TensorMisfit> failure_;
};

/// Counts the bytes that any thread has done, and tells the thread that made it when there is news.
class ProgressMeter {
 public:
  /// Gives the total, if it is time for this thread to pass it on.
  std::optional<std::int64_t> add(std::int64_t bytes) {
    const std::int64_t done = done_ += bytes;
    if (std::this_thread::get_id() != owner_) return std::nullopt;
    const Clock::time_point now = Clock::now();
    if (done - last_done_ < report_bytes && now - last_time_ < report_interval) return std::nullopt;
    last_time_ = now;
    return last_done_ = done;
  }

 private:
  using Clock = std::chrono::steady_clock;
  static constexpr std::int64_t report_bytes = 8 << 20;
  static constexpr std::chrono::milliseconds report_interval{50};

  std::atomic<std::int64_t> done_ = 0;
  std::thread::id owner_ = std::this_thread::get_id();
  std::int64_t last_done_ = 0;
  Clock::time_point last_time_ = Clock::now();
};

}  // namespace

void convert_tensors(std::span<const OutputTensor> tensors, const InputFile& input,
                     const OutputFile& output, const Device& device, const Conversion& conversion,
                     const std::function<void(std::int64_t bytes_done)>& on_progress) {
  const Budget budget = budget_for(tensors, device);
  // Transposed tiles share pages, which would go to the disk once for each.
  const bool flushes_early = std::ranges::none_of(
      tensors, [](const OutputTensor& tensor) { return needs_transposing(*tensor.source); });

  TileQueue queue(tensors, budget.buffer_size);
  ProgressMeter meter;
  const auto work = [&](std::int64_t /*begin*/, std::int64_t /*end*/) {
    TileConverter converter(input, output, device, conversion, budget.buffer_size);
    while (const std::optional<TileQueue::Task> task = queue.next()) {
      threads::leave_if_loop_failed();
      if (const auto misfit = converter.convert(*task->tensor, task->tile)) {
        queue.report(*task, *misfit);
      }
      if (const auto done = meter.add(input_size(*task->tensor, task->tile))) {
        on_progress(*done);
        if (flushes_early) output.start_flush();
      }
    }
  };
  threads::Workers().parallel_for(budget.workers, 1, threads::Partition::fixed, work);

  if (const std::optional<TensorMisfit>& failure = queue.first_failure()) {
    throw_misfit(device.runtime().cpu(), failure->misfit, *failure->tensor, conversion.mode,
                 input.path());
  }
}

}  // namespace crosscast::formats
