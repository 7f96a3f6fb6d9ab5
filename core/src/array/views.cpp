// Other ways to look at an array's storage.
#include <algorithm>
#include <optional>
#include <utility>
#include <vector>

#include "array/array_state.hpp"
#include "crosscast/detail/wording.hpp"
#include "crosscast/error.hpp"
#include "crosscast/sdk/detail/iteration_space.hpp"
#include "values/complex.hpp"
#include "values/dtype_catalog.hpp"

namespace crosscast {
namespace {

using detail::ArrayState;
using detail::ArrayView;
using detail::make_array;
using detail::resolve_axis;

[[noreturn]] void refuse(const ArrayView& array, const std::string& action,
                         const detail::Wording& reason) {
  throw detail::Worded<>(ErrorCode::invalid_argument,
                         "cannot " + action + " (the array is " + std::string(array.dtype.name()) +
                             to_string(array.shape) + " with byte strides " +
                             to_string(array.strides) + "): " + reason);
}

/// Moves a view's origin along an axis. An empty view has no element to move to, and stays.
void advance(ArrayView& view, std::size_t axis, std::int64_t steps) {
  if (std::ranges::count(view.shape, 0) == 0) view.offset += steps * view.strides[axis];
}

void apply_slice(ArrayView& view, std::size_t axis, const Slice& range) {
  if (range.step == 0) refuse(view, "slice with a step of 0", "a step must move");
  const std::int64_t extent = view.shape[axis];
  const bool forward = range.step > 0;
  const std::int64_t low = forward ? 0 : -1;
  const std::int64_t high = forward ? extent : extent - 1;
  const auto bound = [&](std::optional<std::int64_t> given, std::int64_t otherwise) {
    return given ? std::clamp(*given < 0 ? *given + extent : *given, low, high) : otherwise;
  };
  const std::int64_t start = bound(range.start, forward ? low : high);
  const std::int64_t distance = bound(range.stop, forward ? high : low) - start;
  const bool is_empty = forward ? distance <= 0 : distance >= 0;

  view.shape[axis] = is_empty ? 0 : (distance + (forward ? -1 : 1)) / range.step + 1;
  advance(view, axis, start);
  if (view.shape[axis] > 1) {
    view.strides[axis] = detail::multiply(view.strides[axis], range.step, view.shape);
  }
}

/// Fills in an extent of -1, and checks the count.
Dims complete_shape(const ArrayState& array, Dims shape) {
  const std::string action = "reshape to " + to_string(shape);
  if (auto* unknown = std::ranges::find(shape, -1); unknown != shape.end()) {
    if (std::ranges::count(shape, -1) > 1) refuse(array, action, "only one extent can be -1");
    *unknown = 1;
    const std::int64_t known = element_count(shape);
    if (known == 0) refuse(array, action, "-1 could be anything beside an extent of 0");
    *unknown = array.size / known;
  }
  if (element_count(shape) != array.size) refuse(array, action, "the number of elements differs");
  return shape;
}

/// The strides that visit the same elements in the same order under another shape, if any do.
std::optional<Dims> restride(const ArrayState& array, const Dims& shape) {
  if (array.contiguous) return detail::contiguous_strides(shape, array.dtype.size());

  // Led by the row-major index, axes keep their order, and merge into evenly spaced runs.
  sdk::detail::IterationSpace runs(array.shape, 2);
  runs.set_operand(0, array.strides);
  runs.pack(1, 1);
  runs.simplify(1);

  // Each new axis must lie within one run.
  Dims strides = shape;
  int run = runs.rank() - 1;
  for (std::size_t axis = shape.size(); axis-- > 0;) {
    if (runs.extent(run) == 1 && shape[axis] > 1) --run;
    if (runs.extent(run) % shape[axis] != 0) return std::nullopt;
    strides[axis] = runs.stride(0, run);
    runs.extent(run) /= shape[axis];
    runs.stride(0, run) *= shape[axis];
  }
  return strides;
}

Array part_of(const ArrayState& array, int number) {
  ArrayView view = array;
  view.dtype = detail::part_of(array.dtype);
  if (array.size > 0) view.offset += number * view.dtype.size();
  view.storage->memory_without_waiting();  // One value no longer stands for every element.
  return make_array(std::move(view));
}

}  // namespace

Array Array::index(int axis, std::int64_t position) const {
  const std::size_t fixed = resolve_axis(axis, shape());
  ArrayView view = *state_;
  advance(view, fixed, detail::resolve_position(position, shape(), fixed));
  view.shape = view.strides = {};
  for (std::size_t other = 0; other < shape().size(); ++other) {
    if (other == fixed) continue;
    view.shape.push_back(shape()[other]);
    view.strides.push_back(byte_strides()[other]);
  }
  return make_array(std::move(view));
}

Array Array::slice(int axis, const Slice& range) const {
  ArrayView view = *state_;
  apply_slice(view, resolve_axis(axis, shape()), range);
  return make_array(std::move(view));
}

Array Array::slice(std::initializer_list<Slice> ranges) const {
  ArrayView view = *state_;
  std::int64_t axis = 0;
  for (const Slice& range : ranges) apply_slice(view, resolve_axis(axis++, shape()), range);
  return make_array(std::move(view));
}

Array Array::offset(std::int64_t start, std::optional<std::int64_t> count) const {
  if (start < 0 || start > size() || (count && (*count < 0 || *count > size() - start))) {
    throw Error(ErrorCode::out_of_bounds,
                "an array of " + std::to_string(size()) + " elements does not have " +
                    (count ? std::to_string(*count) + " from position " : "a position ") +
                    std::to_string(start));
  }
  return reshape({size()}).slice(0, {start, count ? start + *count : size()});
}

Array Array::transpose() const {
  ArrayView view = *state_;
  std::ranges::reverse(view.shape);
  std::ranges::reverse(view.strides);
  return make_array(std::move(view));
}

Array Array::transpose(int first_axis, int second_axis) const {
  const std::size_t first = resolve_axis(first_axis, shape());
  const std::size_t second = resolve_axis(second_axis, shape());
  ArrayView view = *state_;
  std::swap(view.shape[first], view.shape[second]);
  std::swap(view.strides[first], view.strides[second]);
  return make_array(std::move(view));
}

Array Array::permute(const Dims& order) const {
  const auto refuse_order = [&] {
    refuse(*state_, "permute by " + to_string(order), "the order must name each axis once");
  };
  if (order.size() != shape().size()) refuse_order();
  ArrayView view = *state_;
  std::vector<bool> taken(order.size());
  for (std::size_t axis = 0; axis < order.size(); ++axis) {
    const std::size_t origin = resolve_axis(order[axis], shape());
    if (taken[origin]) refuse_order();
    taken[origin] = true;
    view.shape[axis] = shape()[origin];
    view.strides[axis] = byte_strides()[origin];
  }
  return make_array(std::move(view));
}

Array Array::broadcast(const Dims& shape) const {
  if (shape.size() < state_->shape.size() || !detail::broadcasts_to(state_->shape, shape)) {
    refuse(*state_, "broadcast to " + to_string(shape),
           "counting from the last axis, each extent must be the same or 1");
  }
  ArrayView view = *state_;
  view.shape = view.strides = shape;
  view.writable = false;
  for (std::size_t axis = 0; axis < shape.size(); ++axis) {
    view.strides[axis] = detail::broadcast_stride(state_->shape, state_->strides, shape, axis);
  }
  return make_array(std::move(view));
}

Array Array::reshape(const Dims& shape) const {
  ArrayView view = *state_;
  view.shape = complete_shape(*state_, shape);
  const std::optional<Dims> strides = restride(*state_, view.shape);
  if (!strides) {
    refuse(*state_, "reshape to " + to_string(view.shape),
           "no strides describe that; " + detail::clone_advice("the array first"));
  }
  view.strides = *strides;
  return make_array(std::move(view));
}

Array Array::reinterpret(DType dtype) const {
  const std::string action = "reinterpret as " + std::string(dtype.name());
  ArrayView view = *state_;
  view.dtype = dtype;

  const std::int64_t old_size = state_->dtype.size();
  if (dtype.size() != old_size) {
    if (rank() == 0) refuse(*state_, action, "the sizes differ, and it has no axis to resize");
    const std::size_t last = shape().size() - 1;
    const std::int64_t row_size = detail::multiply(shape()[last], old_size, shape());
    if (size() > 0 && shape()[last] > 1 && byte_strides()[last] != old_size) {
      refuse(*state_, action, "the sizes differ, and its last axis is not contiguous");
    }
    if (row_size % dtype.size() != 0) {
      refuse(*state_, action, "its last axis does not hold a whole number of those");
    }
    view.shape[last] = row_size / dtype.size();
    view.strides[last] = dtype.size();
  }

  if (detail::Storage& storage = *view.storage; storage.memory_space().device != nullptr) {
    // Only foreign memory can start at an address that is not aligned for every dtype.
    const bool has_address = storage.memory_space().container->addressed && !storage.is_constant();
    const auto base =
        has_address ? reinterpret_cast<std::uintptr_t>(storage.memory_without_waiting().handle) : 0;
    if (!detail::is_aligned(base + view.offset, view.shape, view.strides, dtype.alignment())) {
      refuse(*state_, action, "its elements would be misaligned, which only host memory allows");
    }
  }
  // One value no longer stands for every element once the elements have another size.
  if (dtype.size() != old_size || dtype.lanes() > 1) view.storage->memory_without_waiting();
  return make_array(std::move(view));
}

Array Array::as_vectors() const {
  const bool has_lanes = rank() > 0 && detail::is_basic(dtype()) &&
                         std::ranges::count(detail::vector_lane_counts, shape()[rank() - 1]) != 0;
  if (!has_lanes) {
    refuse(*state_, "view as short vectors",
           "that takes a built-in dtype from bool to float8_e5m2, and a last axis of 2, 3, 4, 8 or "
           "16 elements");
  }
  return reinterpret(vector_dtype(dtype(), static_cast<int>(shape()[rank() - 1]))).index(-1, 0);
}

Array Array::as_lanes() const {
  if (!state_->has_lanes) return *this;
  ArrayView view = *state_;
  view.dtype = dtype().lane_dtype();
  view.shape.push_back(dtype().lanes());
  view.strides.push_back(view.dtype.size());
  return make_array(std::move(view));
}

Array Array::real() const { return detail::is_complex(dtype()) ? part_of(*state_, 0) : *this; }

Array Array::imag() const {
  if (!detail::is_complex(dtype()))
    refuse(*state_, "view the imaginary parts", "it is not complex");
  return part_of(*state_, 1);
}

Array Array::read_only() const {
  ArrayView view = *state_;
  view.writable = false;
  return make_array(std::move(view));
}

}  // namespace crosscast
