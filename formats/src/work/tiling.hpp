// Cuts a tensor that is too large for memory into tiles, each of which lies in long runs whether it
// is stored in row-major or in column-major order. With one axis they are plain chunks.
#pragma once

#include <cstdint>
#include <functional>

#include "crosscast/dims.hpp"
#include "crosscast/sdk/detail/iteration_space.hpp"

namespace crosscast::formats {

using sdk::detail::IterationSpace;

/// The operands of a tensor's space, which count elements. An input is in the first order, and an
/// output in the second.
enum Order { column_major, row_major };

Dims reversed(Dims dims);

/// Requires at least one axis, and no extent of zero.
IterationSpace in_both_orders(const Dims& shape);

/// Tiles in the order of their first row-major positions. Requires room for one element at least.
sdk::detail::Tiling tiles_of(const IterationSpace& space, std::int64_t max_elements);

/// Where the element at an index within a tile comes in the tensor's row-major order.
std::int64_t position_of(const IterationSpace& tile, const Dims& index);

/// Visits, in order, each run of a tile's elements that is unbroken in one order of the tensor.
void for_each_run(IterationSpace tile, Order order,
                  const std::function<void(std::int64_t position, std::int64_t length)>& visit);

}  // namespace crosscast::formats
