// From values to codes and scales, once all that is the same for a whole tensor is known.
#pragma once

#include "quantization/blocks.hpp"

namespace crosscast::detail {

/// A block's scale is its largest magnitude over `divisor * tensor_scale`, kept between the two
/// limits and rounded to the scales' dtype; or 1, for a block of zeros.
struct ScaleRule {
  float tensor_scale;
  float divisor;
  float least_scale;
  float largest_scale;
  bool searches;
};

/// Over some axes, which stay, in the values' dtype. It is NaN where any value is.
Array largest_magnitudes(const Array& values, const Dims& axes);

/// Writes the codes and the scales, which are contiguous. Returns whether every value is finite.
bool encode(const BlockedArrays& arrays, const ScaleRule& rule);
/// The same for one block of finite values, whose largest magnitude is known.
void encode_tensor(const BlockedArrays& arrays, float largest, const ScaleRule& rule);

}  // namespace crosscast::detail
