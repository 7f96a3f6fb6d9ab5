// Every kind of kernel, on arrays small enough for Oclgrind to simulate. Each array has a buffer to
// itself, which ends with its last element, so that any access past it is out of bounds.
#include <cstdint>
#include <set>
#include <string>
#include <vector>

#include "opencl_runtime.hpp"
#include "support/errors.hpp"

namespace xc = crosscast;
using namespace crosscast::testing;

namespace {

struct Case {
  xc::Dims shape;
  xc::Array (*view)(const xc::Array&);
};

// The sizes are multiples of 256 elements, which the memory pool does not round up.
const std::vector<Case> cases{
    {{5120}, [](const xc::Array& a) { return a; }},
    {{1280}, [](const xc::Array& a) { return a.offset(1); }},
    {{256}, [](const xc::Array& a) { return a[-1].broadcast({5120}); }},
    {{32, 40}, [](const xc::Array& a) { return a.slice(1, {8}); }},
    {{256, 1}, [](const xc::Array& a) { return a.broadcast({256, 8}); }},
    {{4, 8, 40}, [](const xc::Array& a) { return a.slice({{}, {.step = -1}, {.step = 3}}); }},
    {{32, 80}, [](const xc::Array& a) { return a.transpose(); }},
    {{2, 32, 80}, [](const xc::Array& a) { return a.slice({{}, {3}, {7}}).transpose(1, 2); }},
    {{1280, 3}, [](const xc::Array& a) { return a.transpose(); }},
    {{5, 768}, [](const xc::Array& a) { return a.transpose(); }},
    {{256, 7}, [](const xc::Array& a) { return a.slice(1, {1}).transpose(); }},
    {{128, 20}, [](const xc::Array& a) { return a.transpose(); }},
    {{2, 2, 2, 2, 2, 2, 2, 2, 2}, [](const xc::Array& a) { return a.transpose(); }},
};

}  // namespace

TEST_CASE("each kind of kernel agrees with the CPU, on values and on misfits", "[.][kernels]") {
  std::set<std::string> compiled;
  xc::Config config = opencl_config(GENERATE(Options{{"tuning", "cpu"}}, as_gpu, as_minimal_gpu));
  config.log = [&](xc::LogLevel, std::string_view message) { compiled.emplace(message); };
  const xc::Runtime runtime(config);
  const xc::Device device = runtime.device("opencl");
  const auto [from, to] =
      GENERATE(std::pair(xc::float32, xc::int16), std::pair(xc::int64, xc::float16),
               std::pair(xc::float64, xc::uint64));

  for (const auto& [shape, view] : cases) {
    CAPTURE(from, to, shape);
    const xc::Array host = xc::from_function(
        runtime.cpu(), shape, [](std::int64_t position) { return position; }, from);
    CHECK(view(host.to(device)).to(to).to_vector<double>() ==
          view(host).to(to).to_vector<double>());

    host.fill(-1e6, host.size() - 50, 50);
    const auto expected = misfit_of([&] { view(host).to(to); });
    CHECK(std::string(misfit_of([&] { view(host.to(device)).to(to); }).what()) == expected.what());
  }

  std::string all;
  for (const std::string& message : compiled) all += message + "\n";
  for (const char* kind : {"dense", "broadcasting", "strided", "transposed", "misfit search"}) {
    CHECK_THAT(all, contains(kind));
  }
}

TEST_CASE("each kind of kernel that computes agrees with the CPU", "[.][kernels]") {
  const xc::Runtime runtime(opencl_config(GENERATE(Options{{"tuning", "cpu"}}, as_gpu)));
  const auto results_on = [](const xc::Device& device) {
    const xc::Array x = xc::from_function(
        device, {20'480}, [](std::int64_t at) { return at * 7919 % 1000; }, xc::int32);
    const xc::Array few = x.offset(20'480 - 301);
    const xc::Array rows = few.reshape({7, 43}).transpose();
    const auto [keys, values] = xc::sort_by_key(few, few + 1);
    // More than one group takes part in this one.
    const xc::Array several = x.offset(20'480 - 4500);
    const xc::Array order = xc::sort_by_key_descending(several.to(xc::int16), several).second;
    const xc::Function larger = xc::function("bool larger(int a, int b) { return a > b; }");
    return std::vector{xc::evaluate(x * 2).to_vector<int>(),
                       xc::evaluate(rows + rows[0]).to_vector<int>(),
                       {xc::sum(x).as<int>(), xc::max(rows).as<int>()},
                       xc::inclusive_scan(x).to_vector<int>(),
                       xc::exclusive_scan(few, 5).to_vector<int>(),
                       keys.to_vector<int>(),
                       values.to_vector<int>(),
                       order.to_vector<int>(),
                       xc::sort_by_key(few, xc::full(device, {301, 3}, 1) * few.reshape({301, 1}))
                           .second.to_vector<int>(),
                       xc::sort(few, larger).to_vector<int>(),
                       {misfit_of([&] { xc::evaluate(rows + 1, xc::uint8); }).value().as<int>()}};
  };
  CHECK(results_on(runtime.device("opencl")) == results_on(runtime.cpu()));
  CHECK(runtime.counters().kernels_compiled >= 8);
}

TEST_CASE("each kernel for axes, indices and segments agrees with the CPU", "[.][kernels]") {
  const xc::Runtime runtime(opencl_config(GENERATE(Options{{"tuning", "cpu"}}, as_gpu)));
  const auto results_on = [](const xc::Device& device) {
    const xc::Array x = xc::from_function(
        device, {17'408}, [](std::int64_t at) { return at * 7919 % 256; }, xc::int32);
    const xc::Array few = x.offset(17'408 - 301);
    const xc::Array table = few.offset(301 - 256).clone();
    const xc::Array several = x.offset(17'408 - 9001);
    const xc::Array last = xc::zeros(device, {256}, xc::int32);
    xc::scatter(last, few, few + xc::element_index());
    // The first has few enough elements for bins in local memory.
    const xc::Array binned = xc::zeros(device, {256}, xc::int32);
    const xc::Array atomic = xc::zeros(device, {4352}, xc::int32);
    for (const xc::Array& totals : {binned, atomic})
      xc::scatter(totals, ~few, few, 0, xc::Fold::sum);

    // Each result of the first two has several parts: along rows, and down columns.
    return std::vector{
        xc::sum_along(x.reshape({17, 2, 512}), {0, 2}).to_vector<int>(),
        xc::max_along(x.offset(17'408 - 301 * 17).reshape({301, 17}), {0}).to_vector<int>(),
        xc::take(table, few).to_vector<int>(),
        last.to_vector<int>(),
        binned.to_vector<int>(),
        atomic.to_vector<int>(),
        xc::inclusive_scan_by_key(several < 250, several).to_vector<int>()};
  };
  CHECK(results_on(runtime.device("opencl")) == results_on(runtime.cpu()));
  CHECK(runtime.counters().kernels_compiled >= 7);
}
