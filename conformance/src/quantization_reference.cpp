#include "quantization_reference.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <map>
#include <tuple>

#include "crosscast/conformance/reference.hpp"
#include "number_format.hpp"

namespace crosscast::conformance {
namespace {

float float_of(DType dtype, std::uint64_t bits) { return static_cast<float>(real_of(dtype, bits)); }

std::uint64_t saturated(float value, DType dtype, const Rounding& rounding = Rounding::nearest) {
  return reference_rounded(float32, dtype, std::bit_cast<std::uint32_t>(value), rounding).saturate;
}

/// The bits of the largest scale at which no code's value overflows the values' dtype.
std::uint64_t largest_scale(const SchemeModel& scheme, DType dtype, float tensor_scale) {
  const Format& values = number_format(dtype);
  const Format& code = number_format(scheme.code);
  const auto limit = static_cast<double>(values.tie_above(values.largest).value()) * (1 - 0x1p-20);
  const double scale = limit /
                       static_cast<double>(code.magnitude(code.limit(/*negative=*/true)).value()) /
                       tensor_scale;
  return reference_rounded(float64, scheme.scale, std::bit_cast<std::uint64_t>(scale),
                           Rounding::down)
      .saturate;
}

float squared_error(const std::vector<float>& block, std::uint64_t scale, float tensor_scale) {
  const float unit = std::ldexp(1.0F, -std::ilogb(tensor_scale));
  const float step = float_of(float8_e4m3fn, scale) * tensor_scale * unit;
  float sum = 0;
  for (const float value : block) {
    const float code = float_of(float4_e2m1fn, saturated(value * unit * (1 / step), float4_e2m1fn));
    const float error = value * unit - code * step;
    sum += error * error;
  }
  return sum;
}

std::uint64_t best_scale(const std::vector<float>& block, std::uint64_t first,
                         std::uint64_t largest, float tensor_scale) {
  std::uint64_t best = first;
  float least = squared_error(block, first, tensor_scale) * (1 - 0x1p-16F);
  for (std::uint64_t scale = std::max<std::uint64_t>(first - 1, 1);
       scale <= std::min(first + 6, largest); ++scale) {
    if (const float error = squared_error(block, scale, tensor_scale); error < least) {
      best = scale;
      least = error;
    }
  }
  return best;
}

float largest_magnitude(const std::vector<float>& values) {
  float largest = 0;
  for (const float value : values) largest = std::max(largest, std::fabs(value));
  return largest;
}

}  // namespace

std::vector<SchemeModel> scheme_models() {
  return {{"fp8", float8_e4m3fn, float32, 1, 0, 448},
          {"fp8-tensor", float8_e4m3fn, float32, 0, 0, 448},
          {"fp8-block", float8_e4m3fn, float32, 128, 128, 448},
          {"int8", int8, float32, 1, 0, 127.5},
          {"int4", int4, float32, 1, 128, 7.5},
          {"mxfp4", float4_e2m1fn, float8_e8m0fnu, 1, 32, 3.5},
          {"mxfp8", float8_e4m3fn, float8_e8m0fnu, 1, 32, 224},
          {"nvfp4", float4_e2m1fn, float8_e4m3fn, 1, 16, 6}};
}

QuantizedModel reference_quantize(const SchemeModel& scheme, DType dtype, const Column& values,
                                  const Dims& shape, bool searches) {
  // The positions of each block, in the order of the scales.
  std::map<std::tuple<std::int64_t, std::int64_t, std::int64_t>, std::vector<std::size_t>> blocks;
  std::vector<float> floats;
  for (std::int64_t at = 0; at < std::ssize(values); ++at) {
    const auto number = [](std::int64_t position, std::int64_t block) {
      return block == 0 ? 0 : position / block;
    };
    blocks[{scheme.block_rows == 0 ? 0 : at / shape[2] / shape[1],
            number(at / shape[2] % shape[1], scheme.block_rows),
            number(at % shape[2], scheme.block_columns)}]
        .push_back(at);
    floats.push_back(float_of(dtype, values[at]));
  }

  QuantizedModel model{.codes = values, .scales = {}, .decoded = values};
  const bool is_nested = scheme.name == "nvfp4";
  if (const float largest = largest_magnitude(floats); is_nested && largest > 0)
    model.tensor_scale = std::max(largest / 2688, 0x1p-117F);
  const bool is_power = scheme.scale == float8_e8m0fnu;
  const std::uint64_t highest = largest_scale(scheme, dtype, model.tensor_scale);
  for (const auto& [place, positions] : blocks) {
    std::vector<float> block;
    for (const std::size_t at : positions) block.push_back(floats[at]);
    const float largest = largest_magnitude(block);
    const std::uint64_t rounded =
        saturated(largest / (scheme.divisor * model.tensor_scale), scheme.scale,
                  is_power ? Rounding::down : Rounding::nearest);
    std::uint64_t scale = largest == 0
                              ? saturated(1, scheme.scale)
                              : std::clamp<std::uint64_t>(rounded, is_power ? 0 : 1, highest);
    if (searches && is_nested) scale = best_scale(block, scale, highest, model.tensor_scale);
    model.scales.push_back(scale);

    const float factor = float_of(scheme.scale, scale) * model.tensor_scale;
    for (const std::size_t at : positions) {
      model.codes[at] = saturated(floats[at] / factor, scheme.code);
      model.decoded[at] =
          std::bit_cast<std::uint32_t>(float_of(scheme.code, model.codes[at]) * factor);
    }
  }
  return model;
}

}  // namespace crosscast::conformance
