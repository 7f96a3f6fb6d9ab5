#include "copy/layout.hpp"

#include <algorithm>

#include "crosscast/sdk/detail/arithmetic.hpp"

namespace crosscast::detail {
namespace {

using sdk::detail::divide_up;

/// Whether one step on `outer` equals a whole pass along `inner`.
bool continues(const Axis& outer, const Axis& inner) {
  const auto follows = [&](std::int64_t Axis::* stride) {
    return outer.*stride - inner.*stride == (inner.extent - 1) * (inner.*stride);
  };
  return follows(&Axis::source_stride) && follows(&Axis::destination_stride) &&
         follows(&Axis::index_stride);
}

template <class Axes, class Predicate>
void remove_axes(Axes& axes, Predicate predicate) {
  axes.erase(std::remove_if(axes.begin(), axes.end(), predicate), axes.end());
}

}  // namespace

void Layout::simplify(Side leader) {
  remove_axes(axes, [](const Axis& axis) { return axis.extent == 1; });
  for (Axis& axis : axes) {
    if (axis.stride(leader) >= 0) continue;
    advance(axis, axis.extent - 1);
    axis = {axis.extent, -axis.source_stride, -axis.destination_stride, -axis.index_stride};
  }
  if (axes.size() < 2) return;

  std::sort(axes.begin(), axes.end(),
            [leader](const Axis& a, const Axis& b) { return a.stride(leader) > b.stride(leader); });
  std::size_t last = 0;
  for (std::size_t next = 1; next < axes.size(); ++next) {
    Axis axis = axes[next];
    if (continues(axes[last], axis)) {
      axis.extent *= axes[last].extent;
    } else {
      ++last;
    }
    axes[last] = axis;
  }
  axes.resize(last + 1);
}

bool Layout::is_dense(Side side, std::int64_t element_size) const {
  std::int64_t expected = element_size;
  for (std::size_t k = axes.size(); k-- > 0;) {
    if (axes[k].source_stride == 0) {
      if (side == Side::destination) return false;
      continue;
    }
    if (axes[k].stride(side) != expected) return false;
    expected *= axes[k].extent;
  }
  return true;
}

void Layout::pack(Side side, std::int64_t element_size) {
  std::int64_t stride = element_size;
  for (std::size_t k = axes.size(); k-- > 0;) {
    if (axes[k].source_stride == 0) continue;
    axes[k].stride(side) = stride;
    stride *= axes[k].extent;
  }
  offset(side) = 0;
}

void Layout::drop_repeats() {
  remove_axes(axes, [](const Axis& axis) { return axis.source_stride == 0; });
}

std::int64_t Layout::lowest_index() const {
  std::int64_t lowest = index_origin;
  for (const Axis& axis : axes) {
    lowest += std::min<std::int64_t>(0, (axis.extent - 1) * axis.index_stride);
  }
  return lowest;
}

Boxes::Boxes(const Layout& layout, std::size_t cut_axis, std::int64_t stretch, bool whole_repeats)
    : layout_(layout), cut_axes_(cut_axis + 1), stretch_(stretch), whole_repeats_(whole_repeats) {
  for (std::size_t k = 0; k < cut_axes_; ++k) {
    size_ *= divide_up(layout.axes[k].extent, stretch_of(k));
  }
}

Boxes Boxes::of_at_most(const Layout& layout, std::int64_t count) {
  for (std::size_t k = layout.axes.size(); k-- > 0;) {
    const Axis& axis = layout.axes[k];
    if (axis.source_stride == 0) continue;
    if (axis.extent > count) return {layout, k, count, /*whole_repeats=*/true};
    count /= axis.extent;
  }
  return Boxes(layout);
}

std::int64_t Boxes::stretch_of(std::size_t axis) const {
  if (whole_repeats_ && layout_.axes[axis].source_stride == 0) return layout_.axes[axis].extent;
  return axis + 1 == cut_axes_ ? stretch_ : 1;
}

Layout Boxes::operator[](std::int64_t number) const {
  Layout box = layout_;
  for (std::size_t k = cut_axes_; k-- > 0;) {
    Axis& axis = box.axes[k];
    const std::int64_t stretch = stretch_of(k);
    const std::int64_t pieces = divide_up(axis.extent, stretch);
    const std::int64_t start = number % pieces * stretch;
    number /= pieces;
    box.advance(axis, start);
    axis.extent = std::min(stretch, axis.extent - start);
  }
  remove_axes(box.axes, [](const Axis& axis) { return axis.extent == 1; });
  return box;
}

}  // namespace crosscast::detail
