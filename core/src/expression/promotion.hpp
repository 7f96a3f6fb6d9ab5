// Which dtype an operation works in. See docs/numerics.md.
#pragma once

#include <span>

#include "crosscast/expression.hpp"
#include "crosscast/sdk/operation_table.hpp"

namespace crosscast::detail {

inline bool is_float(DType dtype) { return dtype.kind() == DTypeKind::floating_point; }
inline bool is_integer(DType dtype) {
  return dtype.kind() == DTypeKind::signed_integer || dtype.kind() == DTypeKind::unsigned_integer;
}

/// Floats narrower than float32 compute as one.
inline DType computed_as(DType dtype) {
  return is_float(dtype) && dtype != float64 ? float32 : dtype;
}
inline bool is_narrow_float(DType dtype) { return computed_as(dtype) != dtype; }

/// The lane dtype that one or more values promote to.
DType common_dtype(std::span<const Expression> values);

/// What `dtype` becomes for an operation that does not take it as it is. Throws Error if nothing
/// would do.
DType dtype_for(const sdk::Operation& operation, DType dtype);

}  // namespace crosscast::detail
