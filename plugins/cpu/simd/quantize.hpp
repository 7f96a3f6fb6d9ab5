// The inner loops of quantising and dequantising, as one SIMD target builds them.
#pragma once

#include <cstddef>
#include <cstdint>

#include "crosscast/sdk/detail/quantization.hpp"
#include "simd/kernels.hpp"

namespace crosscast::cpu {

/// Elements in a row, of which each `block` share a scale. The last block may be shorter.
struct ScaledRun {
  const std::byte* source;
  std::byte* destination;
  std::int64_t count;
  std::int64_t block;
  const float* scales;
  Stores stores;
  std::int64_t ahead;  ///< The bytes from the source to what should be fetched meanwhile.
};

/// The most blocks that a loop takes at a time.
inline constexpr std::int64_t most_blocks = 512;

struct QuantizeLoops {
  /// Raises each of some magnitudes, in the values' dtype, to that of the value beside it.
  void (*raise)(const std::byte* values, std::int64_t count, std::byte* magnitudes);
  /// Gives each block's largest magnitude, as the bits of a float32. NaN is largest. The results
  /// have room for `most_blocks`.
  void (*find_largest)(const std::byte* values, std::int64_t count, std::int64_t block,
                       std::uint32_t* largest);
  /// Moves each block's scale, the code of a float8_e4m3fn, to the best one near it. Element k of
  /// block b is `values[k * stride + b]`, and a whole vector may be read at the last block.
  void (*search)(const float* values, std::int64_t stride, std::int64_t blocks, float tensor_scale,
                 int largest_code, std::byte* scales);
  /// Divides by the scales, and saturates.
  bool (*encode)(const ScaledRun& run);
  /// Multiplies by them, and returns whether all fit.
  bool (*decode)(const ScaledRun& run);
  /// The same without a check, for scales that are no larger than `largest_safe_scale`.
  bool (*decode_safely)(const ScaledRun& run);
  float largest_safe_scale;
};

QuantizeLoops quantize_loops(std::int64_t target, xc_dtype value, xc_dtype code);

}  // namespace crosscast::cpu
