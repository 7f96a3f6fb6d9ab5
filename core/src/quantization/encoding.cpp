#include "quantization/encoding.hpp"

#include <algorithm>
#include <cmath>

#include "crosscast/algorithms.hpp"
#include "crosscast/axes.hpp"
#include "crosscast/creation.hpp"
#include "crosscast/evaluate.hpp"
#include "crosscast/sdk/detail/quantization.hpp"

namespace crosscast::detail {
namespace {

/// A kernel takes contiguous arrays, so values in another layout are copied, so many at a time.
constexpr std::int64_t strip_size = 1 << 20;

/// The squared error of each block of nvfp4 at a scale, added up in the order of its elements. All
/// is in units of a power of two near the tensor's scale, so that no square overflows or vanishes.
Expression squared_error(const Array& values, const Expression& scale, const ScaleRule& rule) {
  const Scalar unit(std::ldexp(1.0F, -std::ilogb(rule.tensor_scale)));
  const Expression step = cast(scale, float32) * Scalar(rule.tensor_scale) * unit;
  const Expression reciprocal = 1 / step;
  Expression sum = Scalar(0.0F);
  for (int k = 0; k < sdk::detail::searched_block; ++k) {
    const Expression value = cast(values.slice(-1, {k, k + 1}), float32) * unit;
    const Expression code = cast(value * reciprocal, float4_e2m1fn, Mode::saturate);
    const Expression error = value - cast(code, float32) * step;
    sum = sum + error * error;
  }
  return sum;
}

void search(const BlockedArrays& region, const ScaleRule& rule) {
  const Array best = region.scales.reinterpret(int8);
  const Array first = best.clone();
  const Array least_error = evaluate(squared_error(region.values, region.scales, rule) *
                                     Scalar(sdk::detail::search_margin));
  const int largest_code =
      static_cast<int>(Scalar(rule.largest_scale).to(region.scales.dtype()).bits());
  const Array candidate = best.clone();
  for (const int offset : sdk::detail::search_offsets) {
    candidate.assign(apply("clamp", {cast(first, int32) + offset, 1, largest_code}));
    const Expression error =
        squared_error(region.values, candidate.reinterpret(region.scales.dtype()), rule);
    const Expression is_better = error < least_error;
    assign({{best, where(is_better, candidate, best)},
            {least_error, where(is_better, error, least_error)}});
  }
}

void choose_scales(const Array& scales, const Expression& largest, const ScaleRule& rule) {
  const Expression wanted = cast(largest, float32) / Scalar(rule.divisor * rule.tensor_scale);
  const Expression scale =
      where(largest == 0, 1,
            apply("clamp", {wanted, Scalar(rule.least_scale), Scalar(rule.largest_scale)}));
  const DType stored = scales.dtype();
  scales.assign(
      cast(scale, stored, stored == float8_e8m0fnu ? Rounding::down : Rounding(), Mode::saturate));
}

void choose_codes(const BlockedArrays& region, const ScaleRule& rule) {
  const Expression quotient =
      cast(region.values, float32) / (cast(region.scales, float32) * Scalar(rule.tensor_scale));
  region.codes.assign(cast(quotient, region.codes.dtype(), Rounding::nearest, Mode::saturate));
}

/// Gives nothing if the kernel declines.
std::optional<bool> encode_by_kernel(const Kernel& kernel, const BlockedArrays& arrays,
                                     const ScaleRule& rule) {
  const Array& values = arrays.values;
  const bool is_dense = values.is_contiguous() && !values.is_constant();
  // The first axis that has more than one block. Those before it have one position, or one block.
  const auto* counts = arrays.scales.shape().begin();
  const auto axis = static_cast<int>(std::find_if(counts, arrays.scales.shape().end(),
                                                  [](std::int64_t count) { return count > 1; }) -
                                     counts);
  const bool can_cut = axis < values.rank() && arrays.codes.slice(axis, {0, 1}).is_contiguous();
  if (is_dense || values.size() <= strip_size || !can_cut) {
    return call_kernel(
        kernel, {is_dense ? values : values.clone(), arrays.codes, arrays.scales, arrays.block},
        /*quantizes=*/true,
        {rule.tensor_scale, rule.divisor, rule.least_scale, rule.largest_scale, rule.searches});
  }
  const std::int64_t step = std::max<std::int64_t>(strip_size / (values.size() / counts[axis]), 1);
  for (std::int64_t first = 0; first < counts[axis]; first += step) {
    const Slice range{first * arrays.block[axis], (first + step) * arrays.block[axis]};
    const std::optional<bool> is_finite =
        encode_by_kernel(kernel,
                         {values.slice(axis, range), arrays.codes.slice(axis, range),
                          arrays.scales.slice(axis, {first, first + step}), arrays.block},
                         rule);
    if (is_finite != true) return is_finite;
  }
  return true;
}

}  // namespace

// As integers, magnitudes keep their order, with infinity and then NaN above the rest.
Array largest_magnitudes(const Array& values, const Dims& axes) {
  const Array bits = values.reinterpret(values.dtype() == float32 ? int32 : int16);
  const Expression magnitudes = bits & (sdk::format_of(values.dtype().id()).sign_bit() - 1);
  return max_along(magnitudes, axes, /*keepdims=*/true).reinterpret(values.dtype());
}

void encode_tensor(const BlockedArrays& arrays, float largest, const ScaleRule& rule) {
  const Device device = arrays.codes.device();
  choose_scales(arrays.scales, Scalar(largest), rule);
  const std::optional<Kernel> kernel = find_kernel(device, sdk::detail::quantize_kernel);
  if (kernel && arrays.values.is_contiguous()) {
    // To a kernel, it is runs of values whose scales have no room to differ.
    constexpr std::int64_t run = 4096;
    const auto scale = arrays.scales.reshape({}).get<float>({});
    const Array unused =
        empty(device, {1, sdk::detail::divide_up(arrays.codes.size(), run)}, float32);
    if (encode_by_kernel(
            *kernel,
            {arrays.values.reshape({1, -1}), arrays.codes.reshape({1, -1}), unused, {1, run}},
            {1, 1, scale, scale, false})
            .has_value())
      return;
  }
  choose_codes(arrays, rule);
}

bool encode(const BlockedArrays& arrays, const ScaleRule& rule) {
  // A kernel gives each block to one core or one group, which suits only blocks that stay in a
  // cache.
  const std::optional<Kernel> kernel =
      find_kernel(arrays.codes.device(), sdk::detail::quantize_kernel);
  if (kernel && arrays.codes.size() / arrays.scales.size() <= strip_size) {
    if (const std::optional<bool> is_finite = encode_by_kernel(*kernel, arrays, rule))
      return *is_finite;
  }
  bool is_finite = true;
  for_each_region(arrays, [&](const BlockedArrays& region) {
    const Array largest = largest_magnitudes(region.values, block_axes(region.block));
    is_finite = is_finite && std::isfinite(max(largest).as<float>());
    if (!is_finite) return;
    choose_scales(region.scales, largest, rule);
    if (rule.searches) search(region, rule);
    choose_codes(region, rule);
  });
  return is_finite;
}

}  // namespace crosscast::detail
