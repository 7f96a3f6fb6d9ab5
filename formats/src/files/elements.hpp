// Reads a range of a stored tensor's elements, however they lie in its file.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <span>

#include "crosscast/array.hpp"
#include "crosscast/device.hpp"
#include "files/tensor.hpp"

namespace crosscast::formats {

/// Whether its elements lie in column-major order, and that is not also the row-major one.
bool needs_transposing(const InputTensor& tensor);

/// Fills `bytes` with the elements from a row-major position on, little-endian. Packed elements
/// stay packed, so they must start a byte.
void read_elements(const Device& cpu, const InputTensor& tensor, std::int64_t first,
                   std::span<std::byte> bytes);

/// The same as a new array with one axis, whose elements are not packed. Requires a type with a
/// dtype.
Array read_array(const Device& cpu, const InputTensor& tensor, std::int64_t first,
                 std::int64_t count);

void swap_byte_order(std::span<std::byte> bytes, const ElementType& type);

/// A view with the last two axes swapped, which keeps its strides in `strides`. Requires a type
/// that is not packed.
InputTensor transposed(InputTensor tensor, Dims& strides);

/// Visits, in order, the few tiles of a shape that make up a range of row-major positions.
void for_each_tile(const Dims& shape, std::int64_t first, std::int64_t count,
                   const std::function<void(const Dims& corner, const Dims& extents)>& visit);

/// The bytes of a contiguous array on the host.
inline std::span<std::byte> bytes_of(const Array& array) {
  return {static_cast<std::byte*>(array.mutable_data()),
          static_cast<std::size_t>(array.size_bytes())};
}

}  // namespace crosscast::formats
