// The shape of a copy, reduced to as few axes as its strides allow.
#pragma once

#include <cstdint>

#include <boost/container/static_vector.hpp>

#include "crosscast/dims.hpp"

namespace crosscast::detail {

enum class Side { source, destination };

struct Axis {
  std::int64_t extent;
  std::int64_t source_stride;
  std::int64_t destination_stride;
  std::int64_t index_stride;  ///< See xc_layout.

  std::int64_t& stride(Side side) {
    return side == Side::source ? source_stride : destination_stride;
  }
  std::int64_t stride(Side side) const {
    return side == Side::source ? source_stride : destination_stride;
  }
};

/// A non-empty set of positions, and where each lies in the source and in the destination.
struct Layout {
  /// Outermost first. There is room for one more than any array has.
  boost::container::static_vector<Axis, max_rank + 1> axes;
  std::int64_t source_offset = 0;
  std::int64_t destination_offset = 0;
  std::int64_t index_origin = 0;

  std::int64_t& offset(Side side) {
    return side == Side::source ? source_offset : destination_offset;
  }

  /// Moves the origin along an axis.
  void advance(const Axis& axis, std::int64_t steps) {
    source_offset += steps * axis.source_stride;
    destination_offset += steps * axis.destination_stride;
    index_origin += steps * axis.index_stride;
  }

  /// Drops axes of length one, makes one side's strides positive and descending, and merges
  /// neighbours that act as one axis. A lone element ends up with no axes.
  void simplify(Side leader = Side::destination);

  /// Whether a side's elements lie back to back in the order of the axes. Axes that repeat the
  /// source do not count against the source, and always count against the destination.
  bool is_dense(Side side, std::int64_t element_size) const;

  /// Gives a side the strides of a dense buffer that holds each source element once.
  void pack(Side side, std::int64_t element_size);

  /// Drops the axes that only repeat the source.
  void drop_repeats();

  std::int64_t lowest_index() const;
};

/// A layout cut into boxes. Each has all of the axes inside the one that is cut, a stretch of that
/// one, and a single position on those outside it.
class Boxes {
 public:
  /// The whole layout as one box.
  explicit Boxes(const Layout& layout) : layout_(layout) {}
  /// With `whole_repeats`, axes that only repeat the source stay whole wherever they are.
  Boxes(const Layout& layout, std::size_t cut_axis, std::int64_t stretch, bool whole_repeats);

  /// Boxes of at most `count` distinct source elements.
  static Boxes of_at_most(const Layout& layout, std::int64_t count);

  std::int64_t size() const { return size_; }
  Layout operator[](std::int64_t number) const;

 private:
  /// How much of an axis one box takes.
  std::int64_t stretch_of(std::size_t axis) const;

  const Layout& layout_;
  std::size_t cut_axes_ = 0;  ///< The cut axis and those outside it.
  std::int64_t stretch_ = 1;
  bool whole_repeats_ = false;
  std::int64_t size_ = 1;
};

}  // namespace crosscast::detail
