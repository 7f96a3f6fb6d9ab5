// Slices, reshapes and copies over seeded random layouts, against a model that lists addresses.
#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <cstring>
#include <map>
#include <numeric>
#include <random>
#include <set>
#include <stdexcept>
#include <utility>
#include <vector>

#include "crosscast/view.hpp"
#include "support/catch.hpp"

namespace xc = crosscast;
using std::int64_t;
using xc::Shape;
using xc::StridedView;
using xc::View;

namespace {

constexpr int trials = 3000;

using Cube = StridedView<int, 3>;
using Addresses = std::vector<int*>;

std::vector<int> counting(std::size_t count, int first = 0) {
  std::vector<int> values(count);
  std::iota(values.begin(), values.end(), first);
  return values;
}

/// The model of a view: where its elements are, in row-major order.
template <int Rank, class Index, class Stride>
Addresses addresses(const StridedView<int, Rank, Index, Stride>& view) {
  Addresses list{view.pointer()};
  if (view.empty()) return {};
  for (int axis = 0; axis < Rank; ++axis) {
    Addresses longer;
    for (int* first : list) {
      for (int64_t i = 0; i < view.shape()[axis]; ++i) {
        longer.push_back(first + i * view.strides()[axis]);
      }
    }
    list = std::move(longer);
  }
  return list;
}

class Random {
 public:
  explicit Random(unsigned seed) : engine_(seed) {}

  int between(int low, int high) { return low + static_cast<int>(engine_() % (high - low + 1)); }

  Shape<3> shape() { return {extent(), extent(), extent()}; }

  /// Near the middle of `memory`, with any small strides: elements may repeat or interleave.
  Cube any_view(std::vector<int>& memory, const Shape<3>& shape) {
    return {middle(memory), shape, {between(-6, 6), between(-6, 6), between(-6, 6)}};
  }

  /// The same with strides that permuting, reversing and slicing a dense array can give.
  Cube nested_view(std::vector<int>& memory, const Shape<3>& shape) {
    std::array order{2, 1, 0};
    if (one_in(2)) std::swap(order[between(0, 2)], order[between(0, 2)]);
    xc::Strides<3> strides;
    int64_t stride = 1;
    for (const int axis : order) {
      if (one_in(4)) stride += between(1, 2);
      strides[axis] = one_in(5) ? -stride : stride;
      stride *= std::max<int64_t>(shape[axis], 1);
    }
    return {middle(memory), shape, strides};
  }

  Cube view(std::vector<int>& memory, const Shape<3>& shape) {
    return one_in(3) ? any_view(memory, shape) : nested_view(memory, shape);
  }

  bool one_in(int count) { return between(1, count) == 1; }

  /// Enough for any view made here.
  static constexpr std::size_t memory_size = 600;

 private:
  int extent() { return one_in(30) ? 0 : between(1, 4); }
  int* middle(std::vector<int>& memory) { return &memory[memory_size / 2 + between(-8, 8)]; }

  std::mt19937 engine_;
};

/// Python's range(extent)[start:stop:step], by trying every index.
std::vector<int64_t> picked(int64_t extent, int64_t start, int64_t stop, int64_t step) {
  if (start < 0) start += extent;
  if (stop < 0) stop += extent;
  std::vector<int64_t> between;
  for (int64_t i = 0; i < extent; ++i) {
    if (step > 0 ? start <= i && i < stop : stop < i && i <= start) between.push_back(i);
  }
  if (step < 0) std::reverse(between.begin(), between.end());
  std::vector<int64_t> indices;
  for (std::size_t i = 0; i < between.size(); i += std::abs(step)) indices.push_back(between[i]);
  return indices;
}

/// Whether some strides put these addresses under `shape`. Only one set can: each axis's first
/// step.
bool has_strides(const Addresses& list, const Shape<4>& shape) {
  if (list.empty()) return true;
  xc::Strides<4> strides;
  std::size_t skip = 1;
  for (int axis = 3; axis >= 0; skip *= shape[axis--]) {
    if (shape[axis] > 1) strides[axis] = list[skip] - list[0];
  }
  for (std::size_t position = 0; position < list.size(); ++position) {
    const auto indices = shape.indices_of(position);
    if (std::inner_product(indices.begin(), indices.end(), strides.begin(), int64_t{0}) !=
        list[position] - list[0]) {
      return false;
    }
  }
  return true;
}

/// What `memory`, which holds the destination, would be if the source were read first.
std::vector<int> after_copy(std::vector<int>& memory, const Cube& source, const Cube& destination) {
  std::vector<int> result = memory;
  const Addresses from = addresses(source);
  const Addresses to = addresses(destination);
  for (std::size_t i = 0; i < to.size(); ++i) result[to[i] - memory.data()] = *from[i];
  return result;
}

/// An element needs a call of its own unless the one before it in memory comes from the one before
/// its source.
int fewest_calls(const Cube& source, const Cube& destination) {
  const Addresses from = addresses(source);
  const Addresses to = addresses(destination);
  std::set<std::pair<int*, int*>> moves;
  for (std::size_t i = 0; i < to.size(); ++i) moves.emplace(from[i], to[i]);
  return static_cast<int>(std::ranges::count_if(
      moves, [&](const auto& move) { return !moves.contains({move.first - 1, move.second - 1}); }));
}

struct CountingMemcpy {
  int calls = 0;
  bool saw_overlap = false;

  void operator()(void* destination, const void* source, std::size_t bytes) {
    const auto to = reinterpret_cast<std::uintptr_t>(destination);
    const auto from = reinterpret_cast<std::uintptr_t>(source);
    saw_overlap |= to < from + bytes && from < to + bytes;
    std::memmove(destination, source, bytes);
    ++calls;
  }
};

template <class Source, class Destination>
int calls_to_copy(const Source& source, const Destination& destination) {
  CountingMemcpy counter;
  xc::copy(source, destination, counter);
  return counter.calls;
}

}  // namespace

TEST_CASE("indexing, contiguity and offsets agree with the model") {
  Random random(1);
  std::vector<int> memory(Random::memory_size);
  for (int trial = 0; trial < trials; ++trial) {
    const Cube view = random.nested_view(memory, random.shape());
    CAPTURE(trial, view);
    const Addresses list = addresses(view);

    Addresses reached;
    std::map<int64_t, xc::Indices<3>> by_offset;
    for (int64_t position = 0; position < view.size(); ++position) {
      const auto [i, j, k] = view.shape().indices_of(position);
      reached.push_back(trial % 2 == 0 ? &xc::narrow(view)(i, j, k) : &view.at(i).at(j, k));
      by_offset[view.offset_of({i, j, k})] = {i, j, k};
    }
    REQUIRE(reached == list);

    const auto gap = std::ranges::adjacent_find(list, [](int* a, int* b) { return b != a + 1; });
    REQUIRE(view.is_contiguous() == (gap == list.end()));

    const int64_t offset = random.between(-10, 40);
    if (by_offset.contains(offset)) {
      REQUIRE(view.indices_of(offset) == by_offset[offset]);
    } else {
      REQUIRE_THROWS_AS(view.indices_of(offset), std::out_of_range);
    }
  }
}

TEST_CASE("a slice picks what Python's would") {
  Random random(2);
  std::vector<int> memory(Random::memory_size);
  for (int trial = 0; trial < trials; ++trial) {
    const Cube view = random.view(memory, random.shape());
    const int start = random.between(-6, 6);
    const int stop = random.between(-6, 6);
    const int size = random.between(1, 3);
    const int step = random.one_in(2) ? size : -size;
    CAPTURE(trial, view, start, stop, step);

    const auto [planes, rows, columns] = view.shape();
    const std::vector<int64_t> kept = picked(rows, start, stop, step);
    const Addresses all = addresses(view);
    Addresses expected;
    for (int64_t i = 0; i < planes; ++i) {
      for (const int64_t j : kept) {
        const auto row = all.begin() + (i * rows + j) * columns;
        expected.insert(expected.end(), row, row + columns);
      }
    }
    const Cube part = view.slice<1>(start, stop, step);
    REQUIRE(part.shape() == Shape{planes, kept.size(), columns});
    REQUIRE(addresses(part) == expected);
  }
}

TEST_CASE("a reshape succeeds exactly when some strides describe it") {
  Random random(3);
  std::vector<int> memory(Random::memory_size);
  int refused = 0;
  for (int trial = 0; trial < trials; ++trial) {
    const Cube view = random.view(memory, random.shape());
    std::array<int64_t, 4> extents{1, 1, 1, 1};
    for (const int64_t extent : view.shape()) {
      extents[random.between(0, 3)] *= extent == 4 ? 2 : extent;
      extents[random.between(0, 3)] *= extent == 4 ? 2 : 1;
    }
    const Shape shape{extents[0], extents[1], extents[2], extents[3]};
    CAPTURE(trial, view, shape);

    if (has_strides(addresses(view), shape)) {
      REQUIRE(addresses(view.reshape(shape)) == addresses(view));
    } else {
      REQUIRE_THROWS_AS(view.reshape(shape), std::invalid_argument);
      ++refused;
    }
  }
  CHECK(refused > trials / 10);
  CHECK(refused < trials - trials / 10);
}

TEST_CASE("a copy acts as if the source were read first, and writes nothing else") {
  Random random(4);
  std::vector<int> elsewhere = counting(Random::memory_size, 1000);
  for (int trial = 0; trial < trials; ++trial) {
    std::vector<int> memory = counting(Random::memory_size);
    const Cube destination = random.nested_view(memory, random.shape());
    const Cube source = random.view(random.one_in(3) ? elsewhere : memory, destination.shape());
    CAPTURE(trial, source, destination);

    const std::vector<int> expected = after_copy(memory, source, destination);
    xc::copy(source, xc::narrow(destination));
    REQUIRE(memory == expected);
  }
}

TEST_CASE("a caller's memcpy gets the fewest calls possible") {
  Random random(5);
  std::vector<int> elsewhere = counting(Random::memory_size, 1000);
  for (int trial = 0; trial < trials; ++trial) {
    std::vector<int> memory = counting(Random::memory_size);
    const Cube destination = random.nested_view(memory, random.shape());
    const Cube source = random.view(elsewhere, destination.shape());
    CAPTURE(trial, source, destination);

    const std::vector<int> expected = after_copy(memory, source, destination);
    REQUIRE(calls_to_copy(source, destination) == fewest_calls(source, destination));
    REQUIRE(memory == expected);
  }
}

TEST_CASE("a view shifts in place, and a memcpy is never handed overlapping ranges") {
  Random random(6);
  for (int trial = 0; trial < trials; ++trial) {
    std::vector<int> memory = counting(Random::memory_size);
    const Cube source = random.nested_view(memory, random.shape());
    const int shift = random.between(-9, 9);
    const Cube destination(source.pointer() + shift, source.shape(), source.strides());
    CAPTURE(trial, source, shift);

    const std::vector<int> expected = after_copy(memory, source, destination);
    CountingMemcpy counter;
    if (trial % 2 == 0) {
      xc::copy(source, destination, counter);
    } else {
      xc::copy(source, destination);
    }
    REQUIRE(memory == expected);
    REQUIRE_FALSE(counter.saw_overlap);
  }
}

TEST_CASE("x[1:] takes x[:-1]") {
  std::vector values{1, 2, 3, 4};
  const View x(values.data(), {4});
  xc::copy(x.slice(0, -1), x.slice(1, 4));
  CHECK(values == std::vector{1, 1, 2, 3});
}

TEST_CASE("a block takes its own transpose, except through a memcpy") {
  std::vector values = counting(16);
  const auto block = View(values.data(), {4, 4}).slice<0>(0, 3).slice<1>(0, 3);
  CHECK_THROWS_WITH(calls_to_copy(block.permute<1, 0>(), block), contains("memory overlaps"));
  CHECK(values == counting(16));

  xc::copy(block.permute<1, 0>(), block);
  CHECK(values == std::vector{0, 4, 8, 3, 1, 5, 9, 7, 2, 6, 10, 11, 12, 13, 14, 15});
}

TEST_CASE("elements that overlap by part of themselves are read first") {
  std::vector<char> text{'a', 'b', 'c', 'd', 'e'};
  const View letters(text.data(), {5});
  using Pair = std::array<char, 2>;
  xc::copy(letters.slice(0, 4).reinterpret<Pair>(), letters.slice(1, 5).reinterpret<Pair>());
  CHECK(text == std::vector{'a', 'a', 'b', 'c', 'd'});
}

TEST_CASE("a copy into one column leaves the others alone") {
  const std::vector column{1, 2, 3, 4};
  std::vector values(8, -1);
  xc::copy(View(column.data(), {4}), View(values.data(), {4, 2}).permute<1, 0>().at(1));
  CHECK(values == std::vector{-1, 1, -1, 2, -1, 3, -1, 4});
}

TEST_CASE("the number of memcpy calls follows the layouts") {
  const int rows = 600000;
  std::vector<int> from = counting(std::size_t{3} * rows);
  std::vector<int> to(from.size());
  const View source(from.data(), {rows, 3});
  const View destination(to.data(), {rows, 3});

  CHECK(calls_to_copy(source.slice<1>(0, 2), destination.slice<1>(1, 3)) == rows);
  CHECK(destination(rows - 1, 2) == source(rows - 1, 1));
  CHECK(calls_to_copy(source, destination) == 1);
  CHECK(calls_to_copy(source.permute<1, 0>(), destination.permute<1, 0>()) == 1);
  CHECK(calls_to_copy(source.slice(9, 0, -1), destination.slice(9, 0, -1)) == 1);
  CHECK(calls_to_copy(View(&from[7], Shape<0>{}), View(to.data(), Shape<0>{})) == 1);
  CHECK(to[0] == 7);
  CHECK(calls_to_copy(source.slice(2, 2), destination.slice(2, 2)) == 0);
  CHECK(calls_to_copy(destination, destination) == 0);
}

TEST_CASE("a copy that makes no sense writes nothing") {
  const std::vector source{1, 2, 3};
  std::vector values{0, 0};
  CHECK_THROWS_WITH(xc::copy(View(source.data(), {3}), View(values.data(), {2})),
                    "cannot copy shape [3] to shape [2]");
  CHECK_THROWS_WITH(calls_to_copy(View(source.data(), {3}), StridedView(values.data(), {3}, {0})),
                    contains("a broadcast view is not writable"));
  CHECK(values == std::vector{0, 0});
}
