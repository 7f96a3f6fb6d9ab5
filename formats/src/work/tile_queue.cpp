#include "work/tile_queue.hpp"

#include <mutex>

#include "crosscast/sdk/detail/first_failure.hpp"
#include "threads/workers.hpp"

namespace crosscast::formats {
namespace {

/// Hands out every tensor's tiles in order, to any thread, and keeps the first value that did not
/// fit, however the tiles finish.
class TileQueue {
 public:
  struct Task {
    const OutputTensor* tensor;
    IterationSpace tile;
    std::int64_t elements_before;  ///< Those of the earlier tensors.
    std::int64_t input_bytes = 0;
  };

  TileQueue(std::span<const OutputTensor> tensors, std::int64_t buffer_size)
      : rest_(tensors), buffer_size_(buffer_size) {}

  /// After a failure it still gives the tiles that could hold an earlier one: when transposing, a
  /// later tile can have earlier rows.
  std::optional<Task> next() {
    const std::scoped_lock lock(mutex_);
    while (!rest_.empty() && element_count(rest_.front().source->shape) == 0)
      rest_ = rest_.subspan(1);
    if (rest_.empty()) return std::nullopt;

    const OutputTensor& tensor = rest_.front();
    const IterationSpace space = space_of(tensor);
    const sdk::detail::Tiling tiles = tiles_of(space, tile_capacity(tensor, buffer_size_));
    Task task{&tensor, space.within(tiles[next_tile_]), elements_before_};
    if (!failure_.could_be_at(elements_before_ + task.tile.offset(row_major))) return std::nullopt;

    const std::int64_t size = tensor.source->size_bytes;
    task.input_bytes = size / tiles.size() + (next_tile_ < size % tiles.size() ? 1 : 0);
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

}  // namespace

std::optional<TensorMisfit> for_each_tile(std::span<const OutputTensor> tensors,
                                          const Budget& budget,
                                          const std::function<TileWork()>& make_work,
                                          const std::function<void(std::int64_t bytes)>& on_done) {
  TileQueue queue(tensors, budget.buffer_size);
  const auto run = [&](std::int64_t /*begin*/, std::int64_t /*end*/) {
    const TileWork work = make_work();
    while (const std::optional<TileQueue::Task> task = queue.next()) {
      threads::leave_if_loop_failed();
      if (const auto misfit = work(*task->tensor, task->tile)) queue.report(*task, *misfit);
      on_done(task->input_bytes);
    }
  };
  threads::Workers().parallel_for(budget.workers, 1, threads::Partition::fixed, run);
  return queue.first_failure();
}

}  // namespace crosscast::formats
