/// @file
/// Between arrays, which give every element a byte at least, and the dense form that files and
/// other libraries have: one stream of bits in row-major order, with the first element in the
/// lowest bits.
#pragma once

#include <optional>

#include "crosscast/array.hpp"
#include "crosscast/detail/export.hpp"

namespace crosscast {

/// A new uint8 array of one axis, on the same device. Its last byte is padded with zeros. Throws
/// Error unless the dtype has fewer than 8 bits.
CROSSCAST_API Array pack(const Array& values);

/// The way back, from a uint8 or int8 array of any shape. Without a shape, the result has one axis
/// and all the elements that the bytes hold. Throws Error if they are not as many as the shape
/// needs.
CROSSCAST_API Array unpack(const Array& bytes, DType dtype,
                           const std::optional<Dims>& shape = std::nullopt);

}  // namespace crosscast
