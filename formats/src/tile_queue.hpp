#pragma once

#include <cstdint>
#include <optional>
#include <span>

#include "misfit.hpp"
#include "tensor.hpp"
#include "tiling.hpp"

namespace crosscast::formats {

/// Hands out every tensor's tiles in order, and keeps the first value that did not fit, however the
/// tiles finish. It takes no lock of its own.
class TileQueue {
 public:
  struct Task {
    const OutputTensor* tensor;
    Tile tile;
  };

  struct Failure {
    const OutputTensor* tensor;
    Misfit misfit;
  };

  TileQueue(std::span<const OutputTensor> tensors, std::int64_t buffer_size)
      : rest_(tensors), buffer_size_(buffer_size) {}

  /// After a failure it still gives the tiles that could hold an earlier one: when transposing, a
  /// later tile can have earlier rows.
  std::optional<Task> next();
  void report(const Failure& failure);
  const std::optional<Failure>& first_failure() const { return first_failure_; }

 private:
  bool precedes_failure(const OutputTensor* tensor, std::int64_t position) const;

  std::span<const OutputTensor> rest_;  ///< The current tensor is the first.
  std::int64_t buffer_size_;
  std::optional<Tiling> tiling_;
  std::int64_t next_tile_ = 0;
  std::optional<Failure> first_failure_;
};

}  // namespace crosscast::formats
