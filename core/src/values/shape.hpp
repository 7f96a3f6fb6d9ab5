// Arithmetic on shapes and byte strides. Whatever could overflow throws Error instead.
#pragma once

#include <cstdint>
#include <string_view>

#include "crosscast/dims.hpp"

namespace crosscast::detail {

/// The bytes that an array reaches, relative to its element at index zero.
struct ByteRange {
  std::int64_t begin = 0;
  std::int64_t end = 0;

  std::int64_t size() const { return end - begin; }
};

/// Throws unless the product fits. `shape` is for the message.
std::int64_t multiply(std::int64_t a, std::int64_t b, const Dims& shape);

Dims contiguous_strides(const Dims& shape, std::int64_t element_size);
bool is_contiguous(const Dims& shape, const Dims& strides, std::int64_t element_size);
ByteRange byte_range(const Dims& shape, const Dims& strides, std::int64_t element_size);

/// Whether every element is aligned, given the address or offset of the one at index zero.
bool is_aligned(std::uint64_t origin, const Dims& shape, const Dims& strides, int alignment);

/// Whether NumPy would broadcast `shape` to `target`, leading axes of length one aside.
bool broadcasts_to(const Dims& shape, const Dims& target);
/// Throws unless it does.
void require_broadcast(std::string_view action, const Dims& shape, const Dims& target);
/// The stride along `target`'s axis of an array broadcast to it.
inline std::int64_t broadcast_stride(const Dims& shape, const Dims& strides, const Dims& target,
                                     std::size_t axis) {
  if (axis + shape.size() < target.size()) return 0;
  const std::size_t own_axis = axis + shape.size() - target.size();
  return shape[own_axis] == 1 ? 0 : strides[own_axis];
}

// These turn a number that may count from the end into one that does not, or throw.
std::size_t resolve_axis(std::int64_t axis, const Dims& shape);
std::int64_t resolve_position(std::int64_t position, const Dims& shape, std::size_t axis);

}  // namespace crosscast::detail
