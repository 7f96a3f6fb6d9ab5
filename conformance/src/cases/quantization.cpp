// "quantize/SCHEME/DTYPE": the codes, the scales and the decoded values, to the bit.
// "pack/DTYPE": the dense form.
#include <algorithm>
#include <cmath>
#include <cstdint>
#include <limits>

#include "cases/groups.hpp"
#include "column.hpp"
#include "crosscast/conformance/reference.hpp"
#include "crosscast/packing.hpp"
#include "crosscast/quantize.hpp"
#include "evaluation.hpp"
#include "expectations.hpp"
#include "number_format.hpp"
#include "quantization_reference.hpp"

namespace crosscast::conformance {
namespace {

/// Runs of values, each of one size within `spread` binades of 2^middle, or of zeros.
Column weights(DType dtype, std::int64_t count, int middle, int spread, Random& random) {
  const Format& format = number_format(dtype);
  const Real largest = format.magnitude(format.largest).value();
  Column column;
  while (std::ssize(column) < count) {
    const Real size =
        random.one_in(8)
            ? 0
            : std::ldexp(1.0L, middle + static_cast<int>(random.between(-spread, spread)));
    for (std::int64_t left = random.between(1, 300); left > 0; --left) {
      const Real value =
          size * static_cast<Real>(random.between(-4'000'000, 4'000'000)) / 1'000'000;
      column.push_back(bits_of(dtype, std::clamp(value, -largest, largest)));
    }
  }
  column.resize(count);
  return column;
}

void check_scheme(Context& context, const SchemeModel& scheme, const Array& values,
                  const Column& column, const QuantizeOptions& options) {
  const DType dtype = values.dtype();
  const QuantizedModel expected =
      reference_quantize(scheme, dtype, column, values.shape(), options.scales == Scales::best);
  const QuantizedArray quantized =
      under_test(context, [&] { return quantize(values, scheme.name, options); });
  expect(quantized.tensor_scale() == expected.tensor_scale,
         "the tensor's scale is its largest magnitude over 2688, in nvfp4");
  expect_column(quantized.scales(), scheme.scale, expected.scales, "the scales");
  expect_column(quantized.codes(), scheme.code, expected.codes, "the codes");

  Column rounded;
  for (const std::uint64_t bits : expected.decoded)
    rounded.push_back(reference_conversion(float32, dtype, bits).unchecked);
  expect_column(under_test(context, [&] { return dequantize(quantized, dtype); }), dtype, rounded,
                "the decoded values");
}

void check_quantize(Context& context, SchemeModel scheme, DType dtype) {
  Random& random = context.random;
  const bool is_square = scheme.block_rows > 1;
  const bool has_groups = scheme.block_rows == 1 && scheme.block_columns > 0;
  const Dims shape{2, is_square ? 131 : 9, has_groups ? 384 : is_square ? 264 : 1'003};
  const std::int64_t count = element_count(shape);
  const int highest = number_format(dtype).bias;
  const auto on_device = [&](const Column& column) {
    return to_array(context.device, dtype, column).reshape(shape);
  };

  // Ordinary weights; then the ends of the dtype's range, where scales overflow and vanish.
  for (const auto& [middle, spread] :
       {std::pair(-4, 4), {0, highest + 9}, {highest, 1}, {-highest - 4, 4}}) {
    const Column column = weights(dtype, count, middle, spread, random);
    check_scheme(context, scheme, on_device(column), column, {});
  }
  Column column = weights(dtype, count, -4, 4, random);
  const Array transposed = on_device(column).transpose().clone().transpose();
  check_scheme(context, scheme, transposed, column, {.scales = Scales::amax});
  if (scheme.scale == float32 && context.depth != Depth::quick) {
    QuantizeOptions options{.scale_dtype = dtype};
    scheme.scale = dtype;
    if (has_groups) options.group_size = scheme.block_columns = random.pick({3, 32, 96});
    check_scheme(context, scheme, on_device(column), column, options);
  }

  const std::int64_t position = random.below(count - 1);
  column[position] = bits_of(dtype, -std::numeric_limits<Real>::infinity());
  column.back() = number_format(dtype).nan_code();
  expect_misfit(
      {position / shape[2] / shape[1], position / shape[2] % shape[1], position % shape[2]},
      -std::numeric_limits<double>::infinity(), scheme.code,
      [&] { quantize(on_device(column), scheme.name); });
}

void check_pack(Context& context, DType dtype) {
  const Format& format = number_format(dtype);
  for (const std::int64_t count : {0, 1, 6, 4'099}) {
    Column elements;
    Column own_bits;
    Column bytes((count * format.width + 7) / 8);
    for (std::int64_t at = 0; at < count; ++at) {
      own_bits.push_back(elements.emplace_back(context.random.bits() & 0xFF) & format.mask());
      for (std::int64_t bit = 0, place = at * format.width; bit < format.width; ++bit, ++place)
        bytes[place / 8] |= (elements.back() >> bit & 1) << place % 8;
    }
    const Array values = to_array(context.device, dtype, elements);
    const Array packed = under_test(context, [&] { return pack(values); });
    expect_column(packed, uint8, bytes, "the packed bytes");
    expect_column(
        under_test(context, [&] { return unpack(packed, dtype, Dims{count}); }).reinterpret(uint8),
        uint8, own_bits, "the unpacked elements");
  }
}

}  // namespace

void add_quantization_cases(Cases& cases, Depth depth) {
  for (const SchemeModel& scheme : scheme_models()) {
    for (const DType dtype : {bfloat16, float32, float16}) {
      if (depth == Depth::quick && dtype != bfloat16) continue;
      cases.push_back({text("quantize/", scheme.name, "/", dtype),
                       [=](Context& context) { check_quantize(context, scheme, dtype); }});
    }
  }
  for (const DType dtype : {float4_e2m1fn, int2, float6_e3m2fn}) {
    cases.push_back(
        {text("pack/", dtype), [dtype](Context& context) { check_pack(context, dtype); }});
  }
}

}  // namespace crosscast::conformance
