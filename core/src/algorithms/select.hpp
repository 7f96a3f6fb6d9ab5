#pragma once

#include "algorithms/operands.hpp"

namespace crosscast::detail {

/// A new vector of the values at which the mask is true, in row-major order. Requires values of a
/// built-in dtype, and a mask of bools with their shape, which can be computed more than once.
Array select_values(const Expression& values, const Expression& mask);

/// The row-major positions at which it is true, as int64.
Array positions_where(const Expression& mask);

}  // namespace crosscast::detail
