#pragma once

#include <cstddef>
#include <cstdint>

#include "crosscast/abi.h"

namespace crosscast::cpu {

/// Sum k is that of the value at `carry`, if that is not null, and values 0 to k.
using RunningSumKernel = void (*)(const std::byte* carry, const std::byte* values,
                                  std::int64_t count, std::byte* sums);

/// Requires an integer dtype, float32 or float64.
RunningSumKernel running_sum_kernel(xc_dtype dtype);

}  // namespace crosscast::cpu
