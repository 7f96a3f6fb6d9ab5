// "algorithm/scan/..."

#include <algorithm>

#include "cases/groups.hpp"
#include "cases/lengths.hpp"
#include "column.hpp"
#include "crosscast/algorithms.hpp"
#include "crosscast/dual_function.hpp"
#include "evaluation.hpp"

namespace crosscast::conformance {
namespace {

// Of two maps x → a.x * x + a.y, the first and then the second. It does not commute.
CROSSCAST_FUNCTION(uint2, compose, (uint2 a, uint2 b),
                   { return make_uint2(a.x * b.x, a.y * b.x + b.y); });

/// The totals are whole numbers that float32 holds, so no grouping changes them. Integers wrap.
void sums(Context& context, DType dtype) {
  for (const std::int64_t count : algorithm_lengths(context)) {
    const Column column = random_column(dtype, count, context.random, 0, 1);
    // Totals that the dtype cannot hold at all are an error, which is not the subject here.
    if (dtype.kind() == DTypeKind::floating_point && dtype != bfloat16 && dtype.size() < 4 &&
        count > 255)
      continue;
    const auto bits_of_total = [&](Real total) {
      return bits_of(dtype, dtype == bool_ ? std::min<Real>(total, 1) : total);
    };
    Column inclusive;
    Column exclusive;
    Real total = 0;
    for (const std::uint64_t bits : column) {
      exclusive.push_back(bits_of_total(total + 1));
      inclusive.push_back(bits_of_total(total += real_of(dtype, bits)));
    }
    const Array values = to_array(context.device, dtype, column);
    expect_column(under_test(context, [&] { return inclusive_scan(values); }), dtype, inclusive,
                  text("the inclusive scan of ", count));
    expect_column(exclusive_scan(values, true), dtype, exclusive,
                  text("the exclusive scan of ", count));
    expect_column(values, dtype, column, "the input of a scan");
  }
}

void keeps_order(Context& context) {
  std::vector<std::int64_t> lengths = algorithm_lengths(context);
  if (context.depth == Depth::thorough) lengths.push_back(70'000'001);  // Tiles of tiles of tiles.
  for (const std::int64_t count : lengths) {
    Column column(2 * count);
    for (std::uint64_t& bits : column) bits = context.random.bits() >> 32 | 1;
    const auto running = [&](std::uint32_t factor, std::uint32_t term) {
      Column maps{factor, term};
      for (std::size_t k = 0; k < column.size(); k += 2) {
        factor = static_cast<std::uint32_t>(factor * column[k]);
        term = static_cast<std::uint32_t>(term * column[k] + column[k + 1]);
        maps.insert(maps.end(), {factor, term});
      }
      return maps;
    };
    const Array maps = to_array(context.device, uint32, column, 2);
    const Column inclusive = running(1, 0);
    expect_column(under_test(context, [&] { return inclusive_scan(maps, compose); }).as_lanes(),
                  uint32, {inclusive.begin() + 2, inclusive.end()},
                  text("the inclusive scan of ", count));
    const Column exclusive = running(3, 4);
    expect_column(exclusive_scan(maps, make_vector({3U, 4U}), compose).as_lanes(), uint32,
                  {exclusive.begin(), exclusive.end() - 2}, text("the exclusive scan of ", count));
  }
}

}  // namespace

void add_scan_cases(Cases& cases, Depth depth) {
  for (const DType dtype : algorithm_dtypes(depth)) {
    cases.push_back(
        {text("algorithm/scan/sum/", dtype), [=](Context& context) { sums(context, dtype); }});
  }
  cases.push_back({"algorithm/scan/keeps-order", keeps_order});
}

}  // namespace crosscast::conformance
