#pragma once

#include "crosscast/dtype.hpp"

namespace crosscast::detail {

inline bool is_complex(DType dtype) {
  return dtype.is_builtin() && sdk::format_of(dtype.id()).is_complex();
}

/// What a complex dtype has two of. Any other dtype is its own part.
inline DType part_of(DType dtype) {
  return is_complex(dtype) ? DType(sdk::part_of(sdk::format_of(dtype.id())).id) : dtype;
}

}  // namespace crosscast::detail
