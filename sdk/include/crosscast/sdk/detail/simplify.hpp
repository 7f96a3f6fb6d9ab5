// The one way in which axes are sorted and merged. It also runs in kernels and at compile time, for
// the typed views, so it uses nothing of the standard library.
#pragma once

#include <cstdint>

#include "crosscast/sdk/detail/host_device.hpp"

namespace crosscast::sdk::detail {

// A `Space` has the functions `rank()`, `set_rank(rank)` and `operand_count()`, and gives
// references from `extent(axis)`, `stride(operand, axis)` and `offset(operand)`. Its axes come
// outermost first, and it has room for at least one.

/// Makes an axis run from its last position to its first.
template <class Space>
CROSSCAST_HOST_DEVICE constexpr void reverse_axis(Space& space, int axis) {
  for (int operand = 0; operand < space.operand_count(); ++operand) {
    std::int64_t& stride = space.stride(operand, axis);
    space.offset(operand) += (space.extent(axis) - 1) * stride;
    stride = -stride;
  }
}

template <class Space>
CROSSCAST_HOST_DEVICE constexpr void swap_axes(Space& space, int first, int second) {
  if (first == second) return;
  const auto swap = [](std::int64_t& a, std::int64_t& b) {
    const std::int64_t old_a = a;
    a = b;
    b = old_a;
  };
  swap(space.extent(first), space.extent(second));
  for (int operand = 0; operand < space.operand_count(); ++operand) {
    swap(space.stride(operand, first), space.stride(operand, second));
  }
}

/// Whether one step on `outer` goes as far as a whole pass along `inner`, for every operand.
template <class Space>
CROSSCAST_HOST_DEVICE constexpr bool act_as_one_axis(Space& space, int outer, int inner) {
  for (int operand = 0; operand < space.operand_count(); ++operand) {
    // The whole pass may overflow where the distance to its last position does not.
    const std::int64_t stride = space.stride(operand, inner);
    if (space.stride(operand, outer) - stride != (space.extent(inner) - 1) * stride) return false;
  }
  return true;
}

/// Describes the same positions by as few axes as can be, in the order of one operand's memory: the
/// leader's strides end up descending and not negative. A lone position keeps one axis, on which
/// every stride is zero. Requires a space that is not empty.
///
/// With the extents [3, 1, 4], a leader's strides [-1, 9, 3] and another operand's [-2, 0, 6], the
/// second axis goes, the first is reversed and moves inward, and then the two merge: the extents
/// become [12], and the strides [1] and [2].
template <class Space>
CROSSCAST_HOST_DEVICE constexpr void simplify(Space& space, int leader) {
  int sorted = 0;
  for (int axis = 0; axis < space.rank(); ++axis) {
    if (space.extent(axis) == 1) continue;
    if (space.stride(leader, axis) < 0) reverse_axis(space, axis);
    swap_axes(space, sorted, axis);
    for (int k = sorted++; k > 0 && space.stride(leader, k - 1) < space.stride(leader, k); --k) {
      swap_axes(space, k - 1, k);
    }
  }
  if (sorted == 0) {
    space.extent(0) = 1;
    for (int operand = 0; operand < space.operand_count(); ++operand) space.stride(operand, 0) = 0;
  }

  int last = 0;
  for (int axis = 1; axis < sorted; ++axis) {
    if (act_as_one_axis(space, last, axis)) {
      space.extent(axis) *= space.extent(last);
    } else {
      ++last;
    }
    swap_axes(space, last, axis);
  }
  space.set_rank(last + 1);
}

}  // namespace crosscast::sdk::detail
