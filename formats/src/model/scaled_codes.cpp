#include "model/scaled_codes.hpp"

#include <algorithm>
#include <utility>
#include <vector>

#include "crosscast/algorithms.hpp"
#include "crosscast/creation.hpp"
#include "crosscast/detail/scaled_blocks.hpp"
#include "crosscast/evaluate.hpp"
#include "crosscast/indexing.hpp"
#include "crosscast/packing.hpp"
#include "crosscast/sdk/detail/arithmetic.hpp"
#include "files/elements.hpp"

namespace crosscast::formats {
namespace {

using sdk::detail::divide_up;

/// Flipping each number's top bit takes the bias away, and leaves two's complement.
int top_bits_of_byte(int bits) { return 0xFF / ((1 << bits) - 1) << (bits - 1); }

Array read_along_rows(const Device& cpu, const Matrix& matrix, const InputTensor& view,
                      std::int64_t first_row, std::int64_t rows) {
  const std::int64_t words = view.shape[view.shape.size() - 1];
  const Array bytes = read_array(cpu, view, first_row * words, rows * words).reinterpret(uint8);
  const int bits = matrix.dtype.bits();
  if (matrix.is_biased) bytes.assign(bytes ^ top_bits_of_byte(bits));
  const Array numbers = bits < 8 ? unpack(bytes, matrix.dtype) : bytes.reinterpret(matrix.dtype);
  return numbers.reshape({rows, -1}).slice(1, {0, matrix.columns});
}

Array read_down_columns(const Device& cpu, const Matrix& matrix, const InputTensor& view,
                        std::int64_t first_row, std::int64_t rows) {
  const int bits = matrix.dtype.bits();
  const int in_word = view.type->bits / bits;
  const DType word(sdk::integer_dtype(view.type->size(), /*is_signed=*/false));
  const std::int64_t first_word = first_row / in_word;
  const std::int64_t count = divide_up(first_row + rows, in_word) - first_word;
  const Array words = read_array(cpu, view, first_word * matrix.columns, count * matrix.columns)
                          .reinterpret(word)
                          .reshape({count, matrix.columns});

  const Array numbers = empty(cpu, {count, in_word, matrix.columns}, uint8);
  std::vector<Output> outputs;
  for (int k = 0; k < in_word; ++k) {
    const int place =
        matrix.packing == Matrix::Packing::down_columns_as_awq ? k / 2 + k % 2 * 4 : k;
    const Expression number = words >> place * bits & ((1 << bits) - 1);
    outputs.push_back({numbers.index(1, k), matrix.is_biased ? number ^ 1 << (bits - 1) : number});
  }
  assign(outputs);
  const std::int64_t skipped = first_row % in_word;
  return numbers.reinterpret(matrix.dtype)
      .reshape({-1, matrix.columns})
      .slice(0, {skipped, skipped + rows});
}

/// The column of each column's scale.
Array groups_of(const Device& cpu, const ScaledCodes& layout) {
  const std::int64_t columns = layout.codes.columns;
  if (layout.column_groups == nullptr)
    return from_function(cpu, {columns}, [&](std::int64_t k) { return k / layout.block_columns; });
  Array groups = read_array(cpu, *layout.column_groups, 0, columns);
  if (min(groups).as<double>() < 0 ||
      max(groups).as<double>() >= static_cast<double>(layout.scales.columns))
    layout.column_groups->source->reject(label(*layout.column_groups) +
                                         " names a group that has no scale");
  return groups;
}

}  // namespace

Array Matrix::read(const Device& cpu, std::int64_t first_row, std::int64_t rows) const {
  InputTensor view = *stored;
  if (const std::size_t last = view.shape.size() - 1; joins_last_axes) {
    view.shape[last - 1] *= view.shape[last];
    view.shape = Dims(std::span(view.shape.data(), last));
  }
  Dims strides;
  if (is_transposed) view = transposed(std::move(view), strides);
  if (packing == Packing::along_rows) return read_along_rows(cpu, *this, view, first_row, rows);
  if (packing != Packing::none) return read_down_columns(cpu, *this, view, first_row, rows);
  return read_array(cpu, view, first_row * columns, rows * columns)
      .reinterpret(dtype)
      .reshape({rows, columns});
}

void ScaledCodes::operator()(std::int64_t first, const Array& values, Mode mode) const {
  if (values.size() == 0) return;
  const Device cpu = values.device();
  const std::int64_t top = first / codes.columns;
  const std::int64_t end = top + values.size() / codes.columns;
  const auto band_of = [&](std::int64_t row) {
    return row / plane_rows * divide_up(plane_rows, block_rows) + row % plane_rows / block_rows;
  };
  const std::int64_t first_band = band_of(top);
  const std::int64_t bands = band_of(end - 1) + 1 - first_band;

  const Array all_values = values.reshape({end - top, codes.columns});
  const Array all_codes = codes.read(cpu, top, end - top);
  Array all_scales = scales.read(cpu, first_band, bands);
  float factor = tensor_scale != nullptr ? read_array(cpu, *tensor_scale, 0, 1).get<float>({0}) : 1;
  if (divides)
    all_scales = evaluate(cast(all_scales, float32) / Scalar(std::exchange(factor, 1.0F)));

  // With zero points or scattered groups, each column first gets a scale and a zero point of its
  // own.
  const bool is_plain = !zero_points && column_groups == nullptr;
  std::optional<Array> all_zeros;
  if (!is_plain) {
    const Array groups = groups_of(cpu, *this);
    all_scales = take(all_scales.to(float32), groups, 1);
    if (zero_points)
      all_zeros = take(zero_points->read(cpu, first_band, bands).to(float32), groups, 1);
  }

  // A piece is all the rows if each has its own scales, and else the rows of one band.
  for (std::int64_t row = top; row < end;) {
    const std::int64_t in_plane = row % plane_rows;
    const std::int64_t count =
        block_rows == 1
            ? end - row
            : std::min({end - row, block_rows - in_plane % block_rows, plane_rows - in_plane});
    const Slice rows{row - top, row - top + count};
    const Slice own_bands{band_of(row) - first_band, band_of(row + count - 1) + 1 - first_band};
    const Array piece = all_values.slice(0, rows);
    const Array piece_codes = all_codes.slice(0, rows);
    const Array piece_scales = all_scales.slice(0, own_bands);
    if (is_plain) {
      detail::dequantize_blocks(
          {piece,
           piece_codes,
           piece_scales,
           {std::min(block_rows, count), std::min(block_columns, codes.columns)}},
          factor, mode);
    } else {
      Expression centred = cast(piece_codes, float32);
      if (all_zeros) centred = centred - (all_zeros->slice(0, own_bands) + zero_shift);
      piece.assign(centred * (piece_scales * Scalar(factor)), mode);
    }
    row += count;
  }
}

}  // namespace crosscast::formats
