#pragma once

#include <algorithm>
#include <array>
#include <compare>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <iosfwd>
#include <iterator>
#include <string>
#include <vector>

#include "crosscast/abi.h"
#include "crosscast/detail/export.hpp"

namespace crosscast {

/// The most axes that an array can have.
inline constexpr int max_rank = XC_MAX_RANK;

/// One integer for each axis: a shape, strides, an index or an order of axes. Up to six need no
/// allocation.
class Dims {
 public:
  using value_type = std::int64_t;  ///< As in a standard container.

  Dims() = default;  ///< From nothing, a braced list, or any range of integers.
  Dims(std::initializer_list<std::int64_t> values) {
    for (const std::int64_t value : values) push_back(value);
  }
  template <class Range>
    requires std::integral<std::iter_value_t<decltype(std::declval<const Range&>().begin())>>
  Dims(const Range& values) {
    for (const auto value : values) push_back(static_cast<std::int64_t>(value));
  }

  /// The number of axes.
  std::size_t size() const { return spilled_.empty() ? local_size_ : spilled_.size(); }
  /// Whether there is no axis.
  bool empty() const { return size() == 0; }

  /// The integers, back to back.
  std::int64_t* data() { return spilled_.empty() ? local_.data() : spilled_.data(); }
  const std::int64_t* data() const { return spilled_.empty() ? local_.data() : spilled_.data(); }
  /// The first axis.
  std::int64_t* begin() { return data(); }
  const std::int64_t* begin() const { return data(); }
  /// One past the last axis.
  std::int64_t* end() { return data() + size(); }
  const std::int64_t* end() const { return data() + size(); }
  /// The axis is not checked.
  std::int64_t& operator[](std::size_t axis) { return data()[axis]; }
  const std::int64_t& operator[](std::size_t axis) const { return data()[axis]; }

  /// Adds a last axis.
  void push_back(std::int64_t value) {
    if (spilled_.empty() && local_size_ < local_.size()) {
      local_[local_size_++] = value;
      return;
    }
    if (spilled_.empty()) spilled_.assign(local_.begin(), local_.end());
    spilled_.push_back(value);
  }

  /// Whether they have the same integers.
  friend bool operator==(const Dims& a, const Dims& b) {
    return std::equal(a.begin(), a.end(), b.begin(), b.end());
  }
  /// Row-major order, so that indices can be the keys of a map.
  friend auto operator<=>(const Dims& a, const Dims& b) {
    return std::lexicographical_compare_three_way(a.begin(), a.end(), b.begin(), b.end());
  }

 private:
  std::array<std::int64_t, 6> local_{};
  std::size_t local_size_ = 0;
  std::vector<std::int64_t> spilled_;
};

/// The number of elements in a shape. Throws Error for a negative extent, more than `max_rank`
/// axes, or a count that overflows.
CROSSCAST_API std::int64_t element_count(const Dims& shape);

/// The index of the element that comes at `position` in row-major order. Throws Error if the shape
/// has no such element.
CROSSCAST_API Dims unravel(std::int64_t position, const Dims& shape);

/// "[2, 3]"
CROSSCAST_API std::string to_string(const Dims& dims);
/// Prints what `to_string` gives.
CROSSCAST_API std::ostream& operator<<(std::ostream& out, const Dims& dims);

}  // namespace crosscast
