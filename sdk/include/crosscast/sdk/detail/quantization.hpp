// The two named kernels by which a backend quantises and dequantises faster than expressions do.
// docs/quantization.md defines their results.
#pragma once

#include <array>
#include <cstdint>
#include <functional>

#include "crosscast/sdk/detail/arithmetic.hpp"
#include "crosscast/sdk/dtype_table.hpp"
#include "crosscast/sdk/kernel_table.hpp"

namespace crosscast::sdk::detail {

inline constexpr const char* quantize_kernel = "crosscast.quantize";
inline constexpr const char* dequantize_kernel = "crosscast.dequantize";

/// A search tries the scales whose codes are so far from that of the block's largest magnitude.
/// On a language model's weights, the four next ones beyond these gained 0.2%.
inline constexpr std::array search_offsets{-1, 1, 2, 3, 4, 5, 6};
inline constexpr int searched_block = 16;
/// What the first scale's error is multiplied by, so that no rounding error can displace it.
inline constexpr float search_margin = 1 - 0x1p-16F;

struct QuantizedDtypes {
  xc_dtype value;
  xc_dtype code;
  xc_dtype scale;
};

/// The arguments of either kernel. The values and the codes are [planes, rows, columns], and the
/// scales [planes, block rows, block columns].
struct QuantizedCall : QuantizedDtypes {
  xc_device* device;
  const xc_kernel_array* values;
  const xc_kernel_array* codes;
  const xc_kernel_array* scales;
  const xc_kernel_array* is_sound;  ///< One bool: whether every value is finite, or fits.
  std::int64_t block_rows;
  std::int64_t block_columns;
  float tensor_scale;
  // Only for quantising.
  float divisor = 0;
  float least_scale = 0;
  float largest_scale = 0;
  bool searches = false;

  std::int64_t planes() const { return codes->extents[0]; }
  std::int64_t rows() const { return codes->extents[1]; }
  std::int64_t columns() const { return codes->extents[2]; }
  std::int64_t blocks_down() const { return scales->extents[1]; }
  std::int64_t blocks_across() const { return scales->extents[2]; }
};

using QuantizedRun = std::function<xc_status(const QuantizedCall&)>;

template <class T>
T scalar_of(const xc_kernel_call& call, int number) {
  return *static_cast<const T*>(call.scalars[number]);
}

inline QuantizedCall read_call(const xc_kernel_call& call, const QuantizedDtypes& dtypes,
                               bool quantizes) {
  QuantizedCall read{dtypes,
                     call.device,
                     quantizes ? call.inputs[0] : call.outputs[0],
                     quantizes ? call.outputs[0] : call.inputs[0],
                     quantizes ? call.outputs[1] : call.inputs[1],
                     call.outputs[quantizes ? 2 : 1],
                     scalar_of<std::int64_t>(call, 0),
                     scalar_of<std::int64_t>(call, 1),
                     scalar_of<float>(call, 2)};
  if (quantizes) {
    read.divisor = scalar_of<float>(call, 3);
    read.least_scale = scalar_of<float>(call, 4);
    read.largest_scale = scalar_of<float>(call, 5);
    read.searches = scalar_of<bool>(call, 6);
  }
  const auto covers = [](std::int64_t extent, std::int64_t block, std::int64_t blocks) {
    return extent > 0 && block > 0 && block <= extent && blocks == divide_up(extent, block);
  };
  if (!covers(read.rows(), read.block_rows, read.blocks_down()) ||
      !covers(read.columns(), read.block_columns, read.blocks_across()) || read.planes() == 0) {
    throw Failure(
        XC_INVALID_ARGUMENT,
        "there must be elements, blocks no larger than a plane, and one scale for each block");
  }
  const bool can_search = dtypes.code == XC_FLOAT4_E2M1FN && dtypes.scale == XC_FLOAT8_E4M3FN &&
                          read.block_rows == 1 && read.block_columns == searched_block &&
                          read.columns() % searched_block == 0;
  if (read.searches && !can_search)
    throw Failure(XC_INVALID_ARGUMENT, "only the blocks of nvfp4 can be searched");
  return read;
}

/// Calls `visit` with the dtypes of every built-in scheme.
template <class Visit>
void for_each_quantized_dtypes(const Visit& visit) {
  for (const xc_dtype value : {XC_FLOAT32, XC_BFLOAT16, XC_FLOAT16}) {
    for (const xc_dtype code : {XC_FLOAT8_E4M3FN, XC_INT8, XC_INT4, XC_FLOAT4_E2M1FN}) {
      for (const xc_dtype scale : {XC_FLOAT32, XC_BFLOAT16, XC_FLOAT16})
        visit(QuantizedDtypes{value, code, scale});
    }
    visit(QuantizedDtypes{value, XC_FLOAT8_E4M3FN, XC_FLOAT8_E8M0FNU});
    visit(QuantizedDtypes{value, XC_FLOAT4_E2M1FN, XC_FLOAT8_E8M0FNU});
    visit(QuantizedDtypes{value, XC_FLOAT4_E2M1FN, XC_FLOAT8_E4M3FN});
  }
}

inline void add_quantized_kernel(KernelTable& table, xc_container container, bool quantizes,
                                 const QuantizedRun& run) {
  for_each_quantized_dtypes([&](const QuantizedDtypes& dtypes) {
    const auto plain = quantizes ? KernelTable::input : KernelTable::output;
    const auto quantized = quantizes ? KernelTable::output : KernelTable::input;
    std::vector parameters{plain("values", dtypes.value, "[planes, rows, columns]"),
                           quantized("codes", dtypes.code, "[planes, rows, columns]"),
                           quantized("scales", dtypes.scale, "[planes, down, across]"),
                           KernelTable::output("is_sound", XC_BOOL, "[]"),
                           KernelTable::scalar("block_rows", XC_INT64),
                           KernelTable::scalar("block_columns", XC_INT64),
                           KernelTable::scalar("tensor_scale", XC_FLOAT32)};
    if (quantizes) {
      parameters.insert(parameters.end(), {KernelTable::scalar("divisor", XC_FLOAT32),
                                           KernelTable::scalar("least_scale", XC_FLOAT32),
                                           KernelTable::scalar("largest_scale", XC_FLOAT32),
                                           KernelTable::scalar("searches", XC_BOOL)});
    }
    table.add(quantizes ? quantize_kernel : dequantize_kernel, container, std::move(parameters),
              [=](const xc_kernel_call& call) { return run(read_call(call, dtypes, quantizes)); });
  });
}

}  // namespace crosscast::sdk::detail
