// The inputs that are more than an array of numbers: short vectors, constants, side effects and
// the destination itself.

#include <vector>

#include "crosscast/crosscast.hpp"
#include "support/errors.hpp"
#include "support/linked_backend.hpp"

namespace xc = crosscast;
using namespace xc::testing;

namespace {

CROSSCAST_FUNCTION(int, counted, (int x, uint* calls), {
  atomic_inc(calls);
  return x;
});
CROSSCAST_FUNCTION(int, looked_up, (int at, const int* table), { return table[at]; });

struct OnCpu {
  static std::vector<int> ints(const xc::Array& array) { return array.as_lanes().to_vector<int>(); }

  xc::Device cpu = runtime_with().cpu();
};

}  // namespace

TEST_CASE_METHOD(OnCpu, "short vectors move whole, and scan lane by lane") {
  const xc::Array points = xc::from_values(cpu, {{1, 2, 3}, {4, 5, 6}}).as_vectors();
  CHECK(ints(xc::take(points, xc::from_values(cpu, {1, 0}))) == std::vector{4, 5, 6, 1, 2, 3});
  CHECK(ints(xc::take_where(points, xc::from_values(cpu, {false, true}))) == std::vector{4, 5, 6});
  CHECK(ints(xc::inclusive_scan_along(points, 0)) == std::vector{1, 2, 3, 5, 7, 9});
  xc::scatter(points, xc::from_values(cpu, {1, 0}), points);
  CHECK(ints(points) == std::vector{4, 5, 6, 1, 2, 3});
  CHECK_ERROR(invalid_argument, "take one lane", xc::mean_along(points, {0}));
}

TEST_CASE_METHOD(OnCpu, "reading a constant array gives it no storage") {
  const xc::Array sevens = xc::constant(cpu, {1'000'000, 2}, 7);
  CHECK(ints(xc::take(sevens, xc::from_values(cpu, {-1}))) == std::vector{7, 7});
  CHECK(ints(xc::sum_along(sevens, {0})) == std::vector{7'000'000, 7'000'000});
  CHECK(xc::var(sevens).as<double>() == 0);
  CHECK_ERROR(out_of_bounds, "index 2 ", xc::take(sevens, xc::from_values(cpu, {2}), 1));
  CHECK(sevens.is_constant());
}

TEST_CASE_METHOD(OnCpu, "a function with a side effect runs once for each element") {
  const xc::Array x = xc::from_values(cpu, {3, 3, 1, 0, 2});
  const xc::Array calls = xc::zeros(cpu, {1}, xc::uint32);
  const xc::Expression e = counted(x, calls);
  const auto runs_once = [&](const xc::Array& /*result*/) {
    const int count = calls.get<int>({0});
    calls.fill(0);
    return count == x.size();
  };
  CHECK(runs_once(xc::var_along(e, {0})));
  CHECK(runs_once(xc::argmax_along(e, {0})));
  CHECK(runs_once(xc::exclusive_scan_along(e, 0)));
  CHECK(runs_once(xc::reduce_by_key(e, 1).second));
  CHECK(runs_once(xc::take(xc::zeros(cpu, {4, 6}, xc::int32), e)));
  CHECK(runs_once(xc::take_where(e, x > 2)));
  CHECK(runs_once(xc::take_where(x, e > 2)));
  CHECK(runs_once(xc::bincount(e)));
  CHECK(runs_once(xc::histogram(e).counts));
}

TEST_CASE_METHOD(OnCpu, "an exclusive scan names a misfit where it is, even the last") {
  const xc::Array x = xc::from_values(cpu, {1, 2, 300});
  CHECK(misfit_of([&] { xc::exclusive_scan_along(xc::cast(x, xc::uint8), 0); }).index() ==
        xc::Dims{2});
}

TEST_CASE_METHOD(OnCpu, "an index counts its own elements, and not those that it takes") {
  const xc::Array rows = xc::from_values(cpu, {{1, 2}, {3, 4}, {5, 6}});
  const xc::Expression reversed = xc::full(cpu, {3}, 2) - xc::element_index();
  CHECK(ints(xc::take(rows, reversed)) == std::vector{5, 6, 3, 4, 1, 2});
}

TEST_CASE_METHOD(OnCpu, "a scatter first reads what it takes from its destination by a pointer") {
  constexpr int length = 20'000;
  const xc::Array x = xc::evaluate(xc::arange(cpu, 0, length), xc::int32);
  const xc::Array backward = xc::evaluate(length - 1 - x);
  xc::scatter(x, backward, looked_up(x.clone(), x));
  CHECK(ints(x) == ints(backward));
}
