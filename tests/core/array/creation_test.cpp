// Making arrays, wrapping memory, and getting values in and out.

#include <array>
#include <cstdint>
#include <list>
#include <map>
#include <memory>
#include <numeric>
#include <span>
#include <string>
#include <unordered_map>
#include <utility>
#include <vector>

#include "crosscast/crosscast.hpp"
#include "support/errors.hpp"
#include "support/fake_backend.hpp"
#include "support/linked_backend.hpp"
#include "support/temporary_directory.hpp"

namespace xc = crosscast;
using namespace xc::testing;

namespace {

struct Devices {
  xc::Runtime runtime = runtime_with({FakeBackend().config()});
  xc::Device cpu = runtime.cpu();
  xc::Device fake = runtime.device("fake");
};

std::vector<int> ints(const xc::Array& array) { return array.to_vector<int>(); }

}  // namespace

TEST_CASE_METHOD(Devices, "a new array is contiguous and writable") {
  const xc::Array array = xc::empty(cpu, {2, 3}, xc::int16);
  CHECK(array.rank() == 2);
  CHECK(array.size() == 6);
  CHECK(array.size_bytes() == 12);
  CHECK(array.strides() == xc::Dims{3, 1});
  CHECK(array.byte_strides() == xc::Dims{6, 2});
  CHECK(array.container() == "host");
  CHECK((array.is_contiguous() && array.is_writable() && !array.is_constant()));

  CHECK(xc::empty(cpu, {}, xc::int8).size() == 1);
  CHECK(ints(xc::zeros(fake, {3, 0}, xc::int8)).empty());
  CHECK_ERROR(invalid_argument, "negative extent", xc::empty(cpu, {-1}, xc::int8));
  CHECK_ERROR(invalid_argument, "overflows int64", xc::empty(cpu, {1LL << 61}, xc::int64));
}

TEST_CASE_METHOD(Devices, "arrays come from values, sequences and nested sequences") {
  const xc::Device device = GENERATE(false, true) ? fake : cpu;
  CHECK(xc::from_values(device, 2.5).shape().empty());
  CHECK(xc::from_values(device, 2.5).dtype() == xc::float64);
  CHECK(ints(xc::from_values(device, std::list{1, 2, 3})) == std::vector{1, 2, 3});
  CHECK(xc::from_values(device, std::vector{true, false}).to_vector<bool>() ==
        std::vector{true, false});
  CHECK(xc::from_values(device, {{{1, 2}}, {{3, 4}}}).shape() == xc::Dims{2, 1, 2});

  const xc::Array matrix = xc::from_values(device, {{1, 2, 3}, {4, 5, 6}}, xc::float16);
  CHECK(matrix.device() == device);
  CHECK(matrix.dtype() == xc::float16);
  CHECK(matrix.get<int>({1, 0}) == 4);

  using Rows = std::vector<std::vector<int>>;
  CHECK(xc::from_values(device, Rows{}).shape() == xc::Dims{0, 0});
  CHECK(xc::from_values(device, Rows{{}, {}}).shape() == xc::Dims{2, 0});
  CHECK_ERROR(invalid_argument, "ragged: axis 1 has the lengths 2 and 1",
              xc::from_values(device, Rows{{1, 2}, {3}}));
}

TEST_CASE_METHOD(Devices, "values are checked by default") {
  CHECK_ERROR(does_not_fit, "int32 element [1, 0] = 300 does not fit int8 (-128 to 127)",
              xc::from_values(cpu, {{1, 2}, {300, 400}}, xc::int8));
  CHECK(ints(xc::from_values(cpu, {1, 300}, xc::int8, xc::Mode::saturate)) == std::vector{1, 127});
  CHECK_ERROR(does_not_fit, "int32 value -1 does not fit uint8", xc::full(cpu, {0}, -1, xc::uint8));
  CHECK(ints(xc::full(cpu, {2}, -1, xc::uint8, xc::Mode::unchecked)) == std::vector{255, 255});
}

TEST_CASE_METHOD(Devices, "arrays come from a function of the index, or from a map") {
  const auto digits = [](const xc::Dims& index) { return 10 * index[0] + index[1]; };
  CHECK(ints(xc::from_function(cpu, {2, 3}, digits)) == std::vector{0, 1, 2, 10, 11, 12});
  CHECK(xc::from_function(cpu, {2, 0}, digits).size() == 0);
  CHECK(ints(xc::from_function(cpu, {2, 2}, [](std::int64_t n) { return n % 3 == 0; })) ==
        std::vector{1, 0, 0, 1});

  const std::map<xc::Dims, int> column{{{1, 0}, 8}, {{0, 0}, 7}};
  CHECK(ints(xc::from_map(cpu, {2, 1}, column)) == std::vector{7, 8});
  CHECK_ERROR(invalid_argument, "no value for index [0, 1]", xc::from_map(cpu, {2, 2}, column));
  CHECK_ERROR(out_of_bounds, "2 values, more than shape [1, 1]", xc::from_map(cpu, {1, 1}, column));

  const std::unordered_map<int, double> positions{{0, 1.0}, {2, 3.0}};
  CHECK_ERROR(invalid_argument, "no value for index [1]", xc::from_map(cpu, {3}, positions));
}

TEST_CASE_METHOD(Devices, "an array can be made like another, or cloned") {
  const xc::Array model = xc::from_values(cpu, {{1, 2, 3}, {4, 5, 6}}).transpose().read_only();
  CHECK(xc::empty_like(model).dtype() == xc::int32);
  CHECK(xc::empty_like(model, xc::int8).byte_strides() == xc::Dims{2, 1});
  CHECK(xc::empty_like(model, fake).device() == fake);

  const xc::Array clone = model.clone();
  clone.set({0, 0}, 9);
  CHECK(clone.is_contiguous());
  CHECK(ints(clone) == std::vector{9, 4, 2, 5, 3, 6});
  CHECK(ints(model.to(fake, xc::bfloat16)) == std::vector{1, 4, 2, 5, 3, 6});
}

TEST_CASE_METHOD(Devices, "containers are wrapped without copying") {
  std::vector<float> vector{1, 2, 3};
  std::array<std::int16_t, 2> fixed{};
  CHECK(runtime.wrap(vector).data() == vector.data());
  runtime.wrap(std::span(vector).subspan(1)).fill(0);
  runtime.wrap(fixed).set({1}, 5);
  CHECK(vector == std::vector<float>{1, 0, 0});
  CHECK(fixed[1] == 5);
  CHECK(runtime.wrap(std::vector<int>()).shape() == xc::Dims{0});

  const float* address = vector.data();
  const xc::Array keeper = runtime.wrap(std::move(vector));
  CHECK(keeper.data() == address);
  CHECK(ints(keeper) == std::vector{1, 0, 0});
}

TEST_CASE_METHOD(Devices, "const data stays read-only, through every view") {
  const std::vector<int> values{1, 2};
  const xc::Array array = runtime.wrap(values).reshape({2, 1}).transpose().reinterpret(xc::uint32);
  CHECK_FALSE(runtime.wrap(std::span(values)).is_writable());
  CHECK_ERROR(invalid_argument, "read-only", array.set({0, 0}, 1));
  CHECK_ERROR(invalid_argument, "read-only", array.fill(1));
  CHECK_ERROR(invalid_argument, "read-only", array.mutable_data());
  CHECK_ERROR(invalid_argument, "read-only", xc::copy(array, array));
  CHECK_ERROR(invalid_argument, "read-only", xc::copy_flat(std::vector{1}, array));
}

TEST_CASE_METHOD(Devices, "a foreign pointer may have any strides") {
  std::vector<int> values{0, 1, 2, 3, 4, 5};
  CHECK(ints(runtime.wrap(&values[2], {3, 2}, {-1, 3})) == std::vector{2, 5, 1, 4, 0, 3});
  CHECK(runtime.wrap(values.data(), {1, 4}, {99, 1}).is_contiguous());
  CHECK(ints(runtime.wrap(values.data(), {1, 2}, {INT64_MIN, 2})) == std::vector{0, 2});

  CHECK_ERROR(invalid_argument, "needs 2 strides, not 1", runtime.wrap(values.data(), {2, 3}, {1}));
  CHECK_ERROR(invalid_argument, "overflows", runtime.wrap(values.data(), {3}, {1LL << 60}));
  CHECK_ERROR(invalid_argument, "null pointer", runtime.wrap(static_cast<int*>(nullptr), {1}));

  alignas(2) std::array<std::uint8_t, 6> records{9, 1, 0, 9, 2, 1};
  const xc::Array field = runtime.wrap_bytes(&records[1], xc::int16, {2}, {3});
  CHECK(ints(field) == std::vector{1, 258});
  CHECK_ERROR(invalid_argument, "not whole int16 elements", field.strides());
  CHECK_ERROR(invalid_argument, "misaligned", field.offset(0, 1).span<std::int16_t>());
}

TEST_CASE_METHOD(Devices, "an owner lives as long as any view or span") {
  auto owner = std::make_shared<std::vector<int>>(4, 7);
  const std::weak_ptr watcher = owner;
  {
    const xc::SharedSpan<int> span = runtime.wrap(*owner, owner).offset(1).span<int>();
    owner.reset();
    REQUIRE_FALSE(watcher.expired());
    CHECK(std::vector(span.begin(), span.end()) == std::vector{7, 7, 7});
  }
  CHECK(watcher.expired());
}

TEST_CASE_METHOD(Devices, "a file can be mapped") {
  const TemporaryDirectory folder;
  const auto file = folder.write("data", std::string(5001, '\0') + "\1\2\3\4");

  const xc::Array whole = runtime.map_file(file, xc::uint8);
  CHECK(whole.shape() == xc::Dims{5005});
  CHECK(whole.container() == "mapped_file");
  CHECK_ERROR(invalid_argument, "read-only", whole.fill(0));
  CHECK(ints(runtime.map_file(file, xc::int16, {.offset = 5001}).to(fake)) ==
        std::vector{0x0201, 0x0403});
  CHECK(runtime.map_file(file, xc::int16, {.offset = 5005}).size() == 0);

  const xc::Array square =
      runtime.map_file(file, xc::int8, {.shape = xc::Dims{2, 2}, .offset = 5001, .writable = true});
  xc::copy(square.transpose(), square);
  CHECK(ints(whole.offset(5001)) == std::vector{1, 3, 2, 4});

  CHECK_ERROR(out_of_bounds, "int16[2503] takes 5006 bytes, and it has 5005",
              runtime.map_file(file, xc::int16));
  CHECK_ERROR(out_of_bounds, "no offset 5006", runtime.map_file(file, xc::int8, {.offset = 5006}));
  CHECK_ERROR(io, "absent: cannot map the file: No such file",
              runtime.map_file(folder.path() / "absent", xc::int8));
  CHECK_ERROR(io, "not a regular file", runtime.map_file(folder.path(), xc::int8));
}

TEST_CASE_METHOD(Devices, "one element can be read and written") {
  const xc::Array array = xc::zeros(GENERATE(false, true) ? fake : cpu, {2, 3}, xc::int8);
  array.set({-1, 1}, 7.9);
  array.set({0, -1}, 300, xc::Mode::saturate);
  CHECK(array.get({1, -2}).dtype() == xc::int8);
  CHECK(array.get<double>({1, 1}) == 7);

  CHECK_ERROR(does_not_fit, "300 does not fit int8", array.set({0, 0}, 300));
  CHECK_ERROR(does_not_fit, "no exact equal in bool", array.get<bool>({1, 1}, xc::Mode::exact));
  CHECK_ERROR(out_of_bounds, "index 3 is out of bounds for axis 1 of shape [2, 3]",
              array.get({0, 3}));
  CHECK_ERROR(out_of_bounds, "index -3 is out of bounds", array.set({-3, 0}, 1));
  CHECK_ERROR(out_of_bounds, "one position for each axis", array.get({0}));
  CHECK(ints(array) == std::vector{0, 0, 127, 0, 7, 0});
}

TEST_CASE_METHOD(Devices, "ranges are filled and copied, or refused whole") {
  const xc::Array array = xc::zeros(GENERATE(false, true) ? fake : cpu, {2, 3}, xc::int8);
  array.fill(5, 2, 2);
  array.fill(6, 6, 0);
  xc::copy_n(runtime.wrap(std::vector{1.0, 2.0, 3.0}), 1, array, 4, 2);
  CHECK(ints(array) == std::vector{0, 0, 5, 5, 2, 3});

  CHECK_ERROR(out_of_bounds, "6 elements does not have 3 from position 4", array.fill(1, 4, 3));
  CHECK_ERROR(does_not_fit, "300", array.fill(300));
  CHECK_ERROR(out_of_bounds, "does not have 2 from position 5", xc::copy_n(array, 5, array, 0, 2));
  CHECK(ints(array) == std::vector{0, 0, 5, 5, 2, 3});
}

TEST_CASE_METHOD(Devices, "ragged data is copied flat, and the next offset comes back") {
  using Rows = std::vector<std::vector<int>>;
  const xc::Array array = xc::zeros(GENERATE(false, true) ? fake : cpu, {6}, xc::int8);
  CHECK(xc::copy_flat(Rows{{1, 2}, {}, {3}}, array, 1) == 4);
  CHECK(xc::copy_flat(4.0, array, 4) == 5);
  CHECK(xc::copy_flat(Rows{}, array, 6) == 6);

  CHECK_ERROR(out_of_bounds, "does not have 2", xc::copy_flat(Rows{{9}, {9}}, array, 5));
  CHECK_ERROR(does_not_fit, "300", xc::copy_flat(Rows{{9}, {300}}, array));
  CHECK(ints(array) == std::vector{0, 1, 2, 3, 4, 0});
}

TEST_CASE_METHOD(Devices, "arrays of any dtype, layout and device are packed one after another") {
  const xc::Array matrix = xc::from_values(fake, {{1, 3}, {2, 4}}, xc::int8).transpose();
  const xc::Array lone = xc::from_values(cpu, 5, xc::int16);
  const xc::Array sixes = xc::constant(cpu, {2}, 6, xc::uint8);
  const xc::Array none = xc::empty(fake, {0, 3}, xc::int8);
  // Every source fits int32, and not every one fits uint8.
  const xc::Array packed =
      xc::zeros(GENERATE(false, true) ? fake : cpu, {2, 5}, GENERATE(xc::int32, xc::uint8));

  CHECK(xc::copy_flat(std::vector{matrix, none, lone, sixes}, packed, 1) == 8);
  CHECK(ints(packed) == std::vector{0, 1, 2, 3, 4, 5, 6, 6, 0, 0});
  CHECK(xc::copy_flat(std::list<std::vector<xc::Array>>{{sixes}, {}, {lone, matrix}}, packed) == 7);
  CHECK(xc::copy_flat(lone, packed, 7) == 8);
  CHECK(xc::copy_flat({lone, lone}, packed, 8) == 10);
  CHECK(xc::copy_flat(std::vector<xc::Array>(), packed, 10) == 10);
  CHECK(ints(packed) == std::vector{6, 6, 5, 1, 2, 3, 4, 5, 5, 5});
}

TEST_CASE_METHOD(Devices, "a flat copy takes every run of positions in any layout") {
  const xc::Device device = GENERATE(false, true) ? fake : cpu;
  for (int start = 0; start <= 12; ++start) {
    for (int end = start; end <= 12; ++end) {
      const xc::Array array = xc::zeros(device, {2, 3, 2}, xc::int8).transpose();
      std::vector<int> expected(12);
      std::iota(expected.begin() + start, expected.begin() + end, 1);
      CHECK(xc::copy_flat(std::span(expected).subspan(start, end - start), array, start) == end);
      CHECK(ints(array) == expected);
    }
  }
}

TEST_CASE_METHOD(Devices, "a flat copy reads all its sources before it writes") {
  const xc::Array array = xc::from_values(GENERATE(false, true) ? fake : cpu, {1, 2, 3, 4, 5});
  CHECK(xc::copy_flat({array.offset(3), array.offset(0, 3)}, array) == 5);
  CHECK(ints(array) == std::vector{4, 5, 1, 2, 3});
}

TEST_CASE_METHOD(Devices, "a flat copy of arrays writes nothing on an error") {
  const xc::Array array = xc::zeros(GENERATE(false, true) ? fake : cpu, {8}, xc::int8);
  const xc::Array good = xc::from_values(cpu, {1, 2}, xc::int8);
  const xc::Array wide = xc::from_values(fake, {{1, 2}, {300, 4}});
  const xc::Array huge = xc::constant(cpu, {1LL << 62}, 1, xc::int8);

  CHECK_ERROR(does_not_fit, "[4] = 300", xc::copy_flat({good, wide}, array, 1));
  CHECK_ERROR(out_of_bounds, "2 from position 7", xc::copy_flat({good, good}, array, 5));
  CHECK_ERROR(out_of_bounds, "from position 2", xc::copy_flat({good, huge, huge}, array));
  CHECK_ERROR(out_of_bounds, "position -1", xc::copy_flat(good, array, -1));
  CHECK_ERROR(invalid_argument, "lanes differ", xc::copy_flat({good, good.as_vectors()}, array));
  CHECK_ERROR(invalid_argument, "read-only", xc::copy_flat(good, array.read_only()));
  CHECK(ints(array) == std::vector(8, 0));

  CHECK(xc::copy_flat({good, wide}, array, 0, xc::Mode::saturate) == 6);
  CHECK(ints(array) == std::vector{1, 2, 1, 2, 127, 4, 0, 0});
}

TEST_CASE_METHOD(Devices, "a short vector takes one position in a flat copy") {
  const xc::Array pairs = xc::from_values(cpu, {{1, 2}, {3, 400}}).as_vectors();
  const xc::Array packed = xc::zeros(cpu, {3, 2}, xc::int8).as_vectors();
  CHECK(misfit_of([&] { xc::copy_flat({pairs[0], pairs}, packed); }).index() == xc::Dims{2, 1});
  CHECK(xc::copy_flat({pairs[0], xc::from_values(cpu, {7})}, packed, 1) == 3);
  CHECK(ints(packed.as_lanes()) == std::vector{0, 0, 1, 2, 7, 7});
}

TEST_CASE_METHOD(Devices, "a span is given where one is possible, and otherwise the reason") {
  const xc::Array array = xc::from_values(cpu, {{1, 2}, {3, 4}});
  REQUIRE(array.has_span<int>());
  array.span<int>()[3] = 9;
  CHECK(array.read_only().span<const int>()[3] == 9);

  CHECK_FALSE(array.has_span<float>());
  CHECK_ERROR(invalid_argument, "its dtype differs; to_vector makes a copy", array.span<float>());
  CHECK_ERROR(invalid_argument, "not contiguous", array.transpose().span<int>());
  CHECK_ERROR(invalid_argument, "read-only", array.read_only().span<int>());
  CHECK_ERROR(invalid_argument, "cannot address", array.to(fake).span<int>());
  CHECK_ERROR(invalid_argument, "cannot address an array on fake:0", array.to(fake).data());

  CHECK_ERROR(does_not_fit, "[0, 1] = 2", array.to_vector<bool>(xc::Mode::exact));
  CHECK(array.transpose().to_vector<double>() == std::vector{1.0, 3.0, 2.0, 9.0});
}

TEST_CASE_METHOD(Devices, "arrays print as aligned, nested brackets") {
  CHECK(to_string(xc::from_values(cpu, 2.5)) == "2.5 (float64[] on cpu)");
  CHECK(to_string(xc::empty(cpu, {2, 0}, xc::int8)) == "[] (int8[2, 0] on cpu)");
  CHECK(to_string(xc::from_values(fake, {{1, -20}, {3, 4}})) ==
        "[[  1, -20],\n [  3,   4]] (int32[2, 2] on fake:0)");
  CHECK(to_string(xc::from_values(cpu, {{{1, 2}}, {{3, 4}}})) ==
        "[[[1, 2]],\n\n [[3, 4]]] (int32[2, 1, 2] on cpu)");
  CHECK(to_string(xc::from_function(cpu, {1001}, [](std::int64_t n) { return n % 10; })) ==
        "[0, 1, 2, ..., 8, 9, 0] (int64[1001] on cpu)");
  CHECK(to_string(xc::constant(cpu, std::vector(40, 2), true)).size() < 1000000);
}
