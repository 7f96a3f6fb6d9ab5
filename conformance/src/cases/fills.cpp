// "fill/...", "constant/..." and "large/fill": one value standing for a whole shape.

#include <cstdint>
#include <vector>

#include "cases/groups.hpp"
#include "crosscast/creation.hpp"
#include "crosscast/expression.hpp"
#include "expectations.hpp"
#include "number_format.hpp"
#include "random_layout.hpp"
#include "trial.hpp"

namespace crosscast::conformance {
namespace {

/// A fill is a copy from a source that broadcasts one element.
Trial broadcast_trial(const Cast& cast, const SlicedLayout& destination) {
  SlicedLayout source{destination.axes};
  for (SlicedAxis& axis : source.axes) axis = {.extent = axis.extent, .step = 0};
  return make_trial(cast, source, destination);
}

void check_fill(Context& context, const Cast& cast, const SlicedLayout& layout,
                const Sample& sample) {
  const Scalar value = Scalar::from_bits(cast.from, low_word(sample.source));
  Trial trial = broadcast_trial(cast, layout);
  trial.action = [value](const Array&, const Array& destination, const CopyOptions& options) {
    destination.fill(value, options.mode);
  };
  check(context, trial, Contents(sample));
}

SlicedLayout any_layout(Random& random) {
  return random_layout(random, random_shape(random, 3'000));
}

/// Values whose bytes are all equal can take a byte fill. Those that nearly are, -0.0 among them,
/// must not.
void fill_patterns(Context& context, DType dtype) {
  const Format& format = number_format(dtype);
  const std::uint64_t equal_bytes = 0x3C3C'3C3C'3C3C'3C3C & format.mask();
  const std::uint64_t equal_halves = 0x1234'5678'1234'5678 & format.mask();
  for (const std::uint64_t bits :
       {std::uint64_t{0}, format.mask(), equal_bytes, format.sign_bit(), equal_bytes ^ 1,
        equal_bytes ^ format.sign_bit(), equal_halves, context.random.bits() & format.mask()}) {
    check_fill(context, {dtype, dtype}, dense(131), {bits, bits});
    for (int left = context.effort(2, 10, 200); left > 0; --left) {
      check_fill(context, {dtype, dtype}, any_layout(context.random), {bits, bits});
    }
  }
}

void fill_with_cast(Context& context) {
  const Cast cast{float64, float16, Mode::saturate};
  const Samples samples = context.samples.distinct(cast);
  for (int left = context.effort(10, 50, 1'000); left > 0; --left) {
    const Sample sample = context.random.pick(samples.fitting);
    check_fill(context, cast, any_layout(context.random), sample);
  }
}

void fill_negative_zero(Context& context) {
  constexpr std::uint64_t negative_zero = 0x8000'0000'0000'0000;
  check_fill(context, {float64, float64}, dense(67), {negative_zero, negative_zero});
  check_fill(context, {float64, float32}, dense(67), {negative_zero, 0x8000'0000});
  check_fill(context, {float64, float16}, dense(67), {negative_zero, 0x8000});
  check_fill(context, {float64, float8_e4m3fn}, dense(67), {negative_zero, 0x80});
}

void fill_large(Context& context) {
  const SlicedLayout layout = dense((5 << 20) + 3, 1);
  for (const std::uint64_t bits : {std::uint64_t{0}, context.random.bits()}) {
    check_fill(context, {float64, float64}, layout, {bits, bits});
  }
}

void fill_range(Context& context) {
  const Array x = full(context.device, {5}, 1);
  x.fill(7, 1, 3);
  expect_values(x, {1, 7, 7, 7, 1});
  expect_error(ErrorCode::out_of_bounds, "a fill past the end", [&] { x.fill(9, 3, 3); });
  expect_values(x, {1, 7, 7, 7, 1});
}

void fill_misfit(Context& context) {
  const Array x = full(context.device, {3}, 1, int8);
  expect_error(ErrorCode::does_not_fit, "filling int8 with 300", [&] { x.fill(300); });
  expect(x.to_vector<std::int8_t>() == std::vector<std::int8_t>{1, 1, 1},
         "a fill that fails writes nothing");
}

void constant_as_source(Context& context) {
  const Cast cast{float32, float16};
  const Samples samples = context.samples.distinct(cast);
  for (int left = context.effort(10, 50, 1'000); left > 0; --left) {
    const Sample sample = context.random.pick(left % 4 == 0 ? samples.misfits : samples.fitting);
    Trial trial = broadcast_trial(cast, any_layout(context.random));
    if (context.random.one_in(3))
      trial.destination.placement = random_host_placement(context.random);
    trial.action = [&](const Array&, const Array& destination, const CopyOptions& options) {
      const Scalar value = Scalar::from_bits(cast.from, low_word(sample.source));
      context.copy(constant(context.device, destination.shape(), value), destination, options);
    };
    check(context, trial, Contents(sample));
  }
}

/// No device has room for this shape, so any step that is not O(1) fails.
void constant_to_constant(Context& context) {
  const Dims shape{1 << 24, 1 << 24};
  const Array x = constant(context.device, shape, 1);
  const Array corner = x[-1].slice(0, {.start = -2});
  context.copy(constant(context.device, shape, std::int64_t{2}), x);
  expect_values(corner, {2, 2});
  x.fill(3);
  expect_values(corner, {3, 3});
  expect_error(ErrorCode::does_not_fit, "copying a constant 2^40 to int32",
               [&] { copy(constant(context.device, shape, std::int64_t{1} << 40), x); });
  expect(x.is_constant(), "a constant array stays one when it is assigned constants");
}

void constant_assigned(Context& context) {
  const Dims shape{1 << 24, 1 << 24};
  const Array x = constant(context.device, shape, 1);
  const Array corner = x[-1].slice(0, {.start = -2});
  x.assign(constant(context.device, shape, std::int64_t{2}));
  expect_values(corner, {2, 2});
  x += x * 3;
  expect_values(corner, {8, 8});
  expect_misfit({0, 0}, 0x1p43, int32, [&] { x.assign(x * Scalar(std::int64_t{1} << 40)); });
  expect_values(corner, {8, 8});
  expect(x.is_constant(), "a constant array stays one when it is computed from constants");
}

void constant_gets_storage(Context& context) {
  const Array x = constant(context.device, {2, 3}, 7);
  const Array earlier_view = x.transpose();
  context.copy(from_values(context.device, std::vector{1, 2}), x.index(1, 1));
  expect(!x.is_constant(), "a write gives a constant array its storage");
  expect_values(x, {7, 1, 7, 7, 2, 7});
  expect_values(earlier_view, {7, 7, 1, 2, 7, 7});

  const Array partly_filled = constant(context.device, {4}, 7);
  partly_filled.fill(0, 1, 2);
  expect_values(partly_filled, {7, 0, 0, 7});
}

}  // namespace

void add_fill_cases(Cases& cases) {
  for (const DType dtype : {uint8, float16, float32, float64}) {
    cases.push_back({text("fill/patterns/", dtype),
                     [dtype](Context& context) { fill_patterns(context, dtype); }});
  }
  cases.insert(cases.end(), {{"fill/with_cast", fill_with_cast},
                             {"fill/negative_zero", fill_negative_zero},
                             {"fill/range", fill_range},
                             {"fill/misfit", fill_misfit},
                             {"constant/as_source", constant_as_source},
                             {"constant/to_constant", constant_to_constant},
                             {"constant/assigned", constant_assigned},
                             {"constant/gets_storage", constant_gets_storage},
                             {"large/fill", fill_large}});
}

}  // namespace crosscast::conformance
