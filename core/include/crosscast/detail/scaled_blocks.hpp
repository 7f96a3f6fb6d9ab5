// Dequantising for the readers of files, whose blocks need not be those of a built-in scheme.
#pragma once

#include "crosscast/array.hpp"
#include "crosscast/detail/export.hpp"

namespace crosscast::detail {

/// The values and the codes have one shape, with some elements. The scales have one for each block.
struct BlockedArrays {
  Array values;
  Array codes;
  Array scales;
  Dims block;
};

/// Sets the values, for codes and scales of any real dtypes. The index of a ConversionError is not
/// among the values' own axes.
CROSSCAST_API void dequantize_blocks(const BlockedArrays& arrays, float tensor_scale, Mode mode);

}  // namespace crosscast::detail
