#pragma once

#include "array/array_state.hpp"

namespace crosscast::detail {

/// Checks a description of foreign memory, and gives row-major strides if it has none.
Dims foreign_strides(DType dtype, const Dims& shape, const Dims& byte_strides);

/// From strides in elements. Throws Error if one that is stepped along overflows.
Dims strides_in_bytes(const Dims& shape, Dims strides, DType dtype);

}  // namespace crosscast::detail
