#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "array/array_state.hpp"

namespace crosscast::detail {

enum class Overlap {
  none,
  possible,  ///< The bytes that the two reach intersect, though their elements may interleave.
  identical  ///< The same elements, of the same dtype, in the same order.
};

Overlap overlap_of(const ArrayState& a, const ArrayState& b);

/// The same, but it gives `none` for arrays that each keep to their own part of every row, as two
/// columns of a matrix do.
Overlap overlap_of_elements(const ArrayState& a, const ArrayState& b);

/// By that test. An empty array shares none.
bool may_share_bytes(const Array& a, const Array& b);

/// Sorts arrays into groups, in about linear time, so that any two which share a byte meet in one.
/// A group has their positions in the list, in rising order. Null arrays share nothing.
std::vector<std::vector<std::size_t>> overlap_groups(std::span<const ArrayState* const> arrays);

/// Whether two of an array's elements share a byte. Exact, except that it gives up and says yes on
/// strides so tangled that the search would take long.
bool overlaps_itself(const ArrayState& array);

}  // namespace crosscast::detail
