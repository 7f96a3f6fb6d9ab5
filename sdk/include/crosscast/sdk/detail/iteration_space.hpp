// The positions that a copy, an expression, a reduction or a file conversion visits.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "crosscast/sdk/detail/simplify.hpp"
#include "crosscast/sdk/detail/tiling.hpp"

namespace crosscast::sdk::detail {

/// Numbers that start as zero, and need no allocation if they are few.
class SmallTable {
 public:
  explicit SmallTable(std::size_t size) : spilled_(size > local_.size() ? size : 0) {}
  SmallTable(const SmallTable& other) : local_(other.local_), spilled_(other.spilled_) {}
  SmallTable& operator=(const SmallTable& other) {
    if (this == &other) return *this;
    local_ = other.local_;
    spilled_ = other.spilled_;
    data_ = find_data();
    return *this;
  }
  ~SmallTable() = default;

  std::int64_t* data() { return data_; }
  const std::int64_t* data() const { return data_; }

 private:
  std::int64_t* find_data() { return spilled_.empty() ? local_.data() : spilled_.data(); }

  std::array<std::int64_t, 24> local_{};
  std::vector<std::int64_t> spilled_;
  std::int64_t* data_ = find_data();
};

/// Some axes, outermost first, and for any number of operands an offset and a stride on each axis.
///
/// At position p, an operand is at `offset + sum(p[k] * strides[k])`. That may be a byte in memory
/// or in a file, or the row-major index by which an error names an element. A stride of zero
/// broadcasts an input along its axis, and reduces that axis into an output.
class IterationSpace {
 public:
  /// Every offset and stride starts as zero. A few operands on a few axes need no allocation.
  IterationSpace(std::span<const std::int64_t> extents, int operand_count)
      : rank_(static_cast<int>(extents.size())),
        operand_count_(operand_count),
        row_length_(std::max(rank_, 1) + 1),
        table_(static_cast<std::size_t>(operand_count + 1) * row_length_) {
    std::ranges::copy(extents, row(0));
  }

  int rank() const { return rank_; }
  void set_rank(int rank) { rank_ = rank; }
  int operand_count() const { return operand_count_; }
  std::int64_t size() const { return product(extents()); }

  std::span<const std::int64_t> extents() const { return {row(0), row(0) + rank_}; }
  std::span<const std::int64_t> strides(int operand) const {
    return {row(operand + 1), row(operand + 1) + rank_};
  }
  std::int64_t offset(int operand) const { return row(operand + 1)[row_length_ - 1]; }

  std::int64_t& extent(int axis) { return row(0)[axis]; }
  std::int64_t& stride(int operand, int axis) { return row(operand + 1)[axis]; }
  std::int64_t& offset(int operand) { return row(operand + 1)[row_length_ - 1]; }

  void set_operand(int operand, std::span<const std::int64_t> strides, std::int64_t origin = 0) {
    std::ranges::copy(strides, row(operand + 1));
    offset(operand) = origin;
  }
  /// Keeps an operand at zero, where it stops no axes from merging.
  void clear_operand(int operand) { std::fill_n(row(operand + 1), row_length_, 0); }

  /// Gives an operand the strides of a dense buffer, in the order of the axes.
  void pack(int operand, std::int64_t element_size) {
    std::fill_n(row(operand + 1), rank_, 1);
    pack_like(operand, element_size, operand);
  }
  /// The same for a buffer that holds each of the model's elements once: it shares the model's zero
  /// strides.
  void pack_like(int operand, std::int64_t element_size, int model) {
    for (int axis = rank_; axis-- > 0;) {
      const bool moves = stride(model, axis) != 0;
      stride(operand, axis) = moves ? element_size : 0;
      if (moves) element_size *= extent(axis);
    }
    offset(operand) = 0;
  }

  /// Whether an operand's elements lie back to back, in the order of the axes on which it moves.
  bool is_dense(int operand, std::int64_t element_size) const {
    for (int axis = rank_; axis-- > 0;) {
      if (strides(operand)[axis] == 0 || extents()[axis] == 1) continue;
      if (strides(operand)[axis] != element_size) return false;
      element_size *= extents()[axis];
    }
    return true;
  }

  /// Whether an operand stays on one element along some axis.
  bool revisits(int operand) const {
    for (int axis = 0; axis < rank_; ++axis) {
      if (strides(operand)[axis] == 0 && extents()[axis] > 1) return true;
    }
    return false;
  }
  /// Shrinks such axes to their first position.
  void visit_once(int operand) {
    for (int axis = 0; axis < rank_; ++axis) {
      if (stride(operand, axis) == 0) extent(axis) = 1;
    }
  }

  /// See the function of this name in simplify.hpp.
  void simplify(int leader) { detail::simplify(*this, leader); }

  /// The positions of one tile, along the same axes.
  IterationSpace within(const Tile& tile) const {
    IterationSpace part = *this;
    std::copy_n(tile.extents.begin(), rank_, part.row(0));
    for (int operand = 0; operand < operand_count_; ++operand) {
      part.offset(operand) += tile.offset(strides(operand).data());
    }
    return part;
  }

  /// The least value that an operand takes in a tile.
  std::int64_t lowest(int operand, const Tile& tile) const {
    return offset(operand) + tile.lowest_offset(strides(operand).data());
  }

 private:
  // Row 0 has the extents, and each other row an operand's strides and then its offset. So the
  // ABI can point at them where they are.
  std::int64_t* row(std::ptrdiff_t number) { return table_.data() + number * row_length_; }
  const std::int64_t* row(std::ptrdiff_t number) const {
    return table_.data() + number * row_length_;
  }

  int rank_;
  int operand_count_;
  int row_length_;
  SmallTable table_;
};

}  // namespace crosscast::sdk::detail
