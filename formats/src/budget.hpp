#pragma once

#include <cstdint>
#include <span>

#include "crosscast/device.hpp"
#include "tensor.hpp"

namespace crosscast::formats {

/// What a conversion may use. Each worker has two buffers on the host, and two on any other device
/// that converts. Those on the host come to at most 128 MiB.
struct Budget {
  int workers;
  std::int64_t buffer_size;
};

Budget budget_for(std::span<const OutputTensor> tensors, const Device& device);

}  // namespace crosscast::formats
