#include "axis_trials.hpp"

#include <algorithm>
#include <numeric>

#include "random_layout.hpp"

namespace crosscast::conformance {
namespace {

/// Of each index below `extents`, in an array of that shape.
std::vector<std::int64_t> positions_of(const Dims& extents, const Dims& shape) {
  Dims strides = shape;
  std::int64_t stride = 1;
  for (std::size_t axis = shape.size(); axis-- > 0;) {
    strides[axis] = stride;
    stride *= shape[axis];
  }
  std::vector<std::int64_t> positions(row_major(extents).size());
  Cursor cursor(extents, strides, 0);
  for (std::int64_t& position : positions) position = cursor.next();
  return positions;
}

}  // namespace

Lines::Lines(const Dims& shape, const Dims& axes) : with_ones_(shape) {
  const std::int64_t rank = std::ssize(shape);
  Dims within_line = shape;
  for (std::int64_t axis = 0; axis < rank; ++axis) {
    if (std::ranges::count(axes, axis) + std::ranges::count(axes, axis - rank) > 0) {
      with_ones_[axis] = 1;
    } else {
      within_line[axis] = 1;
      without_axes_.push_back(shape[axis]);
    }
  }
  starts_ = positions_of(with_ones_, shape);
  offsets_ = positions_of(within_line, shape);
}

Numbers Lines::line_of(const Numbers& all, std::int64_t line) const {
  Numbers numbers(length());
  for (std::int64_t step = 0; step < length(); ++step) numbers[step] = all[position(line, step)];
  return numbers;
}

Dims random_filled_shape(Random& random, std::int64_t max_size) {
  for (;;) {
    const Dims shape = random_shape(random, max_size);
    if (!shape.empty() && row_major(shape).size() > 0) return shape;
  }
}

std::vector<Dims> large_shapes(Context& context) {
  const std::int64_t length = context.effort(33'001, 100'003, 1'500'007);
  const std::int64_t side = context.effort(301, 601, 2101);
  return {{length, 3}, {3, length}, {side, side}};
}

SlicedLayout trial_layout(Context& context, int trial, bool is_written) {
  if (trial == 0) return {.axes = {{37, -1, 2}, {71, 2}}, .order = {1, 0}, .start = 3};
  const Dims shape = random_filled_shape(context.random, 30'000);
  return (is_written ? random_layout : random_source_layout)(context.random, shape);
}

Input::Input(Context& context, const OperandModel& model, const Draw& draw, bool is_fused)
    : first(context, model, draw), numbers(first.numbers()) {
  if (!is_fused) return;
  // Its last axis is broadcast.
  SlicedLayout layout = row_major(shape());
  layout.axes.back().step = 0;
  const Numbers& others =
      second.emplace(context, OperandModel{model.dtype, layout}, draw).numbers();
  for (std::size_t at = 0; at < numbers.size(); ++at)
    numbers[at] = std::max(numbers[at], others[at]);
}

Expression Input::values() const {
  if (!second) return first.array();
  return where(first.array() < second->array(), second->array(), first.array());
}

void Input::expect_unchanged() const {
  first.expect_holds(first.numbers(), "reading");
  if (second) second->expect_holds(second->numbers(), "reading");
}

std::string Input::subject(const std::string& work, const Dims& axes) const {
  return text(work, " along ", axes, " of ", second ? "an expression of " : "", first.model());
}

Dims trial_axes(Context& context, int trial, const Dims& shape, std::int64_t most) {
  if (trial == 0) return {-1};
  std::vector<std::int64_t> axes(shape.size());
  std::iota(axes.begin(), axes.end(), 0);
  axes = context.random.sample(axes, context.random.between(1, most));
  for (std::int64_t& axis : axes) {
    if (context.random.one_in(2)) axis -= std::ssize(shape);
  }
  return axes;
}

}  // namespace crosscast::conformance
