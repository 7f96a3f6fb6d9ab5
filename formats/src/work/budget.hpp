#pragma once

#include <cstdint>
#include <span>

#include "crosscast/device.hpp"
#include "work/output_tensor.hpp"
#include "work/tiling.hpp"

namespace crosscast::formats {

/// What the work on some tensors may use. The workers' memory on the host comes to about 128 MiB at
/// most.
struct Budget {
  int workers;
  /// Each worker has two such buffers on the host, and two on any other device that converts.
  std::int64_t buffer_size;
};

Budget budget_for(std::span<const OutputTensor> tensors, const Device& device);

/// A tensor's elements, or if it stays packed its bytes. Unless it is transposed tile by tile, they
/// lie along one axis. Requires a tensor that is not empty.
IterationSpace space_of(const OutputTensor& tensor);

/// How many of those a tile has. Rows that are quantised are never split, so it may be more than a
/// buffer holds.
std::int64_t tile_capacity(const OutputTensor& tensor, std::int64_t buffer_size);

}  // namespace crosscast::formats
