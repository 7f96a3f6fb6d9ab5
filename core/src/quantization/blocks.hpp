// Values, codes and scales side by side, in the forms that expressions and kernels take.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <vector>

#include "crosscast/array.hpp"
#include "crosscast/detail/scaled_blocks.hpp"
#include "crosscast/kernel.hpp"

namespace crosscast::detail {

/// Views in which each block is whole and has axes of its own, on which the scales have the extent
/// one. A [200, 256] matrix in squares of 128 gives [1, 128, 2, 128], and [1, 72, 2, 128] for its
/// edge.
void for_each_region(const BlockedArrays& arrays,
                     const std::function<void(const BlockedArrays&)>& visit);

/// The axes on which a block is longer than one.
Dims block_axes(const Dims& block);

/// Calls a named kernel of the codes' device with the three arrays as [planes, rows, columns], and
/// `scalars` after the block's extents. Requires contiguous arrays. Gives the kernel's `is_sound`,
/// or nothing if it declined.
std::optional<bool> call_kernel(const Kernel& kernel, const BlockedArrays& arrays, bool quantizes,
                                std::vector<Scalar> scalars);

/// Whether the device's float32 arithmetic is that of IEEE 754, which the same bits depend on.
bool rounds_correctly(const Device& device);

}  // namespace crosscast::detail
