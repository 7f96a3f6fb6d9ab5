/// @file
/// Arrays as small codes, with a scale for each block of them. See docs/quantization.md.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "crosscast/array.hpp"
#include "crosscast/detail/export.hpp"

namespace crosscast {

/// "fp8", "fp8-tensor", "fp8-block", "int8", "int4", "mxfp4", "mxfp8" and "nvfp4".
CROSSCAST_API std::vector<std::string> scheme_names();

/// Codes, scales and the scheme that gives them their meaning. It shares its arrays, as they do.
class CROSSCAST_API QuantizedArray {
 public:
  /// A value is its code times the product of its block's scale and the tensor's, which only nvfp4
  /// has. The scales have as many axes as the codes. Throws Error if the parts do not suit the
  /// scheme.
  QuantizedArray(std::string_view scheme, Array codes, Array scales, float tensor_scale = 1);
  /// In a plugin's block encoding, whose blocks lie along the last axis of a uint8 array.
  QuantizedArray(std::string_view encoding, Array bytes);

  /// One of `scheme_names`, or the name of a block encoding.
  const std::string& scheme() const { return scheme_; }
  /// One for each value, or else a block encoding's bytes.
  const Array& codes() const { return codes_; }
  /// It has no elements in a block encoding, whose scales are among its bytes.
  const Array& scales() const { return scales_; }
  /// It multiplies every scale, and is 1 for all but nvfp4.
  float tensor_scale() const { return tensor_scale_; }
  /// Of the values.
  const Dims& shape() const { return shape_; }
  /// The values that share a scale, on each axis. A block at an edge may be smaller.
  const Dims& block_shape() const { return block_shape_; }

 private:
  std::string scheme_;
  Array codes_;
  Array scales_;
  float tensor_scale_ = 1;
  Dims shape_;
  Dims block_shape_;
};

/// How each block's scale is chosen.
enum class Scales {
  best,  ///< By a search where that pays, and never with a greater squared error than `amax`.
  amax   ///< From the block's largest magnitude.
};

/// Takes "best" or "amax" in any letter case. Throws Error for anything else.
CROSSCAST_API Scales parse_scales(std::string_view name);

/// How `quantize` chooses and stores scales.
struct QuantizeOptions {
  Scales scales = Scales::best;  ///< Whether to search for them.
  /// For int4, in place of 128.
  std::optional<std::int64_t> group_size = std::nullopt;
  /// For the schemes whose scales are float32: the values' own dtype, in place of that.
  std::optional<DType> scale_dtype = std::nullopt;
  /// For fp8-tensor and nvfp4, in place of the values' own: for parts of a tensor, or tensors that
  /// are to share a scale. Larger values saturate.
  std::optional<float> largest_magnitude = std::nullopt;
};

/// From float32, float16 or bfloat16 in any layout, to contiguous arrays on the same device. Throws
/// Error for a shape that the scheme cannot take, and ConversionError for a NaN or an infinity.
CROSSCAST_API QuantizedArray quantize(const Array& values, std::string_view scheme,
                                      const QuantizeOptions& options = {});

/// Computes each value in float32, and converts it as any other. The result is on the codes'
/// device.
CROSSCAST_API Array dequantize(const QuantizedArray& quantized, DType dtype = float32,
                               Mode mode = Mode::checked);
/// The same into an array of the values' shape, on that device.
CROSSCAST_API void dequantize_into(const QuantizedArray& quantized, const Array& destination,
                                   Mode mode = Mode::checked);

}  // namespace crosscast
