// The CPU's way with layouts that are too large for its caches, on arrays that are not.
#include <algorithm>
#include <array>
#include <cstdint>
#include <functional>
#include <numeric>
#include <random>
#include <vector>

#include "crosscast/crosscast.hpp"
#include "support/catch.hpp"

namespace xc = crosscast;

namespace {

xc::Runtime runtime_with_no_cache(const char* streaming) {
  const xc::BackendConfig cpu{.name = "cpu",
                              .options = {{"cache_size", "0"}, {"streaming", streaming}}};
  return xc::Runtime(xc::Config{.backends = std::vector{cpu}});
}

/// Each element of a strided view of host memory, in row-major order.
std::vector<std::int32_t> walk(const xc::Array& view) {
  std::vector<std::int64_t> offsets{0};
  for (int axis = 0; axis < view.rank(); ++axis) {
    const std::int64_t extent = view.shape()[axis];
    const std::int64_t stride = view.strides()[axis];
    std::vector<std::int64_t> longer;
    for (const std::int64_t offset : offsets) {
      for (std::int64_t k = 0; k < extent; ++k) longer.push_back(offset + k * stride);
    }
    offsets.swap(longer);
  }
  const auto* first = static_cast<const std::int32_t*>(view.data());
  std::vector<std::int32_t> values(offsets.size());
  std::ranges::transform(offsets, values.begin(), [=](std::int64_t at) { return first[at]; });
  return values;
}

}  // namespace

TEST_CASE("a permutation of several boxes puts each element in its place, and no others") {
  const xc::Runtime runtime = runtime_with_no_cache(GENERATE("true", "false"));
  const xc::Dims shape = GENERATE(xc::Dims{513, 701}, xc::Dims{8, 40'001}, xc::Dims{70, 3, 9, 131},
                                  xc::Dims{9, 16, 11, 2, 12, 10});
  std::mt19937 random(shape.size() + shape[0]);
  std::vector<std::int32_t> values(
      std::reduce(shape.begin(), shape.end(), std::int64_t{1}, std::multiplies()));
  std::ranges::generate(values, [&] { return random() % 127 + 1; });

  for (const xc::DType from : {xc::int8, xc::float16, xc::int32, xc::float64}) {
    xc::Dims order = shape;
    std::iota(order.begin(), order.end(), 0);
    while (order[order.size() - 1] + 1 == std::ssize(order))
      std::shuffle(order.begin(), order.end(), random);
    const xc::Slice steps{.step = std::array{1, 1, -1, 2}.at(random() % 4)};
    const auto view = [&](const xc::Array& whole) { return whole.slice(-1, steps).permute(order); };
    const xc::Array whole = runtime.wrap(values).reshape(shape);
    const xc::Array source = view(whole.to(from));
    const xc::DType to = std::array{from, xc::uint8, xc::float32}.at(random() % 3);
    CAPTURE(shape, order, steps.step, from, to);

    // The rows of the destination are either back to back, or have margins that must stay zero.
    const auto margin = static_cast<std::int64_t>(random() % 2);
    xc::Dims padded = source.shape();
    padded[padded.size() - 1] += 3 * margin;
    const xc::Array room = xc::zeros(runtime.cpu(), padded, to);
    const xc::Array destination = room.slice(-1, {margin, padded[padded.size() - 1] - 2 * margin});
    xc::copy(source, destination);

    const bool is_in_place = destination.to_vector<std::int32_t>() == walk(view(whole));
    CHECK(is_in_place);
    CHECK(std::ranges::count(room.to_vector<std::int32_t>(), 0) == room.size() - source.size());
  }
}

TEST_CASE("a permutation of several boxes names the first value that does not fit") {
  const xc::Runtime runtime = runtime_with_no_cache("true");
  std::vector<std::int32_t> values(std::size_t{600} * 700);
  const xc::Array source = runtime.wrap(values).reshape({600, 700}).transpose();
  source.set({650, 3}, 1000);
  source.set({321, 590}, 2000);
  try {
    source.to(xc::int8);
    FAIL("nothing was thrown");
  } catch (const xc::ConversionError& error) {
    CHECK(error.index() == xc::Dims{321, 590});
  }
}

TEST_CASE("short, stepped and reversed rows are packed wherever the destination starts") {
  const xc::Runtime runtime = runtime_with_no_cache(GENERATE("true", "false"));
  const std::int64_t width = GENERATE(2, 3, 4, 7, 16, 17, 20'011);
  const std::int64_t rows = 60'000 / width;
  std::mt19937 random(width);
  std::vector<std::int32_t> values(rows * width);
  std::ranges::generate(values, [&] { return random() % 127 + 1; });
  const xc::Array whole = runtime.wrap(values).reshape({rows, width});

  for (const xc::DType from : {xc::int8, xc::float16, xc::int32, xc::float64}) {
    for (const xc::Slice& columns : {xc::Slice{1, width}, {.step = -1}, {.step = 2}}) {
      const xc::Array source = whole.to(from).slice(1, columns);
      const xc::DType to = std::array{from, xc::uint8, xc::float32}.at(random() % 3);
      const auto start = static_cast<std::int64_t>(random() % 64);
      CAPTURE(width, columns.step, from, to, start);

      const xc::Array room = xc::zeros(runtime.cpu(), {source.size() + 128}, to);
      const xc::Array destination = room.slice(0, {start, start + source.size()});
      xc::copy(source, destination.reshape(source.shape()));

      const bool is_in_place =
          destination.to_vector<std::int32_t>() == walk(whole.slice(1, columns));
      CHECK(is_in_place);
      CHECK(std::ranges::count(room.to_vector<std::int32_t>(), 0) == 128);
    }
  }
}

TEST_CASE("a transpose in bands fills rows that start anywhere in a cache line") {
  const xc::Runtime runtime = runtime_with_no_cache(GENERATE("true", "false"));
  const xc::Dims shape = GENERATE(xc::Dims{2048, 2112}, xc::Dims{1031, 4099});
  std::vector<std::int32_t> values(shape[0] * shape[1]);
  std::ranges::generate(values, [random = std::minstd_rand()]() mutable { return random() % 127; });
  const xc::Array whole = runtime.wrap(values).reshape(shape);
  const xc::Array expected = runtime.wrap(walk(whole.transpose())).reshape({shape[1], shape[0]});

  for (const auto& [from, to] : {std::pair{xc::int8, xc::int8},
                                 {xc::int16, xc::float64},
                                 {xc::float32, xc::float32},
                                 {xc::float64, xc::uint8}}) {
    for (const std::int64_t margin : {0, 5}) {
      CAPTURE(shape, from, to, margin);
      const xc::Array room = xc::zeros(runtime.cpu(), {shape[1], shape[0] + margin}, to);
      xc::copy(whole.to(from).transpose(), room.slice(1, {.start = margin}));
      CHECK(xc::sum(room.slice(1, {.start = margin}) != expected).as<int>() == 0);
      CHECK(xc::sum(room.slice(1, {0, margin}) != 0).as<int>() == 0);
    }
  }
}
