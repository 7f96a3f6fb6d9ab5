// The order in which a copy between two views visits their elements.
#pragma once

#include <cstdint>

#include "crosscast/view/detail/layout.hpp"

namespace crosscast::detail::typed {

/// Walks two layouts of one non-empty shape together, a row at a time, with rows as long as both
/// allow. If the destination is nested, its addresses rise throughout.
template <int Rank>
class CopyWalk {
 public:
  struct Axis {
    std::int64_t extent = 1;
    std::int64_t source_stride = 1;
    std::int64_t destination_stride = 1;
  };

  CROSSCAST_HOST_DEVICE constexpr CopyWalk(const Layout<Rank>& source,
                                           const Layout<Rank>& destination) {
    for (const std::int64_t entry : destination.axes_by_stride()) {
      const auto next = static_cast<int>(entry);
      if (!destination.steps(next)) continue;
      Axis axis{destination.shape[next], source.strides[next], destination.strides[next]};
      if (axis.destination_stride < 0) flip(axis);
      if (count_ > 0 && continues(axes_[count_ - 1], axis)) {
        axes_[count_ - 1].extent *= axis.extent;
      } else {
        axes_[count_++] = axis;
      }
    }
  }

  CROSSCAST_HOST_DEVICE constexpr Axis row() const { return axes_[0]; }

  /// Whether the two layouts differ at most in where they start.
  CROSSCAST_HOST_DEVICE constexpr bool has_equal_strides() const {
    for (const Axis& axis : axes_) {
      if (axis.source_stride != axis.destination_stride) return false;
    }
    return true;
  }

  /// Turns the walk around, so that it starts at what was its last element.
  CROSSCAST_HOST_DEVICE constexpr void reverse() {
    for (Axis& axis : axes_) flip(axis);
  }

  /// Calls `visit(source_offset, destination_offset)` for the start of each row.
  template <class Visit>
  CROSSCAST_HOST_DEVICE constexpr void for_each_row(Visit visit) const {
    std::int64_t indices[capacity]{};
    std::int64_t source = source_start_;
    std::int64_t destination = destination_start_;
    for (bool more = true; more;) {
      visit(source, destination);
      more = false;
      for (int place = 1; place < capacity && !more; ++place) {
        const Axis& axis = axes_[place];
        more = indices[place] + 1 < axis.extent;
        const std::int64_t move = more ? 1 : -indices[place];
        indices[place] += move;
        source += move * axis.source_stride;
        destination += move * axis.destination_stride;
      }
    }
  }

 private:
  static constexpr int capacity = Rank > 0 ? Rank : 1;

  CROSSCAST_HOST_DEVICE static constexpr bool continues(const Axis& inner, const Axis& outer) {
    return outer.source_stride == inner.source_stride * inner.extent &&
           outer.destination_stride == inner.destination_stride * inner.extent;
  }

  CROSSCAST_HOST_DEVICE constexpr void flip(Axis& axis) {
    source_start_ += (axis.extent - 1) * axis.source_stride;
    destination_start_ += (axis.extent - 1) * axis.destination_stride;
    axis = {axis.extent, -axis.source_stride, -axis.destination_stride};
  }

  Axis axes_[capacity]{};  // The row first. Those past `count_` have length one.
  int count_ = 0;
  std::int64_t source_start_ = 0;
  std::int64_t destination_start_ = 0;
};

}  // namespace crosscast::detail::typed
