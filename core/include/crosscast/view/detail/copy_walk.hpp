// The order in which a copy between two views visits their elements.
#pragma once

#include <cstdint>

#include "crosscast/sdk/detail/simplify.hpp"
#include "crosscast/view/detail/layout.hpp"

namespace crosscast::detail::typed {

/// Walks two layouts of one non-empty shape together, a row at a time, with rows as long as both
/// allow. If the destination is nested, its addresses rise throughout.
template <int Rank>
class CopyWalk {
 public:
  struct Row {
    std::int64_t extent;
    std::int64_t source_stride;
    std::int64_t destination_stride;
  };

  CROSSCAST_HOST_DEVICE constexpr CopyWalk(const Layout<Rank>& from, const Layout<Rank>& to) {
    for (int axis = 0; axis < Rank; ++axis) {
      extents_[axis] = to.shape[axis];
      strides_[source][axis] = from.strides[axis];
      strides_[destination][axis] = to.strides[axis];
    }
    sdk::detail::simplify(*this, destination);
    // A lone element counts as a gapless row.
    if (extents_[0] == 1) strides_[source][0] = strides_[destination][0] = 1;
  }

  CROSSCAST_HOST_DEVICE constexpr Row row() const {
    return {extents_[rank() - 1], strides_[source][rank() - 1], strides_[destination][rank() - 1]};
  }

  /// Whether the two layouts differ at most in where they start.
  CROSSCAST_HOST_DEVICE constexpr bool has_equal_strides() const {
    for (int axis = 0; axis < rank(); ++axis) {
      if (strides_[source][axis] != strides_[destination][axis]) return false;
    }
    return true;
  }

  /// Turns the walk around, so that it starts at what was its last element.
  CROSSCAST_HOST_DEVICE constexpr void reverse() {
    for (int axis = 0; axis < rank(); ++axis) sdk::detail::reverse_axis(*this, axis);
  }

  /// Calls `visit(source_offset, destination_offset)` for the start of each row.
  template <class Visit>
  CROSSCAST_HOST_DEVICE constexpr void for_each_row(Visit visit) const {
    std::int64_t indices[capacity]{};
    std::int64_t from = offsets_[source];
    std::int64_t to = offsets_[destination];
    for (bool more = true; more;) {
      visit(from, to);
      more = false;
      for (int axis = rank() - 2; axis >= 0 && !more; --axis) {
        more = indices[axis] + 1 < extents_[axis];
        const std::int64_t move = more ? 1 : -indices[axis];
        indices[axis] += move;
        from += move * strides_[source][axis];
        to += move * strides_[destination][axis];
      }
    }
  }

  // What simplify.hpp asks of a space. The bound on the rank lets compilers unroll.
  CROSSCAST_HOST_DEVICE constexpr int rank() const { return rank_ < capacity ? rank_ : capacity; }
  CROSSCAST_HOST_DEVICE constexpr void set_rank(int rank) { rank_ = rank; }
  CROSSCAST_HOST_DEVICE constexpr int operand_count() const { return 2; }
  CROSSCAST_HOST_DEVICE constexpr std::int64_t& extent(int axis) { return extents_[axis]; }
  CROSSCAST_HOST_DEVICE constexpr std::int64_t& stride(int operand, int axis) {
    return strides_[operand][axis];
  }
  CROSSCAST_HOST_DEVICE constexpr std::int64_t& offset(int operand) { return offsets_[operand]; }

 private:
  static constexpr int capacity = Rank > 0 ? Rank : 1;
  static constexpr int source = 0;
  static constexpr int destination = 1;

  int rank_ = Rank;
  std::int64_t extents_[capacity]{};
  std::int64_t strides_[2][capacity]{};
  std::int64_t offsets_[2]{};
};

}  // namespace crosscast::detail::typed
