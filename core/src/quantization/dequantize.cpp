#include <string>

#include "algorithms/operands.hpp"
#include "array/assignment.hpp"
#include "array/overlap.hpp"
#include "crosscast/copy.hpp"
#include "crosscast/creation.hpp"
#include "crosscast/error.hpp"
#include "crosscast/quantize.hpp"
#include "crosscast/runtime.hpp"
#include "crosscast/sdk/detail/quantization.hpp"
#include "quantization/block_encoding.hpp"
#include "quantization/blocks.hpp"
#include "quantization/schemes.hpp"

namespace crosscast {
namespace detail {
namespace {

/// The definition. It is one pass, in any layout and on any device.
void dequantize_by_expression(const BlockedArrays& arrays, float tensor_scale, Mode mode) {
  for_each_region(arrays, [&](const BlockedArrays& region) {
    const Expression scale = cast(region.scales, float32) * Scalar(tensor_scale);
    region.values.assign(cast(region.codes, float32) * scale, mode);
  });
}

/// Returns false if there is no kernel for the arrays, or a value does not fit.
bool dequantize_by_kernel(const BlockedArrays& arrays, float tensor_scale) {
  const auto is_dense = [](const Array& array) {
    return array.is_contiguous() && !array.is_constant();
  };
  if (!is_dense(arrays.values) || !is_dense(arrays.codes) || !is_dense(arrays.scales)) return false;
  // A kernel works along a block's rows, so they should fill a vector.
  if (arrays.scales.size() > 1 && arrays.block[arrays.block.size() - 1] < 8) return false;
  const std::optional<Kernel> kernel =
      find_kernel(arrays.codes.device(), sdk::detail::dequantize_kernel);
  return kernel &&
         call_kernel(*kernel, arrays, /*quantizes=*/false, {tensor_scale}).value_or(false);
}

/// A region's error names a place among the region's own axes. This one names the first element in
/// the array's own order, by converting the floats again.
[[noreturn]] void throw_first_misfit(const QuantizedArray& quantized, DType dtype, Mode mode) {
  dequantize(quantized).to(dtype, mode);
  throw Error(ErrorCode::backend, "a value did not fit, and then did when it was converted again");
}

}  // namespace

void dequantize_blocks(const BlockedArrays& arrays, float tensor_scale, Mode mode) {
  if (mode == Mode::exact || !dequantize_by_kernel(arrays, tensor_scale))
    dequantize_by_expression(arrays, tensor_scale, mode);
}

}  // namespace detail

Array dequantize(const QuantizedArray& quantized, DType dtype, Mode mode) {
  Array result = empty(quantized.codes().device(), quantized.shape(), dtype);
  dequantize_into(quantized, result, mode);
  return result;
}

void dequantize_into(const QuantizedArray& quantized, const Array& destination, Mode mode) {
  const Array& codes = quantized.codes();
  const Device device = codes.device();
  detail::require_destination(detail::state_of(destination));
  detail::require_scalars(destination.dtype(), "dequantise", "use its lanes' dtype");
  if (destination.shape() != quantized.shape() || destination.device() != device) {
    detail::refuse("dequantise", "the destination must have shape " + to_string(quantized.shape()) +
                                     " on " + device.name() + ", not " +
                                     to_string(destination.shape()) + " on " +
                                     destination.device().name());
  }
  if (destination.size() == 0) return;
  if (detail::may_share_bytes(codes, destination) ||
      detail::may_share_bytes(quantized.scales(), destination))
    return copy(dequantize(quantized, destination.dtype(), mode), destination);
  if (detail::find_scheme(quantized.scheme()) == nullptr)
    return detail::BlockEncoding(device, quantized.scheme()).decode(codes, destination, mode);
  if (!detail::rounds_correctly(device)) {
    const Device cpu = device.runtime().cpu();
    const QuantizedArray staged(quantized.scheme(), codes.to(cpu), quantized.scales().to(cpu),
                                quantized.tensor_scale());
    return copy(dequantize(staged, destination.dtype(), mode), destination);
  }

  try {
    detail::dequantize_blocks({destination, codes, quantized.scales(), quantized.block_shape()},
                              quantized.tensor_scale(), mode);
  } catch (const ConversionError&) {
    detail::throw_first_misfit(quantized, destination.dtype(), mode);
  }
}

}  // namespace crosscast
