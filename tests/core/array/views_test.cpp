// Views. An array here holds its own positions, so its values tell which elements a view shows.

#include <algorithm>
#include <cstdint>
#include <numeric>
#include <optional>
#include <random>
#include <vector>

#include "crosscast/crosscast.hpp"
#include "support/errors.hpp"
#include "support/fake_backend.hpp"
#include "support/linked_backend.hpp"

namespace xc = crosscast;
using namespace xc::testing;
using Values = std::vector<std::int64_t>;

namespace {

struct Views {
  xc::Array arange(const xc::Dims& shape, xc::DType dtype = xc::int32) const {
    return xc::from_function(runtime.cpu(), shape, [](std::int64_t n) { return n; }, dtype);
  }

  std::int64_t between(std::int64_t low, std::int64_t high) {
    return low + static_cast<std::int64_t>(random() % (high - low + 1));
  }

  /// The prime factors of `count`, dealt at random among one to four axes.
  xc::Dims random_shape(std::int64_t count) {
    Values shape(between(1, 4), 1);
    for (std::int64_t factor = 2; count > 1; ++factor) {
      for (; count % factor == 0; count /= factor) shape[random() % shape.size()] *= factor;
    }
    return shape;
  }

  xc::Runtime runtime = runtime_with({FakeBackend().config()});
  std::mt19937_64 random{20240229};
};

Values values_of(const xc::Array& array) { return array.to_vector<std::int64_t>(); }

/// Python's range(length)[start:stop:step], by asking of each position whether it belongs.
Values python_slice(std::int64_t length, const xc::Slice& slice) {
  const std::int64_t direction = slice.step > 0 ? 1 : -1;
  const auto is_before = [&](std::int64_t position, std::int64_t bound) {
    return direction * position < direction * (bound < 0 ? bound + length : bound);
  };
  Values picked;
  std::int64_t seen = 0;
  for (std::int64_t k = 0; k < length; ++k) {
    const std::int64_t position = direction > 0 ? k : length - 1 - k;
    if (slice.start && is_before(position, *slice.start)) continue;
    if (slice.stop && !is_before(position, *slice.stop)) break;
    if (seen++ % slice.step == 0) picked.push_back(position);
  }
  return picked;
}

std::int64_t dot(const xc::Dims& index, const xc::Dims& strides) {
  return std::inner_product(index.begin(), index.end(), strides.begin(), std::int64_t{0});
}

/// Whether any strides give these offsets, in row-major order, under the shape. The first step
/// along each axis leaves one candidate.
bool has_strides(const Values& offsets, const xc::Dims& shape) {
  xc::Dims strides = shape;
  std::int64_t step = 1;
  for (std::size_t axis = shape.size(); axis-- > 0; step *= shape[axis]) {
    strides[axis] = shape[axis] > 1 ? offsets[step] - offsets[0] : 0;
  }
  for (std::int64_t n = 0; n < std::ssize(offsets); ++n) {
    if (offsets[n] != offsets[0] + dot(xc::unravel(n, shape), strides)) return false;
  }
  return true;
}

template <class Action>
bool is_refused(const Action& action) {
  return unless_error(xc::ErrorCode::invalid_argument, "cannot", action).empty();
}

}  // namespace

TEST_CASE_METHOD(Views, "a view shares its array's elements") {
  const xc::Array matrix = arange({2, 3});
  matrix.transpose()[2].slice(0, {.step = -1}).set({0}, 50);
  CHECK(values_of(matrix) == Values{0, 1, 2, 3, 4, 50});
}

TEST_CASE_METHOD(Views, "indexing fixes one axis") {
  const xc::Array cube = arange({2, 3, 4});
  CHECK(values_of(cube[1][-1]) == Values{20, 21, 22, 23});
  CHECK(values_of(cube.index(-1, 1)) == Values{1, 5, 9, 13, 17, 21});
  CHECK(cube[0][1][2].get<int>({}) == 6);
  CHECK(arange({3, 0})[2].shape() == xc::Dims{0});
  CHECK_ERROR(out_of_bounds, "index 2 is out of bounds for axis 0", cube[2]);
  CHECK_ERROR(out_of_bounds, "shape [2, 3, 4] has no axis -4", cube.index(-4, 0));
  CHECK_ERROR(out_of_bounds, "shape [] has no axis 0", arange({})[0]);
}

TEST_CASE_METHOD(Views, "every small slice is Python's") {
  std::vector<std::optional<std::int64_t>> bounds{std::nullopt};
  for (std::int64_t bound = -7; bound <= 7; ++bound) bounds.emplace_back(bound);
  for (const std::int64_t length : {0, 1, 2, 5}) {
    const xc::Array line = arange({length});
    for (const std::int64_t step : {-6, -3, -2, -1, 1, 2, 3, 6}) {
      for (const auto start : bounds) {
        for (const auto stop : bounds) {
          const xc::Slice slice{start, stop, step};
          CAPTURE(length, start.value_or(99), stop.value_or(99), step);
          REQUIRE(values_of(line.slice(0, slice)) == python_slice(length, slice));
        }
      }
    }
  }
}

TEST_CASE_METHOD(Views, "slices take several axes, and extreme numbers") {
  const xc::Array matrix = arange({3, 4});
  CHECK(values_of(matrix.slice({{.start = 1}, {.step = -2}})) == Values{7, 5, 11, 9});
  CHECK(matrix.slice({{2, 2}, {1, 3}}).shape() == xc::Dims{0, 2});
  CHECK(values_of(matrix[0].slice(0, {INT64_MIN, INT64_MAX, INT64_MAX})) == Values{0});
  CHECK(values_of(matrix[0].slice(0, {INT64_MAX, INT64_MIN, INT64_MIN})) == Values{3});
  CHECK_ERROR(invalid_argument, "step of 0", matrix.slice(0, {.step = 0}));
  CHECK_ERROR(out_of_bounds, "has no axis 2", matrix.slice({{}, {}, {}}));
}

TEST_CASE_METHOD(Views, "an offset counts in row-major order") {
  const xc::Array matrix = arange({2, 3});
  CHECK(values_of(matrix.offset(4)) == Values{4, 5});
  CHECK(values_of(matrix.offset(2, 2)) == Values{2, 3});
  CHECK(values_of(matrix.index(1, 2).offset(1)) == Values{5});
  CHECK(matrix.offset(6).size() == 0);
  CHECK_ERROR(out_of_bounds, "does not have a position 7", matrix.offset(7));
  CHECK_ERROR(out_of_bounds, "does not have a position -1", matrix.offset(-1));
  CHECK_ERROR(out_of_bounds, "does not have", matrix.offset(1, INT64_MAX));
  CHECK_ERROR(invalid_argument, "clone the array first", matrix.transpose().offset(1));
}

TEST_CASE_METHOD(Views, "axes are reversed, swapped and permuted") {
  const xc::Array cube = arange({2, 3, 4});
  CHECK(cube.transpose().strides() == xc::Dims{1, 4, 12});
  CHECK(cube.transpose(0, -2).shape() == xc::Dims{3, 2, 4});
  CHECK(cube.permute({-1, 0, 1}).strides() == xc::Dims{1, 12, 4});
  CHECK(cube.permute({2, 0, 1}).get<int>({3, 1, 0}) == 15);
  CHECK_ERROR(invalid_argument, "each axis once", cube.permute({0, 1}));
  CHECK_ERROR(invalid_argument, "each axis once", cube.permute({0, 2, -1}));
  CHECK_ERROR(out_of_bounds, "has no axis 3", cube.permute({0, 1, 3}));
}

TEST_CASE_METHOD(Views, "a broadcast view repeats, and is never writable") {
  const xc::Array column = arange({2, 1});
  CHECK(column.broadcast({4, 2, 3}).strides() == xc::Dims{0, 1, 0});
  CHECK(values_of(column.broadcast({2, 3})) == Values{0, 0, 0, 1, 1, 1});
  CHECK(column.broadcast({2, 0}).size() == 0);
  CHECK_FALSE(column.broadcast({2, 1}).is_writable());
  CHECK_FALSE(column.broadcast({2, 3})[0].is_writable());
  CHECK_ERROR(invalid_argument, "cannot broadcast to [3, 3]", column.broadcast({3, 3}));
  CHECK_ERROR(invalid_argument, "cannot broadcast to [2]", column.transpose().broadcast({2}));
  CHECK_ERROR(invalid_argument, "negative extent", column.broadcast({2, -1}));
}

TEST_CASE_METHOD(Views, "a reshape may leave one extent open") {
  const xc::Array strided = arange({2, 6}).slice(1, {.step = 2});
  CHECK(arange({2, 3}).reshape({3, 2}).strides() == xc::Dims{2, 1});
  CHECK(strided.reshape({-1, 2}).strides() == xc::Dims{4, 2});
  CHECK(arange({1, 1}).reshape({}).rank() == 0);
  CHECK(arange({0, 4}).reshape({2, -1}).shape() == xc::Dims{2, 0});
  CHECK_ERROR(invalid_argument, "number of elements differs", strided.reshape({4, -1}));
  CHECK_ERROR(invalid_argument, "only one extent", strided.reshape({-1, -1}));
  CHECK_ERROR(invalid_argument, "-1 could be anything", arange({0}).reshape({0, -1}));
  CHECK_ERROR(invalid_argument, "negative extent", strided.reshape({-2, -3}));
}

TEST_CASE_METHOD(Views, "a reshape finds a view whenever one exists") {
  Values memory(20001);
  std::iota(memory.begin(), memory.end(), -10000);
  int found = 0;
  constexpr int trials = 3000;
  for (int trial = 0; trial < trials; ++trial) {
    const std::int64_t count = between(1, 12) * between(1, 4);
    const xc::Dims shape = random_shape(count);
    xc::Dims strides = shape;
    std::int64_t next = between(-2, 2);
    for (std::size_t axis = shape.size(); axis-- > 0;) {
      strides[axis] = between(0, 2) == 0 ? between(-9, 9) : next;
      next = strides[axis] * shape[axis];
    }
    const xc::Array view = runtime.wrap(&memory[10000], shape, strides);
    const xc::Dims target = random_shape(count);
    CAPTURE(shape, strides, target);
    if (has_strides(values_of(view), target)) {
      REQUIRE(values_of(view.reshape(target)) == values_of(view));
      ++found;
    } else {
      REQUIRE(is_refused([&] { view.reshape(target); }));
    }
  }
  CHECK(found > trials / 10);
  CHECK(found < trials - trials / 10);
}

TEST_CASE_METHOD(Views, "a reinterpreted array shows the same bytes") {
  const xc::Array floats = xc::full(runtime.cpu(), {2, 4}, 1.0F);
  const xc::Array bytes = floats.reinterpret(xc::uint8);
  CHECK(bytes.shape() == xc::Dims{2, 16});
  CHECK(bytes.strides() == xc::Dims{16, 1});
  CHECK(values_of(bytes.offset(0, 4)) == Values{0, 0, 0x80, 0x3F});
  CHECK(floats.transpose().reinterpret(xc::int32).get<int>({3, 1}) == 0x3F800000);
  CHECK(floats.slice(1, {1, 3}).reinterpret(xc::int64).shape() == xc::Dims{2, 1});

  CHECK_ERROR(invalid_argument, "not contiguous", floats.transpose().reinterpret(xc::uint8));
  CHECK_ERROR(invalid_argument, "whole number", floats.offset(0, 3).reinterpret(xc::int64));
  CHECK_ERROR(invalid_argument, "no axis to resize", floats[0][0].reinterpret(xc::uint8));

  CHECK(bytes.offset(1, 4).reinterpret(xc::int32).get<int>({0}) == 0x3F8000);
  CHECK_ERROR(invalid_argument, "would be misaligned",
              bytes.to(runtime.device("fake")).offset(1, 4).reinterpret(xc::int32));
}

TEST_CASE_METHOD(Views, "a destination is refused exactly when two elements share a byte") {
  std::vector<std::uint8_t> memory(1000);
  int refused = 0;
  constexpr int trials = 3000;
  for (int trial = 0; trial < trials; ++trial) {
    const xc::DType dtype = between(0, 1) == 0 ? xc::int8 : xc::int32;
    xc::Dims shape;
    xc::Dims strides;
    for (std::int64_t rank = between(1, 4); rank > 0; --rank) {
      shape.push_back(between(1, 4));
      strides.push_back(between(-30, 30));
    }
    Values offsets(xc::element_count(shape));
    for (std::int64_t n = 0; n < std::ssize(offsets); ++n) {
      offsets[n] = dot(xc::unravel(n, shape), strides);
    }
    std::ranges::sort(offsets);
    const auto collide = [&](std::int64_t a, std::int64_t b) { return b - a < dtype.size(); };
    const bool overlaps = std::ranges::adjacent_find(offsets, collide) != offsets.end();

    CAPTURE(dtype, shape, strides);
    const xc::Array view = runtime.wrap_bytes(&memory[500], dtype, shape, strides);
    const xc::Array values =
        xc::from_function(runtime.cpu(), shape, [](std::int64_t n) { return n - 128; }, dtype);
    REQUIRE(is_refused([&] { xc::copy(values, view); }) == overlaps);
    if (!overlaps) REQUIRE(values_of(view) == values_of(values));
    refused += overlaps ? 1 : 0;
  }
  CHECK(refused > trials / 10);
  CHECK(refused < trials - trials / 10);
}
