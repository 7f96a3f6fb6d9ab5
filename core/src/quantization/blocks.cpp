#include "quantization/blocks.hpp"

#include <algorithm>

#include "crosscast/creation.hpp"

namespace crosscast::detail {
namespace {

Dims with_axis_split(const Dims& dims, std::size_t axis, std::int64_t outer, std::int64_t inner) {
  std::vector<std::int64_t> split(dims.begin(), dims.end());
  split[axis] = inner;
  split.insert(split.begin() + static_cast<std::ptrdiff_t>(axis), outer);
  return split;
}

/// `count` blocks of `length` elements each, from block number `first` on one axis.
BlockedArrays region_of(const BlockedArrays& arrays, std::size_t axis, std::int64_t first,
                        std::int64_t count, std::int64_t length) {
  const auto split = [&](const Array& array, std::int64_t start, std::int64_t inner) {
    return array.slice(static_cast<int>(axis), {start, start + count * inner})
        .reshape(with_axis_split(array.shape(), axis, count, inner));
  };
  const std::int64_t start = first * arrays.block[axis];
  return {split(arrays.values, start, length), split(arrays.codes, start, length),
          split(arrays.scales, first, 1), with_axis_split(arrays.block, axis, 1, length)};
}

}  // namespace

void for_each_region(const BlockedArrays& arrays,
                     const std::function<void(const BlockedArrays&)>& visit) {
  for (std::size_t axis = 0; axis < arrays.block.size(); ++axis) {
    const std::int64_t extent = arrays.codes.shape()[axis];
    const std::int64_t length = arrays.block[axis];
    if (length == 1 || length >= extent) continue;
    for_each_region(region_of(arrays, axis, 0, extent / length, length), visit);
    if (extent % length != 0)
      for_each_region(region_of(arrays, axis, extent / length, 1, extent % length), visit);
    return;
  }
  visit(arrays);
}

Dims block_axes(const Dims& block) {
  Dims axes;
  for (std::size_t axis = 0; axis < block.size(); ++axis) {
    if (block[axis] > 1) axes.push_back(static_cast<std::int64_t>(axis));
  }
  return axes;
}

std::optional<bool> call_kernel(const Kernel& kernel, const BlockedArrays& arrays, bool quantizes,
                                std::vector<Scalar> scalars) {
  // Blocks that are runs of equal length make one long row, however they were arranged.
  const Dims& shape = arrays.codes.shape();
  Dims planes{1, 1, arrays.codes.size()};
  Dims grid{1, 1, arrays.scales.size()};
  std::int64_t block_rows = 1;
  std::int64_t block_columns = arrays.codes.size() / arrays.scales.size();
  if (const std::size_t last = shape.size() - 1;
      shape.size() > 1 && arrays.scales.size() > 1 &&
      (arrays.block[last - 1] > 1 || shape[last] % arrays.block[last] != 0)) {
    planes = {-1, shape[last - 1], shape[last]};
    grid = {-1, arrays.scales.shape()[last - 1], arrays.scales.shape()[last]};
    block_rows = std::min(arrays.block[last - 1], shape[last - 1]);
    block_columns = std::min(arrays.block[last], shape[last]);
  }
  scalars.insert(scalars.begin(), {block_rows, block_columns});

  const Array values = arrays.values.reshape(planes);
  const Array codes = arrays.codes.reshape(planes);
  const Array scales = arrays.scales.reshape(grid);
  const Array is_sound = empty(codes.device(), {}, bool_);
  const std::optional<Device> runner =
      quantizes ? kernel.try_call({values}, {codes, scales, is_sound}, scalars)
                : kernel.try_call({codes, scales}, {values, is_sound}, scalars);
  return runner ? std::optional(is_sound.get<bool>({})) : std::nullopt;
}

bool rounds_correctly(const Device& device) {
  return std::ranges::none_of(device.info().features, [](const std::string& feature) {
    return feature == "flushes_subnormals" || feature == "approximates_division";
  });
}

}  // namespace crosscast::detail
