// The rules of a copy above its kernels: shapes, constants and plans.

#include <cmath>
#include <cstdint>
#include <string>
#include <thread>
#include <vector>

#include "crosscast/crosscast.hpp"
#include "support/errors.hpp"
#include "support/fake_backend.hpp"
#include "support/linked_backend.hpp"
#include "support/temporary_directory.hpp"

namespace xc = crosscast;
using namespace xc::testing;

namespace {

struct Arrays {
  FakeBackend fake;
  xc::Runtime runtime = runtime_with({fake.config()});
  xc::Device cpu = runtime.cpu();
  xc::Device device = runtime.device("fake");
};

std::vector<int> ints(const xc::Array& array) { return array.to_vector<int>(); }

}  // namespace

TEST_CASE_METHOD(Arrays, "the source is broadcast to the destination, never the other way") {
  const xc::Array matrix = xc::zeros(cpu, {2, 3}, xc::int8);
  xc::copy(xc::from_values(cpu, {1, 2}).reshape({1, 1, 2, 1}), matrix);
  CHECK(ints(matrix) == std::vector{1, 1, 1, 2, 2, 2});
  CHECK_NOTHROW(xc::copy(xc::full(cpu, {1}, 300), matrix.offset(6)));

  CHECK_ERROR(invalid_argument, "cannot copy shape [2, 3] into shape [3]",
              xc::copy(matrix, matrix[0]));
  CHECK_ERROR(invalid_argument, "cannot copy shape [0] into shape [2, 3]",
              xc::copy(matrix.offset(6), matrix));
  CHECK_ERROR(invalid_argument, "cannot copy shape [3] into shape [2]",
              xc::copy(xc::constant(cpu, {3}, 1), xc::constant(cpu, {2}, 1)));
  CHECK(misfit_of([&] { xc::copy(xc::from_values(cpu, {1, 300, 3}), matrix); }).index() ==
        xc::Dims{0, 1});
}

TEST_CASE_METHOD(Arrays, "an array of the greatest rank is copied") {
  std::vector<int> shape(xc::max_rank, 1);
  shape[0] = shape[30] = shape[63] = 2;
  const xc::Array array = xc::from_function(device, shape, [](std::int64_t n) { return n; });
  CHECK(ints(array.transpose().to(xc::int8)) == std::vector{0, 4, 2, 6, 1, 5, 3, 7});
}

TEST_CASE_METHOD(Arrays, "overlap is seen between separate wrappers of the same memory") {
  std::vector<int> values{1, 2, 3, 4};
  xc::copy(runtime_with().wrap(values).slice(0, {.step = -1}), runtime.wrap(values));
  CHECK(values == std::vector{4, 3, 2, 1});

  std::vector<std::int16_t> words{1, 2, 0, 0};
  xc::copy(runtime.wrap(words).offset(0, 2), runtime.wrap(words).reinterpret(xc::int32));
  CHECK(words == std::vector<std::int16_t>{1, 0, 2, 0});

  CHECK_ERROR(invalid_argument, "overlap one another: shape [2, 2], byte strides [4, 4]",
              runtime.wrap(values.data(), {2, 2}, {1, 1}).fill(0));
}

TEST_CASE_METHOD(Arrays, "overlap is seen between two mappings of one file") {
  const TemporaryDirectory folder;
  const auto file = folder.write("data", std::string(8192, '\0'));
  const auto map_from = [&](std::int64_t offset) {
    return runtime.map_file(file, xc::int16,
                            {.shape = xc::Dims{1000}, .offset = offset, .writable = true});
  };
  const xc::Array values = xc::from_function(cpu, {1000}, [](std::int64_t n) { return n; });
  const auto backward = [](const xc::Array& array) { return array.slice(0, {.step = -1}); };

  xc::copy(values, map_from(4000));
  xc::copy(backward(map_from(4000)), map_from(4200));
  CHECK(ints(backward(map_from(4200))) == ints(values));
  CHECK(xc::Plan(map_from(0), map_from(1998)).steps().size() == 2);
  CHECK(xc::Plan(map_from(0), map_from(2000)).steps().size() == 1);

  const auto other = folder.write("other", std::string(2000, '\0'));
  CHECK(xc::Plan(runtime.map_file(other, xc::int16), map_from(0)).steps().size() == 1);
}

TEST_CASE_METHOD(Arrays, "a constant array of any size takes no memory") {
  const xc::Array huge = xc::constant(device, {1 << 30, 1 << 30}, 1.5, xc::float16);
  const xc::Array corner = huge.transpose().slice({{.start = -2}, {.stop = 1}});
  CHECK(huge.strides() == xc::Dims{1 << 30, 1});
  CHECK(corner.to_vector<float>() == std::vector{1.5F, 1.5F});
  CHECK(huge.reinterpret(xc::uint16).get<int>({5, 5}) == 0x3E00);

  huge.set({3, 4}, 1.5);
  huge.transpose().fill(2);
  CHECK(corner.get<int>({1, 0}) == 2);
  xc::copy(xc::constant(cpu, {1 << 30}, 3), huge);
  CHECK_THAT(to_string(huge), contains("[[3, 3, 3, ..., 3, 3, 3],\n"));

  CHECK(huge.is_constant());
  CHECK(fake->allocations == 0);
}

TEST_CASE_METHOD(Arrays, "a constant array gets storage when written, and its views see it") {
  const xc::Array array = xc::constant(GENERATE(false, true) ? device : cpu, {2, 2}, 7, xc::int8);
  const xc::Array column = array.index(1, 1);

  SECTION("one element") {
    array.set({1, 1}, 1);
    CHECK(ints(array) == std::vector{7, 7, 7, 1});
  }
  SECTION("a constant over a part") {
    xc::copy(xc::constant(cpu, {2}, 1), array[1]);
    CHECK(ints(array) == std::vector{7, 7, 1, 1});
  }
  SECTION("values over a part") {
    xc::copy(xc::from_values(cpu, {2, 1}, xc::int8), array[1]);
    CHECK(ints(array) == std::vector{7, 7, 2, 1});
  }
  SECTION("values over the whole") {
    xc::copy(xc::from_values(cpu, {{0, 7}, {0, 1}}, xc::int8), array);
    CHECK(ints(array) == std::vector{0, 7, 0, 1});
  }
  CHECK_FALSE(column.is_constant());
  CHECK(ints(column) == std::vector{7, 1});
}

TEST_CASE_METHOD(Arrays, "asking for a constant array's memory gives it some") {
  const xc::Array array = xc::constant(cpu, {3}, 0x0102, xc::int16);
  CHECK(array.has_span<std::int16_t>());
  CHECK(array.clone().data() != nullptr);
  REQUIRE(array.is_constant());

  SECTION("as a span") {
    const auto span = array.span<const std::int16_t>();
    CHECK(span[2] == 0x0102);
    array.fill(5);
    CHECK(span[2] == 5);
  }
  SECTION("as a native handle") { CHECK(array.native().handle != nullptr); }
  SECTION("as elements of another size") {
    CHECK(ints(array.reinterpret(xc::int8).offset(3)) == std::vector{1, 2, 1});
  }
  CHECK_FALSE(array.is_constant());
}

TEST_CASE_METHOD(Arrays, "a constant's value is checked, and kept to the bit") {
  CHECK_ERROR(does_not_fit, "300", xc::constant(cpu, {2}, 300, xc::int8));
  const xc::Array bytes = xc::constant(cpu, {2, 2}, 1, xc::int8);
  CHECK_ERROR(does_not_fit, "int32 element [0, 0] = 300",
              xc::copy(xc::constant(cpu, {2}, 300), bytes));
  CHECK_ERROR(does_not_fit, "element [0, 1]",
              xc::copy(xc::from_values(cpu, {2, 300}), bytes, {.all_or_nothing = true}));
  CHECK(bytes.is_constant());
  CHECK(bytes.get<int>({0, 0}) == 1);

  const xc::Array zeros = xc::constant(cpu, {2}, 0.0);
  zeros.set({1}, -0.0);
  CHECK_FALSE(std::signbit(zeros.get<double>({0})));
  CHECK(std::signbit(zeros.get<double>({1})));
}

TEST_CASE_METHOD(Arrays, "threads may race to give a constant array its storage") {
  for (int round = 0; round < 50; ++round) {
    const xc::Array array = xc::constant(round % 2 == 0 ? cpu : device, {5, 1000}, 9);
    {
      std::vector<std::jthread> threads(4);
      for (int row = 0; row < 4; ++row) {
        threads[row] = std::jthread([&, row] { array[row].fill(row); });
      }
    }
    REQUIRE(ints(array.index(1, -1)) == std::vector{0, 1, 2, 3, 9});
  }
}

TEST_CASE_METHOD(Arrays, "a plan writes nothing until it runs, and then what the source holds") {
  std::vector<int> source{1, 2};
  const xc::Array destination = xc::constant(device, {2}, 0, xc::int8);
  const xc::Plan plan(runtime.wrap(source), destination);
  CHECK(destination.is_constant());

  plan.run();
  CHECK(ints(destination) == std::vector{1, 2});
  source[1] = 300;
  CHECK_ERROR(does_not_fit, "[1] = 300", plan.run());
  source[1] = 3;
  plan.run();
  CHECK(ints(destination) == std::vector{1, 3});

  CHECK_ERROR(invalid_argument, "read-only", xc::Plan(destination, destination.read_only()));
}

TEST_CASE_METHOD(Arrays, "a plan follows a source that stops being constant") {
  const xc::Array source = xc::constant(cpu, {2}, 1);
  const xc::Array destination = xc::empty(cpu, {2}, xc::int8);
  const xc::Plan plan(source, destination);
  plan.run();
  CHECK(ints(destination) == std::vector{1, 1});
  source.set({0}, 2);
  plan.run();
  CHECK(ints(destination) == std::vector{2, 1});
}

TEST_CASE_METHOD(Arrays, "a plan runs on other arrays of the same dtypes and devices") {
  const xc::Plan plan(xc::empty(cpu, {2}, xc::int32), xc::empty(device, {2}, xc::int8),
                      {.mode = xc::Mode::saturate});
  const xc::Array source = xc::from_values(cpu, {1, 2, 300});
  const xc::Array destination = xc::empty(device, {3}, xc::int8);
  plan.run(source, destination);
  CHECK(ints(destination) == std::vector{1, 2, 127});
  CHECK_ERROR(invalid_argument,
              "a plan from cpu int32 to fake:0 int8 cannot copy cpu int32 to cpu int8",
              plan.run(source, xc::empty(cpu, {3}, xc::int8)));
}

TEST_CASE_METHOD(Arrays, "a plan prints its route") {
  const xc::Array floats = xc::empty(cpu, {2, 2}, xc::float32);
  CHECK(to_string(xc::Plan(floats, floats)) ==
        "cpu float32 -> cpu float32, checked: nothing to do");
  CHECK(to_string(xc::Plan(floats.transpose(), floats)) ==
        "cpu float32 -> cpu float32, checked: direct\n"
        "  1. cpu copies float32 on host, into a temporary array\n"
        "  2. cpu copies float32 on host");
  CHECK(to_string(xc::Plan(floats, xc::empty_like(floats, device, xc::int8),
                           {.mode = xc::Mode::exact})) ==
        "cpu float32 -> fake:0 int8, exact: staged\n"
        "  1. cpu converts float32 to int8 (exact) on host\n"
        "  2. fake uploads int8 from host to fake:0");
}
