// Which dtype an operation works in. See docs/numerics.md.
#pragma once

#include <span>

#include "crosscast/expression.hpp"
#include "crosscast/sdk/operation_table.hpp"
#include "values/dtype_catalog.hpp"

namespace crosscast::detail {

inline bool is_narrow_float(DType dtype) {
  return is_float(dtype) && dtype != float32 && dtype != float64;
}
inline bool is_narrow_integer(DType dtype) { return is_integer(dtype) && dtype.bits() < 8; }

/// Narrow floats compute as a float32, and narrow integers as a byte.
inline DType computed_as(DType dtype) {
  if (is_narrow_integer(dtype)) return dtype.kind() == DTypeKind::signed_integer ? int8 : uint8;
  return is_narrow_float(dtype) ? float32 : dtype;
}

/// Throws Error for a complex dtype, with which nothing is computed.
void require_real(DType dtype);

/// The lane dtype that one or more values promote to.
DType common_dtype(std::span<const Expression> values);

/// What `dtype` becomes for an operation that does not take it as it is. Throws Error if nothing
/// would do.
DType dtype_for(const sdk::Operation& operation, DType dtype);

}  // namespace crosscast::detail
