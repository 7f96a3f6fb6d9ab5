// The model of an array: where each of its elements lies in a buffer, worked out without the core.
#pragma once

#include <cstdint>
#include <iosfwd>
#include <optional>
#include <string>
#include <vector>

#include "crosscast/array.hpp"
#include "crosscast/dims.hpp"
#include "crosscast/dtype.hpp"

namespace crosscast::conformance {

/// Bytes before and after every operand, which nothing may write. It keeps any vector's alignment.
inline constexpr std::int64_t guard_size = 256;

struct SlicedAxis {
  std::int64_t extent;
  std::int64_t step = 1;     ///< Negative runs backward, and zero broadcasts one element.
  std::int64_t padding = 0;  ///< Unused places in the block after the last one that is used.

  /// The block's extent along this axis.
  std::int64_t places() const;
};

/// A view, as slices of a dense block. Device memory can only be viewed by slicing, so a layout is
/// this recipe and not bare strides.
struct SlicedLayout {
  std::vector<SlicedAxis> axes;
  std::vector<int> order = {};  ///< The block's axes, outermost first. None means row-major.
  std::int64_t start = 0;       ///< Elements between the guard bytes and the block.

  Dims shape() const;
  std::int64_t size() const;
  std::int64_t stored_size() const;  ///< Counts a broadcast element once.
  std::int64_t block_size() const;
  /// The index that comes at a position in row-major order.
  Dims index_at(std::int64_t position) const;
};

SlicedLayout dense(std::int64_t length, std::int64_t start = 0);

/// Visits `origin + sum(index[k] * strides[k])` for each index of a shape, in row-major order.
class Cursor {
 public:
  Cursor(const Dims& shape, const Dims& strides, std::int64_t origin);

  /// Gives the current value, and moves on.
  std::int64_t next() {
    const std::int64_t current = value_;
    for (Wheel& wheel : wheels_) {
      value_ += wheel.stride;
      if (++wheel.index < wheel.extent) break;
      value_ -= wheel.stride * wheel.extent;
      wheel.index = 0;
    }
    return current;
  }

 private:
  struct Wheel {
    std::int64_t extent;
    std::int64_t stride;
    std::int64_t index = 0;
  };

  std::vector<Wheel> wheels_;  // Innermost first.
  std::int64_t value_;
};

/// For each element of a layout, its row-major position among the stored elements.
Cursor stored_positions(const SlicedLayout& layout);

/// Where an operand's buffer lives.
struct BufferPlacement {
  bool is_host = false;        ///< Foreign host memory, and not the device under test.
  std::string container = {};  ///< On the device. Empty means its default.
  std::optional<Device> device = std::nullopt;  ///< If it is not the one under test.

  // Only foreign memory can be misaligned.
  std::int64_t misalignment = 0;  ///< Extra bytes before the block.
  std::int64_t gap = 0;           ///< Extra bytes after each element, as in a packed record.
};

/// One side of a copy.
struct OperandModel {
  DType dtype;
  SlicedLayout layout;
  BufferPlacement placement = {};

  /// The bytes that its buffer needs, with the guards.
  std::int64_t buffer_size() const;
  /// Each element's byte offset in the buffer.
  Cursor offsets() const;
  /// The real thing, over a buffer of uint8.
  Array view(const Array& buffer) const;
};

/// "device float32 [2, 3] with byte strides [12, 4] from byte 256"
std::ostream& operator<<(std::ostream& out, const OperandModel& operand);

}  // namespace crosscast::conformance
