// How many groups the kit gives a computation.
#include <cstdint>

#include "kernels/graph_builder.hpp"
#include "kit/expressions/pass.hpp"
#include "support/catch.hpp"

namespace {

namespace kit = crosscast::kit;
using crosscast::testing::GraphBuilder;

const kit::Target gpu{.dialect = kit::cuda_dialect(), .compute_units = 132};

std::int64_t groups_of_sum(const kit::Target& target, std::int64_t count) {
  GraphBuilder builder({count});
  builder.load(XC_FLOAT32);
  const xc_reduction sum{.graph = &builder.graph(), .combiner = XC_COMBINE_ADD};
  return kit::Pass(target, *sum.graph, /*addressed=*/true, kit::Purpose::of(sum)).groups();
}

}  // namespace

TEST_CASE("a reduction fills the device, but one group takes a small one") {
  CHECK(groups_of_sum(gpu, 4096) == 1);
  CHECK(groups_of_sum(gpu, 1 << 20) == 1024);
  for (const std::int64_t count : {1 << 21, 3 << 20, 1 << 24, 1 << 28}) {
    CHECK(groups_of_sum(gpu, count) >= 8L * gpu.compute_units);
  }
  kit::Target small = gpu;
  small.compute_units = 8;
  CHECK(groups_of_sum(small, 1 << 20) == 64);
}

TEST_CASE("a CPU's reduction is the same for any number of cores") {
  kit::Target cpu{.dialect = kit::opencl_dialect(), .is_serial = true, .compute_units = 2};
  const std::int64_t groups = groups_of_sum(cpu, 1 << 20);
  cpu.compute_units = 96;
  CHECK(groups_of_sum(cpu, 1 << 20) == groups);
}
