// The one decoder for checkpoints that keep codes, scales and zero points in tensors of their own.
#pragma once

#include <cstdint>
#include <optional>

#include "crosscast/array.hpp"
#include "crosscast/device.hpp"
#include "files/tensor.hpp"

namespace crosscast::formats {

/// A stored tensor as rows of numbers. All its axes but the last count rows.
struct Matrix {
  /// How several numbers share a stored word. The first is in the lowest bits.
  enum class Packing {
    none,
    along_rows,
    down_columns,
    down_columns_as_awq  ///< The even rows of eight are in the low half, and the odd ones in the
                         ///< high.
  };

  const InputTensor* stored;
  DType dtype;  ///< Of the numbers. It may differ from the stored one even if they are not packed.
  std::int64_t columns;
  Packing packing = Packing::none;
  /// Whether half its range has been added to each integer, to make it unsigned.
  bool is_biased = false;
  /// Whether the rows are those of the stored tensor with its last two axes swapped.
  bool is_transposed = false;
  /// Whether, before that, the last two axes of a contiguous tensor are made one.
  bool joins_last_axes = false;

  /// A new array of two axes.
  Array read(const Device& cpu, std::int64_t first_row, std::int64_t rows) const;
};

/// A value is (code − zero point − `zero_shift`) × scale, in float32. Requires shapes that agree.
struct ScaledCodes {
  Matrix codes;
  Matrix scales;
  /// Blocks start anew after so many rows. Those at a plane's far edges may be smaller.
  std::int64_t plane_rows = 1;
  std::int64_t block_rows = 1;
  std::int64_t block_columns = 1;
  std::optional<Matrix> zero_points = std::nullopt;  ///< One for each scale.
  int zero_shift = 0;
  /// For each column, that of its scale, where the groups are not runs.
  const InputTensor* column_groups = nullptr;
  /// One number, which multiplies or divides every scale.
  const InputTensor* tensor_scale = nullptr;
  bool divides = false;

  /// As Quantization's, for whole rows.
  void operator()(std::int64_t first, const Array& values, Mode mode) const;
};

}  // namespace crosscast::formats
