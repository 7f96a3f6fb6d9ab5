// The arithmetic of strided views, in 64 bits and without the element type.
#pragma once

#include <cstdint>
#include <stdexcept>
#include <utility>

#include "crosscast/view/detail/failure.hpp"
#include "crosscast/view/detail/integers.hpp"
#include "crosscast/view/indices.hpp"
#include "crosscast/view/shape.hpp"
#include "crosscast/view/strides.hpp"

namespace crosscast::detail::typed {

/// The largest offset that a view of T may hold. Its size in bytes stays under 2^62, so that sums
/// of two offsets, and an extent times its stride, need no overflow checks.
template <class T, class Offset>
inline constexpr std::int64_t offset_limit =
    lesser(largest<Offset>, largest<std::int64_t> / 2 / std::int64_t{sizeof(T)});

/// A checked Shape from extents that were worked out one by one.
template <int Rank>
CROSSCAST_HOST_DEVICE constexpr Shape<Rank> shape_from(const std::int64_t* extents) {
  return [extents]<int... Axes>(std::integer_sequence<int, Axes...>) {
    return Shape<Rank>{extents[Axes]...};
  }(std::make_integer_sequence<int, Rank>{});
}

/// `shape` with one axis cut to `extent`, which is no more than it had.
template <int Rank, class Index>
CROSSCAST_HOST_DEVICE constexpr Shape<Rank, Index> shortened(const Shape<Rank, Index>& shape,
                                                             int axis, std::int64_t extent) {
  Indices<Rank, Index> extents(Unchecked{}, shape.begin());
  extents[axis] = static_cast<Index>(extent);
  return {Unchecked{}, extents.begin()};
}

template <int Rank, int NewRank>
CROSSCAST_HOST_DEVICE constexpr void require_same_size(const Shape<Rank>& from,
                                                       const Shape<NewRank>& to) {
  if (from.size() != to.size()) {
    fail("cannot reshape ", from, " to ", to, ": they have ", from.size(), " and ", to.size(),
         " elements");
  }
}

/// A shape and its strides. Other than `reach_within`, the operations take it that the offsets
/// have been checked against `offset_limit`.
template <int Rank>
struct Layout {
  Shape<Rank> shape;
  Strides<Rank> strides;

  /// Whether an axis's stride ever leads to an element. If not, it may hold any value.
  CROSSCAST_HOST_DEVICE constexpr bool steps(int axis) const {
    return shape[axis] > 1 && shape.size() > 0;
  }

  /// Whether the lowest and the highest element are at most `limit` elements apart.
  CROSSCAST_HOST_DEVICE constexpr bool reach_within(std::int64_t limit) const {
    for (int axis = 0; axis < Rank; ++axis) {
      if (!steps(axis)) continue;
      if (!product_within(shape[axis] - 1, strides[axis], limit)) return false;
      limit -= (shape[axis] - 1) * distance(axis);
    }
    return true;
  }

  CROSSCAST_HOST_DEVICE constexpr bool is_contiguous() const {
    const auto dense = Strides<Rank>::row_major(shape);
    for (int axis = 0; axis < Rank; ++axis) {
      if (steps(axis) && strides[axis] != dense[axis]) return false;
    }
    return true;
  }

  /// The axes from the shortest stride to the longest, whatever its sign.
  CROSSCAST_HOST_DEVICE constexpr Indices<Rank> axes_by_stride() const {
    Indices<Rank> order;
    for (int axis = 0; axis < Rank; ++axis) {
      int place = 0;
      for (int other = 0; other < Rank; ++other) {
        const bool tie = distance(other) == distance(axis);
        if (tie ? other > axis : distance(other) < distance(axis)) ++place;
      }
      order[place] = axis;
    }
    return order;
  }

  /// Whether each stride clears all that the shorter ones reach, as in any slice or permutation of
  /// a dense array. No two elements then share an address, and sorting the axes sorts the elements.
  CROSSCAST_HOST_DEVICE constexpr bool is_nested() const {
    std::int64_t reach = 0;
    for (const std::int64_t entry : axes_by_stride()) {
      const auto axis = static_cast<int>(entry);
      if (steps(axis) && distance(axis) <= reach) return false;
      reach += (shape[axis] - 1) * distance(axis);
    }
    return true;
  }

  /// The offsets of the lowest and the highest element.
  CROSSCAST_HOST_DEVICE constexpr std::int64_t lowest() const { return extreme(-1); }
  CROSSCAST_HOST_DEVICE constexpr std::int64_t highest() const { return extreme(1); }

  /// The element that lies `offset` elements from the one at index zero.
  CROSSCAST_HOST_DEVICE constexpr Indices<Rank> indices_of(std::int64_t offset) const {
    if (!is_nested()) {
      fail("cannot turn an offset into indices: with strides ", strides, " the axes of shape ",
           shape, " repeat or interleave elements");
    }
    const bool in_range = shape.size() > 0 && lowest() <= offset && offset <= highest();
    std::int64_t rest = in_range ? offset - lowest() : 0;
    const Indices<Rank> order = axes_by_stride();
    Indices<Rank> indices;
    for (int place = Rank - 1; place >= 0; --place) {
      const auto axis = static_cast<int>(order[place]);
      if (!steps(axis)) continue;
      const std::int64_t count = lesser(rest / distance(axis), shape[axis] - 1);
      rest -= count * distance(axis);
      indices[axis] = strides[axis] > 0 ? count : shape[axis] - 1 - count;
    }
    if (!in_range || rest != 0) {
      fail<std::out_of_range>("shape ", shape, " with strides ", strides,
                              " has no element at offset ", offset);
    }
    return indices;
  }

  /// The same elements, in the same row-major order, under another shape.
  template <int NewRank>
  CROSSCAST_HOST_DEVICE constexpr Layout<NewRank> reshape(const Shape<NewRank>& to) const {
    require_same_size(shape, to);
    Layout<NewRank> result{to, Strides<NewRank>::row_major(to)};
    if (to.size() == 0) return result;

    // From the last axis on, old axes pour into an evenly spaced run and new axes draw from it.
    std::int64_t run = 1;
    std::int64_t stride = 1;
    int axis = Rank - 1;
    for (int new_axis = NewRank - 1; new_axis >= 0; --new_axis) {
      for (; axis >= 0 && run % to[new_axis] != 0; --axis) {
        if (!steps(axis)) continue;
        if (run == 1) stride = strides[axis];
        if (strides[axis] != stride * run) {
          fail("cannot reshape ", shape, " with strides ", strides, " to ", to,
               ": no strides describe the result; copy into a dense view first");
        }
        run *= shape[axis];
      }
      result.strides[new_axis] = stride;
      stride *= to[new_axis];
      run /= to[new_axis];
    }
    return result;
  }

  /// The same bytes, as elements of `to` bytes instead of `from`. The last axis changes length.
  CROSSCAST_HOST_DEVICE constexpr Layout resize_elements(std::int64_t from, std::int64_t to) const {
    const auto refuse = [&](const char* reason) {
      fail("cannot reinterpret shape ", shape, " with strides ", strides, " from ", from, "- to ",
           to, "-byte elements: ", reason);
    };
    const auto is_whole = [=](std::int64_t count) {
      return product_within(count, from, largest<std::int64_t>) && count * from % to == 0;
    };
    constexpr int last = Rank - 1;
    if (steps(last) && strides[last] != 1) refuse("the last axis is not contiguous");
    if (!is_whole(shape[last])) refuse("the last axis is not a whole number of them");

    Indices<Rank> extents(Unchecked{}, shape.begin());
    extents[last] = shape[last] * from / to;
    Layout result{shape_from<Rank>(extents.begin()), {}};
    result.strides[last] = 1;
    for (int axis = 0; axis < last; ++axis) {
      if (is_whole(strides[axis])) {
        result.strides[axis] = strides[axis] * from / to;
      } else if (steps(axis)) {
        refuse("a stride is not a whole number of them");
      }
    }
    return result;
  }

  /// The strides at some width. One that does not fit fails, unless it is never used.
  template <class Stride>
  CROSSCAST_HOST_DEVICE constexpr Strides<Rank, Stride> strides_as() const {
    Strides<Rank, Stride> result;
    for (int axis = 0; axis < Rank; ++axis) {
      if (steps(axis) || fits<Stride>(strides[axis])) {
        result[axis] = checked_cast<Stride>(strides[axis]);
      }
    }
    return result;
  }

 private:
  CROSSCAST_HOST_DEVICE constexpr std::int64_t distance(int axis) const {
    return steps(axis) ? greater(strides[axis], -strides[axis]) : 0;
  }

  CROSSCAST_HOST_DEVICE constexpr std::int64_t extreme(std::int64_t direction) const {
    std::int64_t offset = 0;
    for (int axis = 0; axis < Rank; ++axis) {
      if (steps(axis) && strides[axis] * direction > 0) offset += (shape[axis] - 1) * strides[axis];
    }
    return offset;
  }
};

template <class V>
CROSSCAST_HOST_DEVICE constexpr Layout<V::rank> layout_of(const V& view) {
  return {view.shape(), view.strides()};
}

}  // namespace crosscast::detail::typed
