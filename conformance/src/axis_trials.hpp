// The inputs of algorithms that work along axes, and the lines that they fall into.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "crosscast/expression.hpp"
#include "placed_array.hpp"

namespace crosscast::conformance {

/// The row-major positions of a shape, as one line for each index on the axes that are not given.
class Lines {
 public:
  Lines(const Dims& shape, const Dims& axes);

  std::int64_t count() const { return std::ssize(starts_); }
  std::int64_t length() const { return std::ssize(offsets_); }
  std::int64_t position(std::int64_t line, std::int64_t step) const {
    return starts_[line] + offsets_[step];
  }
  Numbers line_of(const Numbers& all, std::int64_t line) const;
  /// With one element for each line.
  Dims reduced_shape(bool keepdims) const { return keepdims ? with_ones_ : without_axes_; }

 private:
  std::vector<std::int64_t> starts_;
  std::vector<std::int64_t> offsets_;
  Dims with_ones_;
  Dims without_axes_;
};

/// It has an axis, and an element.
Dims random_filled_shape(Random& random, std::int64_t max_size);

/// Tall, wide and square, each large enough for several tiles, groups and levels.
std::vector<Dims> large_shapes(Context& context);

/// The layout of one of a case's trials. Most layouts need kernels of their own, so the first is
/// the same in every case: transposed, reversed and with gaps. The rest are random.
SlicedLayout trial_layout(Context& context, int trial, bool is_written = false);
inline int trial_count(const Context& context) { return context.effort(1, 3, 40); }

/// What an algorithm is given: an array, or the greater of two in different layouts.
struct Input {
  Input(Context& context, const OperandModel& model, const Draw& draw, bool is_fused = false);

  Expression values() const;
  Dims shape() const { return first.model().layout.shape(); }
  /// Throws Failure if a byte of its arrays has changed.
  void expect_unchanged() const;
  /// "`work` along [1] of device float32 [2, 3] with ..."
  std::string subject(const std::string& work, const Dims& axes) const;

  PlacedArray first;
  std::optional<PlacedArray> second;
  Numbers numbers;
};

/// Every other trial is fused, starting with the first.
inline Input trial_input(Context& context, int trial, DType dtype, const Draw& draw) {
  return {context, {dtype, trial_layout(context, trial)}, draw, /*is_fused=*/trial % 2 == 0};
}

/// At least one, and at most `most`, in any order. Some count from the end.
Dims trial_axes(Context& context, int trial, const Dims& shape, std::int64_t most);

}  // namespace crosscast::conformance
