// "known/...": cases whose expected results are written out, and owe nothing to the reference.

#include <cstdint>
#include <numeric>
#include <vector>

#include "cases/groups.hpp"
#include "crosscast/conformance/known_answers.hpp"
#include "crosscast/creation.hpp"
#include "crosscast/runtime.hpp"
#include "expectations.hpp"
#include "trial.hpp"

namespace crosscast::conformance {
namespace {

void known_answer(Context& context, const KnownAnswer& answer) {
  for (const Mode mode : all_modes) {
    const Contents contents(Sample{answer.bits, answer.results.in(mode)});
    for (const SlicedLayout& layout : {dense(1), dense(131)}) {
      check(context, make_trial({answer.from, answer.to, mode}, layout, layout), contents);
    }
  }
}

/// int32 values that count up from `first` in row-major order.
Array counting(const Context& context, const Dims& shape, std::int32_t first = 0) {
  std::vector<std::int32_t> values(element_count(shape));
  std::iota(values.begin(), values.end(), first);
  return context.device.runtime().wrap(values).reshape(shape).to(context.device);
}

void shift_by_one(Context& context) {
  const Array x = counting(context, {4}, 1);
  context.copy(x.slice(0, {.stop = -1}), x.slice(0, {.start = 1}));
  expect_values(x, {1, 1, 2, 3});
}

void transpose_in_place(Context& context) {
  const Array matrix = counting(context, {4, 4});
  const Array corner = matrix.slice({{0, 3}, {0, 3}});
  context.copy(corner.transpose(), corner);
  expect_values(matrix, {0, 4, 8, 3, 1, 5, 9, 7, 2, 6, 10, 11, 12, 13, 14, 15});
}

void one_column(Context& context) {
  const Array matrix = counting(context, {4, 3}, 10);
  context.copy(counting(context, {4}, 1), matrix.index(1, 1));
  expect_values(matrix, {10, 1, 12, 13, 2, 15, 16, 3, 18, 19, 4, 21});
}

void negative_stride(Context& context) {
  const Array result = counting(context, {4});
  context.copy(counting(context, {4}, 1).slice(0, {.step = -1}), result);
  expect_values(result, {4, 3, 2, 1});
}

void axis_of_length_one(Context& context) {
  const Array result = counting(context, {1, 4}, 50);
  const Array row = counting(context, {2, 99}).slice({{0, 1}, {0, 4}});
  expect(row.is_contiguous(), "shape [1, 4] with strides [99, 1] is contiguous");
  context.copy(row, result);
  expect_values(result, {0, 1, 2, 3});

  for (const std::int64_t stride : Dims{99, 0, -7, std::int64_t{1} << 40}) {
    std::vector<std::int32_t> values{1, 2, 3, 4};
    const Array foreign = context.device.runtime().wrap(values.data(), {1, 4}, {stride, 1});
    expect(foreign.is_contiguous(), "the stride of an axis of length 1 leaves a row contiguous");
    context.copy(foreign, result);
    expect_values(result, {1, 2, 3, 4});
    context.copy(row, foreign);
    expect_values(foreign, {0, 1, 2, 3});
  }
}

void no_elements(Context& context) {
  context.copy(empty(context.device, {0}, float32), empty(context.device, {0}, int8));
  const Array x = counting(context, {4}, 1);
  const Array y = counting(context, {4}, 5);
  context.copy(y.slice(0, {2, 2}), x.slice(0, {2, 2}));
  context.copy(y.offset(4), x.offset(4));
  x.offset(4).fill(9);
  expect_values(x.offset(4), {});
  expect_values(x, {1, 2, 3, 4});
}

void no_axes(Context& context) {
  const Array result = counting(context, {});
  context.copy(counting(context, {}, 7), result);
  expect_values(result, {7});
}

void most_axes(Context& context) {
  Dims shape{2};
  while (shape.size() < max_rank - 1) shape.push_back(1);
  shape.push_back(3);
  const Array result = counting(context, shape, 50).transpose();
  context.copy(counting(context, result.shape()), result);
  expect_values(result.transpose(), {0, 2, 4, 1, 3, 5});
}

void broadcast(Context& context) {
  const Array matrix = counting(context, {2, 3}, 50);
  context.copy(counting(context, {3}, 1), matrix);
  expect_values(matrix, {1, 2, 3, 1, 2, 3});
  context.copy(counting(context, {2, 1}, 1), matrix);
  expect_values(matrix, {1, 1, 1, 2, 2, 2});
  expect_error(ErrorCode::invalid_argument, "a copy into a broadcast view",
               [&] { copy(matrix, counting(context, {3}).broadcast({2, 3})); });
}

void mismatched_shapes(Context& context) {
  const Device& device = context.device;
  for (const Array& source : {counting(context, {3}), constant(device, {3}, 1)}) {
    for (const Array& destination : {full(device, {2}, 7), constant(device, {2}, 7)}) {
      expect_error(ErrorCode::invalid_argument, "a copy from shape [3] to shape [2]",
                   [&] { copy(source, destination); });
      expect_values(destination, {7, 7});
    }
  }
}

void element_counts(Context& context) {
  constexpr std::int64_t two_to_32 = std::int64_t{1} << 32;
  const Array square = constant(context.device, {65536, 65536}, 7);
  expect(square.size() == two_to_32, "shape [65536, 65536] has 2^32 elements");
  expect_values(square[65535].offset(65534), {7, 7});
  expect_error(ErrorCode::invalid_argument, "an array of 2^64 elements",
               [&] { empty(context.device, {two_to_32, two_to_32}, uint8); });
}

/// More rows than one axis of a GPU's grid can count.
void many_rows(Context& context) {
  constexpr std::int64_t rows = 600'000;
  std::vector<Sample> numbers(3 * rows);
  for (std::uint64_t number = 0; number < numbers.size(); ++number) {
    numbers[number] = {number, number};
  }
  const SlicedLayout padded{{{rows}, {.extent = 3, .padding = 1}}};
  check(context, make_trial({int64, int32}, padded, {{{rows}, {3}}}), Contents::in_order(numbers));
}

void reshape(Context& context) {
  const Array reshaped = counting(context, {2, 3}).reshape({3, 2});
  expect(reshaped.strides() == Dims{2, 1}, "[2, 3] reshaped to [3, 2] has strides [2, 1]");

  const Array stepped = counting(context, {2, 6}).slice(1, {.step = 2}).reshape({3, 2});
  const Array result = counting(context, {3, 2});
  context.copy(stepped, result);
  expect_values(result, {0, 2, 4, 6, 8, 10});

  expect_error(ErrorCode::invalid_argument, "reshaping a transposed matrix",
               [&] { reshaped.transpose().reshape({3, 2}); });
}

void reinterpret(Context& context) {
  const Array floats = full(context.device, {2, 4}, 1.0F);
  const Array bytes = floats.reinterpret(uint8);
  expect(bytes.shape() == Dims{2, 16} && bytes.strides() == Dims{16, 1},
         "float32 [2, 4] as bytes has shape [2, 16] and strides [16, 1]");

  const Array result = counting(context, {4});
  context.copy(bytes[1].offset(12), result);
  expect_values(result, {0x00, 0x00, 0x80, 0x3F});

  expect_error(ErrorCode::invalid_argument, "reinterpreting a transposed matrix as bytes",
               [&] { floats.transpose().reinterpret(uint8); });
}

void plan_reuse(Context& context) {
  const Array source = counting(context, {2, 2});
  const Array result = counting(context, {2, 2}, 50);
  context.note_route(source.transpose(), result);
  const Plan plan(source.transpose(), result);
  expect_values(result, {50, 51, 52, 53});
  plan.run();
  expect_values(result, {0, 2, 1, 3});
  source.set({0, 1}, 9);
  plan.run();
  expect_values(result, {0, 2, 9, 3});
  plan.run(counting(context, {2}, 7), result[1]);
  expect_values(result, {0, 2, 7, 8});
}

}  // namespace

void add_known_cases(Cases& cases) {
  for (const KnownAnswer& answer : known_answers()) {
    cases.push_back({text("known/values/", answer.from, "/", answer.to, "/", answer.value),
                     [&answer](Context& context) { known_answer(context, answer); }});
  }
  cases.insert(cases.end(), {{"known/layout/shift_by_one", shift_by_one},
                             {"known/layout/transpose_in_place", transpose_in_place},
                             {"known/layout/one_column", one_column},
                             {"known/layout/negative_stride", negative_stride},
                             {"known/layout/axis_of_length_one", axis_of_length_one},
                             {"known/layout/no_elements", no_elements},
                             {"known/layout/no_axes", no_axes},
                             {"known/layout/most_axes", most_axes},
                             {"known/layout/broadcast", broadcast},
                             {"known/layout/mismatched_shapes", mismatched_shapes},
                             {"known/layout/element_counts", element_counts},
                             {"known/layout/many_rows", many_rows},
                             {"known/layout/reshape", reshape},
                             {"known/layout/reinterpret", reinterpret},
                             {"known/layout/plan_reuse", plan_reuse}});
}

}  // namespace crosscast::conformance
