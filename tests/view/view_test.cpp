#include "crosscast/view.hpp"

#include <sys/mman.h>

#include <array>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <memory>
#include <numeric>
#include <span>
#include <sstream>
#include <stdexcept>
#include <type_traits>
#include <vector>

#include "support/catch.hpp"

namespace xc = crosscast;
using std::int32_t;
using std::int64_t;
using xc::Indices;
using xc::Shape;
using xc::StridedView;
using xc::Strides;
using xc::View;

namespace {

constexpr int64_t two_to(int power) { return int64_t{1} << power; }
constexpr int64_t int64_min = std::numeric_limits<int64_t>::min();

template <class Expected, class Actual>
constexpr bool has_type(const Actual& /*value*/) {
  return std::is_same_v<Expected, Actual>;
}

template <class From, class To>
constexpr bool only_explicit =
    std::is_constructible_v<To, From> && !std::is_convertible_v<From, To>;

/// Address space that costs memory only where it is touched.
template <class T>
std::shared_ptr<T> reserve(int64_t count) {
  const std::size_t bytes = count * sizeof(T);
  void* memory = mmap(nullptr, bytes, PROT_READ | PROT_WRITE,
                      MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  REQUIRE(memory != MAP_FAILED);
  return {static_cast<T*>(memory), [bytes](T* first) { munmap(first, bytes); }};
}

constexpr int digits[]{0, 1, 2, 3, 4, 5};
constexpr View matrix(digits, {2, 3});

// Deduction gives 64 bits unless an argument has a width of its own.
static_assert(has_type<Shape<2>>(Shape{2, 3U}));
static_assert(has_type<Strides<1>>(Strides{-1}));
static_assert(has_type<Indices<3>>(Indices{0, 1L, std::size_t{2}}));
static_assert(has_type<View<const int, 2>>(matrix));
static_assert(has_type<View<const int, 1, int32_t>>(View(digits, Shape<1, int32_t>{6})));
static_assert(has_type<StridedView<const int, 2>>(StridedView(digits, {3, 2}, {1, 3})));
static_assert(has_type<StridedView<const int, 1, int32_t, int64_t>>(
    StridedView(digits, Shape<1, int32_t>{3}, Strides{2})));
static_assert(has_type<StridedView<const int, 2>>(StridedView(matrix)));
static_assert(has_type<View<const int, 2>>(View(StridedView(matrix))));

// A conversion that can fail is explicit, and none drops const or changes kind.
static_assert(std::is_convertible_v<View<int, 2, int32_t>, View<const int, 2>>);
static_assert(std::is_convertible_v<View<int, 2, int32_t>, StridedView<const int, 2>>);
static_assert(std::is_convertible_v<StridedView<int, 2, int32_t>, StridedView<const int, 2>>);
static_assert(std::is_convertible_v<Shape<2, int32_t>, Shape<2>>);
static_assert(only_explicit<Shape<2>, Shape<2, int32_t>>);
static_assert(only_explicit<View<int, 2>, View<int, 2, int32_t>>);
static_assert(only_explicit<View<int, 2>, StridedView<int, 2, int64_t, int32_t>>);
static_assert(only_explicit<StridedView<int, 2>, StridedView<int, 2, int32_t, int64_t>>);
static_assert(only_explicit<StridedView<int, 2>, View<int, 2>>);
static_assert(!std::is_constructible_v<View<int, 2>, View<const int, 2>>);
static_assert(!std::is_constructible_v<StridedView<int, 2>, StridedView<const int, 2>>);
static_assert(!std::is_constructible_v<View<float, 2>, View<int, 2>>);
static_assert(!std::is_constructible_v<Shape<2>, Strides<2>>);
static_assert(!std::is_constructible_v<Shape<2>, double, double>);
static_assert(!std::is_default_constructible_v<View<int, 0>>);

// Views can be kernel arguments, and hold nothing but their numbers.
static_assert(std::is_trivially_copyable_v<View<int, 2>>);
static_assert(std::is_trivially_copyable_v<StridedView<int, 2>>);
static_assert(sizeof(View<int, 2, int32_t>) == 16);
static_assert(sizeof(StridedView<int, 2, int32_t, int64_t>) == 32);

// Constant expressions.
static_assert(Shape{2, 3, 4}.slice<1>() == Shape{3, 4});
static_assert(Shape{2, 3, 4}.slice<1, 1>().size() == 1);
static_assert(Shape{2, 3, 4}.gather<2, 0, 0>() == Shape{4, 2, 2});
static_assert(Strides{6, -3, 1}.gather<1>() == Strides{-3});
static_assert(Indices{1, 2, 3}.slice<0, 2>() != Indices{1, 3});
static_assert(Shape{2, 3, 4}.offset_of({1, 0, 2}) == 14);
static_assert(Shape{2, 3, 4}.indices_of(14) == Indices{1, 0, 2});
static_assert(Strides<3>::row_major({2, 3, 4}) == Strides{12, 4, 1});
static_assert(matrix(1, 2) == 5 && matrix.at(1).at(0) == 3 && matrix.pointer(1) == digits + 3);
static_assert(matrix.permute<1, 0>().slice(-1, -4, -1).at(0, 1) == 5);
static_assert(StridedView(matrix).reshape(Shape{3, 2}).at(2, 0) == 4);
static_assert(has_type<View<const int, 2, int32_t>>(xc::narrow(matrix)));
static_assert(has_type<StridedView<const int, 2>>(xc::widen(xc::narrow(StridedView(matrix)))));
static_assert([] {
  std::array values{1, 2, 3, 4};
  const View row(values.data(), {4});
  xc::copy(row.slice(0, -1), row.slice(1, 4));
  return values;
}() == std::array{1, 1, 2, 3});

}  // namespace

TEST_CASE("a shape counts its elements in 64 bits, or refuses") {
  CHECK(Shape<0>{}.size() == 1);
  CHECK(Shape{0}.size() == 0);
  CHECK(Shape<2, int32_t>{65536, 65536}.size() == two_to(32));
  CHECK_THROWS_AS(Shape(two_to(32), two_to(31)), std::out_of_range);
  CHECK_THROWS_AS(Shape(0, two_to(32), two_to(32)), std::out_of_range);
  CHECK_THROWS_AS((Shape{two_to(32)}.gather<0, 0>()), std::out_of_range);
  CHECK_THROWS_WITH(Shape(2, -3), "shape [2, -3] has a negative extent");
  CHECK_THROWS_WITH(Shape(~std::size_t{0}),
                    "18446744073709551615 does not fit a signed 64-bit integer");
}

TEST_CASE("offsets and indices outside a shape are errors") {
  const Shape shape{2, 3};
  CHECK_THROWS_WITH(shape.offset_of({0, 3}), "index [0, 3] is outside shape [2, 3]");
  CHECK_THROWS_WITH(shape.indices_of(6), "offset 6 is outside shape [2, 3]");
  CHECK_THROWS_AS(shape.indices_of(-1), std::out_of_range);
  CHECK_THROWS_AS(Shape(2, 0).indices_of(0), std::out_of_range);

  const Shape<2, int32_t> large{65536, 65536};
  CHECK(large.offset_of({65535, 65535}) == two_to(32) - 1);
  CHECK(large.indices_of(two_to(32) - 1) == Indices{65535, 65535});
  CHECK(large.indices_of(0xFFFF'FFFFU) == Indices{65535, 65535});
}

TEST_CASE("structured bindings take shapes and views apart") {
  const auto [rows, columns] = matrix.shape();
  const auto [row, column] = matrix.indices_of(5);
  const auto [down, across] = matrix.strides();
  CHECK(std::array{rows, columns, row, column, down, across} ==
        std::array<int64_t, 6>{2, 3, 1, 2, 3, 1});

  const auto [data, shape] = matrix;
  CHECK(data == &digits[0]);
  CHECK(shape == Shape{2, 3});

  const auto [first, extents, strides] = matrix.slice<1>(1, 3);
  CHECK(first == &digits[1]);
  CHECK(extents == Shape{2, 2});
  CHECK(strides == Strides{3, 1});
}

TEST_CASE("at gives an element, or a view of the axes that are left") {
  std::vector<int> values(24);
  std::iota(values.begin(), values.end(), 0);
  const View cube(values.data(), {2, 3, values.size() / 6});

  cube.at(1, 2, 3) = -1;
  CHECK(values.back() == -1);
  CHECK(cube(Indices{1, 0, 2}) == 14);
  CHECK(cube.at().shape() == cube.shape());

  const View<int, 1> line = cube.at(Indices{1, 1});
  CHECK(std::vector(line.begin(), line.end()) == std::vector{16, 17, 18, 19});
  CHECK(std::span(line).back() == 19);

  const StridedView<int, 2> face = cube.permute<2, 0, 1>().at(1);
  CHECK(face.strides() == Strides{12, 4});
  CHECK(face(1U, 2L) == 21);
  CHECK(face.pointer(1) == &values[13]);

  CHECK_THROWS_WITH(cube.at(2), "index [2] is outside shape [2, 3, 4]");
  CHECK_THROWS_AS(face.at(0, -1), std::out_of_range);
  CHECK_THROWS_AS(face.pointer(0, 3), std::out_of_range);
  CHECK_THROWS_AS(xc::narrow(cube).at(two_to(32)), std::out_of_range);
}

TEST_CASE("empty views and rank 0 are valid") {
  const View scalar(&digits[4], Shape<0>{});
  CHECK(scalar() == 4);
  CHECK(scalar.reshape(Shape{1, 1}).at(0, 0) == 4);
  CHECK(StridedView(scalar).reshape(Shape{1}).reshape(Shape<0>{}).at() == 4);
  CHECK(StridedView(scalar).indices_of(0) == Indices<0>{});

  CHECK(View<int, 1>().empty());
  CHECK(StridedView<int, 2>().is_contiguous());
  CHECK(matrix.slice<1>(2, 2).shape() == Shape{2, 0});
  CHECK(matrix.slice(2, 2).shape() == Shape{0, 3});

  const StridedView<int, 2> nothing(nullptr, {3, 0}, {int64_min, 7});
  CHECK(nothing.at(2).pointer() == nullptr);
  CHECK(nothing.slice(1, 3).pointer() == nullptr);
  CHECK(nothing.reshape(Shape{0, 5}).empty());
  CHECK(nothing.reinterpret<char>().shape() == Shape{3, 0});
  CHECK_THROWS_WITH((View<int, 1>(nullptr, {1})), "cannot view a null pointer as shape [1]");
  CHECK_THROWS_AS((StridedView<int, 1>(nullptr, {1}, {1})), std::invalid_argument);
}

TEST_CASE("an axis of length one may have any stride") {
  const int64_t stride = GENERATE(int64_t{99}, int64_t{0}, two_to(40), int64_min);
  const StridedView row(digits, {1, 4}, {stride, 1});
  CHECK(row.is_contiguous());
  CHECK(View(row).at(0, 3) == 3);
  CHECK(xc::can_narrow(row));
  CHECK(xc::narrow(row).at(0, 3) == 3);
  CHECK(row.slice(0, 1, 5).at(0, 3) == 3);
  CHECK(row.reinterpret<char>().shape() == Shape{1, 16});

  std::array<int, 4> copied{};
  xc::copy(row, View(copied.data(), {1, 4}));
  CHECK(copied == std::array{0, 1, 2, 3});
}

TEST_CASE("only a contiguous strided view becomes dense") {
  CHECK(View(matrix.slice(1, 2, 1)).data() == &digits[3]);
  CHECK_THROWS_WITH(View(matrix.permute<1, 0>()),
                    contains("shape [3, 2] with strides [1, 3] is not contiguous"));
}

TEST_CASE("slices survive extreme bounds and steps") {
  const int64_t int64_max = -(int64_min + 1);
  CHECK(matrix.slice(int64_min, int64_max).shape() == Shape{2, 3});
  CHECK(matrix.slice(int64_max, int64_min, int64_min).at(0, 0) == 3);
  CHECK(matrix.slice(0, 2, int64_max).shape() == Shape{1, 3});
  CHECK_THROWS_WITH(matrix.slice(0, 2, 0), "cannot slice with a step of zero");
}

TEST_CASE("reshape gives new strides, or an error where no view exists") {
  CHECK(StridedView(matrix).reshape(Shape{3, 2}).strides() == Strides{2, 1});
  CHECK(matrix.reshape(Shape{3, 2}).at(1, 0) == 2);
  CHECK_THROWS_WITH(matrix.reshape(Shape{4}),
                    "cannot reshape [2, 3] to [4]: they have 6 and 4 elements");
  CHECK_THROWS_WITH((matrix.permute<1, 0>().reshape(Shape{6})), contains("no strides describe"));
}

TEST_CASE("reinterpret rescales the last axis and the strides") {
  alignas(8) float values[8]{};
  const View floats(values, {2, 4});
  const View<std::byte, 2> bytes = floats.reinterpret<std::byte>();
  CHECK(bytes.shape() == Shape{2, 16});
  CHECK(StridedView(floats).reinterpret<std::byte>().strides() == Strides{16, 1});
  CHECK(bytes.reinterpret<float>().pointer(1, 3) == &values[7]);
  CHECK(floats.slice(-1, -3, -1).reinterpret<double>().strides() == Strides{-2, 1});
  CHECK(floats.permute<1, 0>().reinterpret<int32_t>().strides() == Strides{1, 4});
  STATIC_REQUIRE(std::is_same_v<decltype(matrix.reinterpret<char>()), View<const char, 2>>);

  CHECK_THROWS_WITH((floats.permute<1, 0>().reinterpret<char>()), contains("not contiguous"));
  CHECK_THROWS_WITH(floats.slice<1>(0, 3).reinterpret<double>(), contains("last axis is not a"));
  CHECK_THROWS_WITH(StridedView(values, {2, 2}, {3, 1}).reinterpret<double>(),
                    contains("a stride is not a whole number"));
  CHECK_THROWS_WITH(bytes.slice<1>(1, 5).reinterpret<float>(), contains("aligned to 4 bytes"));
}

TEST_CASE("narrowing checks every number") {
  CHECK(xc::narrow(Strides{-two_to(31), two_to(31) - 1}) == Strides{-two_to(31), two_to(31) - 1});
  CHECK(xc::can_narrow(Shape{65536, 65536}));
  CHECK_FALSE(xc::can_narrow(Strides{1, -two_to(31) - 1}));
  CHECK_THROWS_WITH(xc::narrow(Shape{two_to(31)}),
                    "2147483648 does not fit a signed 32-bit integer");
  CHECK_THROWS_WITH(StridedView(digits, {3}, {two_to(62)}), contains("for 64-bit offsets"));
  CHECK_THROWS_AS(StridedView(digits, {2}, {int64_min}), std::out_of_range);
  CHECK_THROWS_AS(View(digits, {two_to(62)}), std::out_of_range);
}

TEST_CASE("the width that a view needs comes from its span") {
  const auto memory = reserve<char>(two_to(32));

  SECTION("2^31 + 1 bytes") {
    const View bytes(memory.get(), {two_to(31) + 1});
    bytes.at(two_to(31)) = 'x';
    CHECK(memory.get()[two_to(31)] == 'x');
    CHECK_FALSE(xc::can_narrow(bytes));
    CHECK_THROWS_AS(xc::narrow(bytes), std::out_of_range);
    CHECK(xc::can_narrow(bytes.slice(2, two_to(31) + 1)));

    const StridedView ends = bytes.slice(0, two_to(31) + 1, two_to(30));
    CHECK_FALSE(xc::can_narrow(ends));
    CHECK_THROWS_WITH(xc::narrow(ends), contains("spans too much memory for 32-bit offsets"));
    CHECK(StridedView<char, 1, int32_t, int64_t>(ends)(2) == 'x');
    const StridedView<char, 1, int64_t, int32_t> short_strides(ends);
    CHECK(short_strides(2) == 'x');
    CHECK_THROWS_AS(short_strides.slice(0, 3, 2), std::out_of_range);
  }
  SECTION("268435457 float32 at a stride of 8 bytes") {
    const StridedView<float, 1, int32_t> floats(reinterpret_cast<float*>(memory.get()), {268435457},
                                                {2});
    CHECK(static_cast<void*>(&floats(268435456)) == memory.get() + two_to(31));
    CHECK_THROWS_AS(floats.reshape(Shape{268435457, 1}).reinterpret<char>(), std::out_of_range);
  }
  SECTION("shape [65536, 65536]") {
    const View square(memory.get(), {65536, 65536});
    CHECK(square.offset_of({65535, 65535}) == two_to(32) - 1);
    CHECK_THROWS_WITH(xc::narrow(square), contains("too many elements for 32-bit offsets"));
    CHECK(StridedView<char, 2, int32_t, int64_t>(square).pointer(65535, 65535) == square.end() - 1);

    std::vector<std::size_t> sizes;
    xc::copy(square.slice(0, 32768), square.slice(32768, 65536),
             [&](void*, const void*, std::size_t bytes) { sizes.push_back(bytes); });
    CHECK(sizes == std::vector<std::size_t>{two_to(31)});
  }
}

TEST_CASE("a strided offset has indices only if exactly one element can be there") {
  CHECK_THROWS_WITH(StridedView(digits, {3}, {2}).indices_of(1),
                    "shape [3] with strides [2] has no element at offset 1");
  CHECK_THROWS_AS(StridedView(digits, {3}, {0}).indices_of(0), std::invalid_argument);
  CHECK_THROWS_AS(StridedView(digits, {2, 2}, {1, 1}).indices_of(1), std::invalid_argument);
}

TEST_CASE("descriptions give the element type, the layout and the widths") {
  CHECK(to_string(Shape<0>{}) == "[]");
  CHECK(to_string(View<xc::BFloat16, 1, int32_t>()) ==
        "View of bfloat16, shape [0], 32-bit indices");
  CHECK(to_string(View<std::array<float, 3>, 1>()) ==
        "View of 12-byte elements, shape [0], 64-bit indices");

  std::ostringstream out;
  out << Strides{3, -1} << ' ' << StridedView<const int, 2, int32_t, int64_t>(matrix);
  CHECK(out.str() ==
        "[3, -1] StridedView of const int32, shape [2, 3], strides [3, 1], 32-bit indices, 64-bit "
        "strides");
}
