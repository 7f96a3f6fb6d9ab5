// Checks the arguments, and works out what is the same for the whole tensor.
#include "crosscast/quantize.hpp"

#include <algorithm>
#include <cmath>
#include <string>

#include "algorithms/operands.hpp"
#include "crosscast/axes.hpp"
#include "crosscast/creation.hpp"
#include "crosscast/error.hpp"
#include "crosscast/runtime.hpp"
#include "crosscast/sdk/detail/float_environment.hpp"
#include "quantization/encoding.hpp"
#include "quantization/schemes.hpp"
#include "values/shape.hpp"

namespace crosscast {
namespace detail {
namespace {

/// From here on, its product with any scale of float8_e4m3fn is a normal float32.
constexpr float least_tensor_scale = 0x1p-117F;

double value_of_bits(DType dtype, std::uint64_t bits) {
  return Scalar::from_bits(dtype, bits).as<double>();
}
double largest_value(DType dtype) {
  return value_of_bits(dtype, sdk::format_of(dtype.id()).max_bits());
}

Dims all_axes(const Array& array) {
  Dims axes;
  for (int axis = 0; axis < array.rank(); ++axis) axes.push_back(axis);
  return axes;
}

[[noreturn]] void throw_not_finite(const Array& values, const Scheme& scheme) {
  const Array position = argmin_along(apply("isfinite", {values}), all_axes(values));
  const Dims index = unravel(position.get<std::int64_t>({}), values.shape());
  const Scalar value = values.get(index);
  throw ConversionError({index, value, values.dtype(), scheme.code, Mode::checked},
                        "cannot quantise as " + std::string(scheme.name) + ": element " +
                            to_string(index) + " = " + to_string(value) +
                            " is not finite, so no scale suits it; replace it first");
}

void check_options(const Array& values, const Scheme& scheme, const QuantizeOptions& options) {
  const std::string action = "quantise as " + std::string(scheme.name);
  const DType dtype = values.dtype();
  if (dtype != float32 && dtype != float16 && dtype != bfloat16) {
    refuse(action, "the values must be float32, float16 or bfloat16, not " +
                       std::string(dtype.name()) + "; convert them first");
  }
  const DType scale = options.scale_dtype.value_or(scheme.scale);
  if (scale != scheme.scale && !(scheme.is_flexible() && scale == dtype)) {
    refuse(action, "its scales are " + std::string(scheme.scale.name()) +
                       (scheme.is_flexible() ? " or of the values' own dtype" : "") + ", not " +
                       std::string(scale.name()));
  }
  if (!options.largest_magnitude) return;
  if (scheme.blocks != Scheme::Blocks::tensor && !scheme.has_tensor_scale())
    refuse(action, "only fp8-tensor and nvfp4 take a largest magnitude, so leave it out");
  if (!std::isfinite(*options.largest_magnitude) || *options.largest_magnitude < 0)
    refuse(action, "the largest magnitude must be finite, and 0 or more, not " +
                       to_string(Scalar(*options.largest_magnitude)));
}

/// The largest scale at which every code's value still rounds to a finite one of the values' dtype.
float largest_scale_for(DType value, DType code, DType scale, float tensor_scale) {
  const sdk::Format& format = sdk::format_of(value.id());
  // Just short of the tie above the largest value, with room for the products' own rounding.
  const double limit =
      (largest_value(value) + std::ldexp(0.5, format.max_exponent() - format.mantissa_bits)) *
      (1 - 0x1p-20);
  const double largest_code =
      largest_value(code) + (code.kind() == DTypeKind::signed_integer ? 1 : 0);
  return Scalar(limit / largest_code / tensor_scale)
      .to(scale, Rounding::down, Mode::saturate)
      .as<float>();
}

ScaleRule rule_for(const Scheme& scheme, DType value, DType scale, float largest, Scales choice) {
  float tensor_scale = 1;
  if (scheme.has_tensor_scale() && largest > 0) {
    tensor_scale = std::max(largest / (scheme.divisor * static_cast<float>(largest_value(scale))),
                            least_tensor_scale);
  }
  return {.tensor_scale = tensor_scale,
          .divisor = scheme.divisor,
          .least_scale =
              static_cast<float>(value_of_bits(scale, sdk::format_of(scale.id()).has_zero ? 1 : 0)),
          .largest_scale = largest_scale_for(value, scheme.code, scale, tensor_scale),
          .searches = choice == Scales::best && scheme.has_tensor_scale()};
}

}  // namespace
}  // namespace detail

QuantizedArray quantize(const Array& values, std::string_view scheme,
                        const QuantizeOptions& options) {
  const sdk::detail::DefaultFloatEnvironment environment;
  const detail::Scheme& row = detail::scheme_named(scheme);
  detail::check_options(values, row, options);
  const Dims block = row.block_shape(values.shape(), options.group_size);
  const Device device = values.device();
  if (!detail::rounds_correctly(device)) {
    const QuantizedArray staged = quantize(values.to(device.runtime().cpu()), scheme, options);
    return {scheme, staged.codes().to(device), staged.scales().to(device), staged.tensor_scale()};
  }

  const Array codes = empty_like(values, row.code);
  const Array scales = empty(device, detail::scales_shape(values.shape(), block),
                             options.scale_dtype.value_or(row.scale));
  if (values.size() == 0) {
    scales.fill(1);
    return {scheme, codes, scales};
  }

  // Only a scale for the whole array needs a pass of its own, before the kernel's.
  const bool is_one_block = row.blocks == detail::Scheme::Blocks::tensor;
  float largest = 0;
  if (is_one_block || (row.has_tensor_scale() && !options.largest_magnitude)) {
    largest =
        detail::largest_magnitudes(values, detail::all_axes(values)).reshape({}).get<float>({});
    if (!std::isfinite(largest)) detail::throw_not_finite(values, row);
  }
  largest = options.largest_magnitude.value_or(largest);

  const detail::ScaleRule rule =
      detail::rule_for(row, values.dtype(), scales.dtype(), largest, options.scales);
  const detail::BlockedArrays arrays{values, codes, scales, block};
  if (is_one_block) {
    detail::encode_tensor(arrays, largest, rule);
  } else if (!detail::encode(arrays, rule)) {
    detail::throw_not_finite(values, row);
  }
  return {scheme, codes, scales, rule.tensor_scale};
}

}  // namespace crosscast
