#include "operand.hpp"

#include <cstddef>
#include <cstdlib>
#include <numeric>
#include <ostream>

#include "crosscast/runtime.hpp"

namespace crosscast::conformance {
namespace {

template <class Factor>
std::int64_t product(const std::vector<SlicedAxis>& axes, Factor factor) {
  std::int64_t result = 1;
  for (const SlicedAxis& axis : axes) result *= factor(axis);
  return result;
}

std::int64_t stored_extent(const SlicedAxis& axis) { return axis.step == 0 ? 1 : axis.extent; }

/// The places from an axis's first element to its last.
std::int64_t reach(const SlicedAxis& axis) {
  return axis.extent == 0 ? 0 : (axis.extent - 1) * std::abs(axis.step);
}

Slice slice_of(const SlicedAxis& axis) {
  if (axis.step == 0) return {0, 1};
  if (axis.extent == 0) return {0, 0};
  return axis.step > 0 ? Slice{0, reach(axis) + 1, axis.step}
                       : Slice{reach(axis), std::nullopt, axis.step};
}

std::vector<int> block_order(const SlicedLayout& layout) {
  if (!layout.order.empty()) return layout.order;
  std::vector<int> order(layout.axes.size());
  std::iota(order.begin(), order.end(), 0);
  return order;
}

std::int64_t pitch(const OperandModel& operand) {
  return operand.dtype.size() + operand.placement.gap;
}

std::int64_t block_offset(const OperandModel& operand) {
  return guard_size + operand.placement.misalignment + operand.layout.start * pitch(operand);
}

/// In bytes.
struct Addressing {
  std::int64_t origin;
  Dims strides;
};

Addressing addressing_of(const OperandModel& operand) {
  const std::vector<int> order = block_order(operand.layout);
  Addressing result{block_offset(operand), operand.layout.shape()};
  std::int64_t block_stride = pitch(operand);
  for (std::size_t level = order.size(); level-- > 0;) {
    const SlicedAxis& axis = operand.layout.axes[order[level]];
    result.strides[order[level]] = axis.step * block_stride;
    if (axis.step < 0) result.origin += reach(axis) * block_stride;
    block_stride *= axis.places();
  }
  return result;
}

Array wrapped_view(const OperandModel& operand, const Array& buffer) {
  const auto [origin, strides] = addressing_of(operand);
  return buffer.device().runtime().wrap_bytes(
      static_cast<std::byte*>(buffer.mutable_data()) + origin, operand.dtype,
      operand.layout.shape(), strides);
}

Array sliced_view(const OperandModel& operand, const Array& buffer) {
  const SlicedLayout& layout = operand.layout;
  Dims block_shape;
  Dims level_of_axis = layout.shape();
  for (const int axis : block_order(layout)) {
    level_of_axis[axis] = std::ssize(block_shape);
    block_shape.push_back(layout.axes[axis].places());
  }

  Array view = buffer.offset(block_offset(operand), layout.block_size() * pitch(operand))
                   .reinterpret(operand.dtype)
                   .reshape(block_shape)
                   .permute(level_of_axis);
  for (int axis = 0; axis < view.rank(); ++axis) {
    view = view.slice(axis, slice_of(layout.axes[axis]));
  }
  return view.shape() == layout.shape() ? view : view.broadcast(layout.shape());
}

}  // namespace

std::int64_t SlicedAxis::places() const { return reach(*this) + 1 + padding; }

Dims SlicedLayout::shape() const {
  Dims extents;
  for (const SlicedAxis& axis : axes) extents.push_back(axis.extent);
  return extents;
}

std::int64_t SlicedLayout::size() const {
  return product(axes, [](const SlicedAxis& axis) { return axis.extent; });
}

std::int64_t SlicedLayout::stored_size() const { return product(axes, stored_extent); }

std::int64_t SlicedLayout::block_size() const {
  return product(axes, [](const SlicedAxis& axis) { return axis.places(); });
}

Dims SlicedLayout::index_at(std::int64_t position) const {
  Dims index = shape();
  for (std::size_t axis = axes.size(); axis-- > 0;) {
    index[axis] = position % axes[axis].extent;
    position /= axes[axis].extent;
  }
  return index;
}

SlicedLayout dense(std::int64_t length, std::int64_t start) {
  return {.axes = {SlicedAxis{length}}, .start = start};
}

Cursor::Cursor(const Dims& shape, const Dims& strides, std::int64_t origin) : value_(origin) {
  for (std::size_t axis = shape.size(); axis-- > 0;) {
    wheels_.push_back({shape[axis], strides[axis]});
  }
}

Cursor stored_positions(const SlicedLayout& layout) {
  Dims strides = layout.shape();
  std::int64_t stride = 1;
  for (std::size_t axis = layout.axes.size(); axis-- > 0;) {
    strides[axis] = layout.axes[axis].step == 0 ? 0 : stride;
    stride *= stored_extent(layout.axes[axis]);
  }
  return {layout.shape(), strides, 0};
}

std::int64_t OperandModel::buffer_size() const {
  return block_offset(*this) + layout.block_size() * pitch(*this) + guard_size;
}

Cursor OperandModel::offsets() const {
  const auto [origin, strides] = addressing_of(*this);
  return {layout.shape(), strides, origin};
}

Array OperandModel::view(const Array& buffer) const {
  return placement.is_host ? wrapped_view(*this, buffer) : sliced_view(*this, buffer);
}

std::ostream& operator<<(std::ostream& out, const OperandModel& operand) {
  const BufferPlacement& placement = operand.placement;
  const auto [origin, strides] = addressing_of(operand);
  if (placement.container.empty()) {
    out << (placement.is_host ? "host" : "device");
  } else {
    out << placement.container;
  }
  if (placement.device) out << " on " << *placement.device;
  return out << ' ' << operand.dtype << ' ' << operand.layout.shape() << " with byte strides "
             << strides << " from byte " << origin;
}

}  // namespace crosscast::conformance
