#include "tile_queue.hpp"

#include <utility>

#include "tile_converter.hpp"

namespace crosscast::formats {

std::optional<TileQueue::Task> TileQueue::next() {
  while (!rest_.empty() && rest_.front().size_bytes() == 0) rest_ = rest_.subspan(1);
  if (rest_.empty()) return std::nullopt;

  if (!tiling_) tiling_ = tiling_for(rest_.front(), buffer_size_);
  Task task{&rest_.front(), (*tiling_)[next_tile_]};
  if (!precedes_failure(task.tensor, task.tile.first_position())) return std::nullopt;

  if (++next_tile_ == tiling_->size()) {
    rest_ = rest_.subspan(1);
    tiling_.reset();
    next_tile_ = 0;
  }
  return task;
}

void TileQueue::report(const Failure& failure) {
  if (precedes_failure(failure.tensor, failure.misfit.position)) first_failure_ = failure;
}

bool TileQueue::precedes_failure(const OutputTensor* tensor, std::int64_t position) const {
  return !first_failure_ || std::pair(tensor, position) <
                                std::pair(first_failure_->tensor, first_failure_->misfit.position);
}

}  // namespace crosscast::formats
