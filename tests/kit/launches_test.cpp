#include "kit/launches.hpp"

#include <vector>

#include "support/catch.hpp"

namespace {

namespace kit = crosscast::kit;
using Kind = kit::KernelKey::Kind;
using Values = std::vector<std::int64_t>;

struct Side {
  xc_dtype dtype;
  Values strides;
  std::int64_t offset = 0;
};

kit::PlannedLaunch plan(const Values& extents, const Side& from, const Side& to,
                        const kit::Target& target = {}) {
  const Values no_index(extents.size());
  const xc_layout layout{
      .rank = std::ssize(extents), .extents = extents.data(), .index_strides = no_index.data()};
  const auto operand = [](const Side& side) {
    return xc_operand{.offset = side.offset, .strides = side.strides.data(), .dtype = side.dtype};
  };
  const xc_operand source = operand(from);
  const xc_operand destination = operand(to);
  return kit::plan_copy(target, {.layout = &layout, .source = &source, .destination = &destination},
                        /*addressed=*/false);
}

}  // namespace

TEST_CASE("a dense copy moves 128 bits of its wider side at a time, if it is aligned") {
  const kit::PlannedLaunch aligned = plan({4097}, {XC_FLOAT32, {4}}, {XC_FLOAT16, {2}});
  CHECK(to_string(aligned.key) == "dense float32 to float16, checked, 4 lanes");
  CHECK(aligned.groups == 2);
  CHECK(plan({4097}, {XC_FLOAT32, {4}, 4}, {XC_FLOAT16, {2}}).key.lanes == 1);
  CHECK(plan({4097}, {XC_INT8, {1}}, {XC_BOOL, {1}}).key.lanes == 16);
}

TEST_CASE("copies that differ in no result share a kernel") {
  CHECK(to_string(plan({99}, {XC_FLOAT16, {0}}, {XC_FLOAT16, {2}}).key) ==
        "dense uint16 to uint16, unchecked, 8 lanes, broadcasting");
  CHECK(plan({99}, {XC_INT16, {2}}, {XC_FLOAT32, {4}}).key.mode == XC_MODE_UNCHECKED);
  CHECK(plan({3, 5}, {XC_INT32, {20, 4}}, {XC_INT8, {5, 1}}).key.kind == Kind::dense);
}

TEST_CASE("rows take packs when every row is aligned and whole") {
  CHECK(to_string(plan({9, 8}, {XC_INT32, {48, 4}}, {XC_INT8, {8, 1}}).key) ==
        "strided int32 to int8, checked, 4 lanes");
  CHECK(plan({9, 8}, {XC_INT32, {44, 4}}, {XC_INT8, {8, 1}}).key.lanes == 1);
  CHECK(plan({9, 7}, {XC_INT32, {48, 4}}, {XC_INT8, {8, 1}}).key.lanes == 1);
}

TEST_CASE("a transpose is tiled unless its planes are small") {
  const kit::PlannedLaunch tiled =
      plan({5, 100, 200}, {XC_FLOAT32, {80000, 4, 400}}, {XC_FLOAT32, {80000, 800, 4}});
  CHECK(to_string(tiled.key) == "transposed uint32 to uint32, unchecked, 4 lanes");
  CHECK(tiled.groups == 5L * 2 * 4);
  CHECK(plan({3, 200}, {XC_UINT8, {1, 3}}, {XC_UINT8, {200, 1}}).key.kind == Kind::strided);
}

TEST_CASE("a tile takes the shape of a plane that has one short side") {
  const kit::PlannedLaunch to_planar =
      plan({8, 3, 4096}, {XC_UINT8, {12288, 1, 3}}, {XC_FLOAT32, {49152, 16384, 4}});
  CHECK(to_string(to_planar.key) == "transposed uint8 to float32, unchecked, 4 lanes, 3 rows");
  CHECK(to_planar.groups == 8L * 4);
  CHECK(to_string(plan({4096, 3}, {XC_UINT8, {1, 4096}}, {XC_UINT8, {3, 1}}).key) ==
        "transposed uint8 to uint8, unchecked, 4 lanes, 3 columns");
  CHECK(plan({20, 4096}, {XC_UINT8, {1, 20}}, {XC_UINT8, {4096, 1}}).key.few_rows == 32);

  // A pack cannot pass over a fourth channel that is left out, nor over the end of the plane.
  CHECK(plan({3, 4096}, {XC_UINT8, {1, 4}}, {XC_UINT8, {4096, 1}}).key.lanes == 1);
  CHECK(plan({3, 4098}, {XC_UINT8, {1, 3}}, {XC_UINT8, {4100, 1}}).key.lanes == 1);
}

TEST_CASE("the width of an index follows the span in bytes, not the count") {
  CHECK_FALSE(plan({268'000'000}, {XC_FLOAT32, {8}}, {XC_FLOAT32, {4}}).key.wide);
  CHECK(plan({268'435'457}, {XC_FLOAT32, {8}}, {XC_FLOAT32, {4}}).key.wide);
  CHECK(plan({2}, {XC_UINT8, {-(1LL << 31)}, 1LL << 31}, {XC_UINT8, {1}}).key.wide);
  CHECK_FALSE(plan({2}, {XC_UINT8, {2}, 1LL << 40}, {XC_UINT8, {1}}).key.wide);
}

TEST_CASE("a CPU streams what its cache cannot hold") {
  const kit::Target cpu{.is_serial = true, .cache_size = 6000};
  CHECK_FALSE(plan({999}, {XC_FLOAT32, {4}}, {XC_FLOAT16, {2}}, cpu).key.streams);
  CHECK(plan({1000}, {XC_FLOAT32, {4}}, {XC_FLOAT16, {2}}, cpu).key.streams);
}
