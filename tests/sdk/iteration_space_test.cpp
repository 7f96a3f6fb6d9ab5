#include "crosscast/sdk/detail/iteration_space.hpp"

#include <algorithm>
#include <cstdint>
#include <numeric>
#include <random>
#include <thread>
#include <vector>

#include "crosscast/sdk/detail/first_failure.hpp"
#include "support/catch.hpp"

namespace crosscast::sdk::detail {
namespace {

using Numbers = std::vector<std::int64_t>;

Numbers numbers(std::span<const std::int64_t> values) { return {values.begin(), values.end()}; }

/// For each position in row-major order, where every operand is.
std::vector<Numbers> visits_of(const IterationSpace& space) {
  std::vector<Numbers> visits(space.size());
  for (std::int64_t position = 0; position < space.size(); ++position) {
    for (int operand = 0; operand < space.operand_count(); ++operand) {
      std::int64_t offset = space.offset(operand);
      std::int64_t rest = position;
      for (int axis = space.rank(); axis-- > 0; rest /= space.extents()[axis]) {
        offset += rest % space.extents()[axis] * space.strides(operand)[axis];
      }
      visits[position].push_back(offset);
    }
  }
  return visits;
}

std::vector<Numbers> sorted(std::vector<Numbers> visits) {
  std::ranges::sort(visits);
  return visits;
}

struct Random {
  int pick(int low, int high) { return std::uniform_int_distribution(low, high)(engine); }

  /// Its operands are dense but for an axis here and there, so that some axes merge.
  IterationSpace space() {
    Numbers extents(pick(0, 5));
    for (std::int64_t& extent : extents) extent = pick(1, 4);
    IterationSpace made(extents, pick(1, 9));
    for (int operand = 0; operand < made.operand_count(); ++operand) {
      made.pack(operand, pick(1, 3));
      made.offset(operand) = pick(0, 100);
      if (made.rank() > 0 && pick(0, 2) == 0) {
        made.stride(operand, pick(0, made.rank() - 1)) = pick(-30, 30) * std::int64_t{pick(0, 1)};
      }
    }
    return made;
  }

  std::mt19937 engine;
};

TEST_CASE("simplifying drops, reverses, sorts and merges axes") {
  IterationSpace space(Numbers{3, 1, 4}, 2);
  space.set_operand(0, Numbers{-1, 9, 3}, 2);
  space.set_operand(1, Numbers{-2, 0, 6}, 4);
  space.simplify(0);
  CHECK(numbers(space.extents()) == Numbers{12});
  CHECK(numbers(space.strides(0)) == Numbers{1});
  CHECK(numbers(space.strides(1)) == Numbers{2});
  CHECK(space.offset(0) == 0);
  CHECK(space.offset(1) == 0);
}

TEST_CASE("a simplified space has the same positions, in its leader's order, on the fewest axes") {
  Random random{std::mt19937(GENERATE(range(0U, 300U)))};
  const IterationSpace given = random.space();
  const int leader = random.pick(0, given.operand_count() - 1);
  IterationSpace simple = given;
  simple.simplify(leader);

  CHECK(sorted(visits_of(simple)) == sorted(visits_of(given)));
  CHECK(std::ranges::is_sorted(simple.strides(leader), std::greater()));
  CHECK(simple.strides(leader).back() >= 0);
  CHECK(std::ranges::count(simple.extents(), 1) == (given.size() == 1 ? 1 : 0));
  for (int axis = 1; axis < simple.rank(); ++axis) {
    CHECK_FALSE(act_as_one_axis(simple, axis - 1, axis));
  }
}

TEST_CASE("tiles of any shape, order and skew cover a space once") {
  Random random{std::mt19937(GENERATE(range(0U, 300U)))};
  const IterationSpace space = random.space();
  AxisValues shape{};
  for (int axis = 0; axis < space.rank(); ++axis) shape[axis] = random.pick(1, 5);
  Numbers order(space.rank());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::shuffle(order, random.engine);
  const int skew = order.empty() ? 0 : random.pick(0, static_cast<int>(shape[order[0]]) - 1);
  const Tiling tiling(space.extents(), shape, order, skew);

  std::vector<Numbers> visits;
  std::int64_t number = 0;
  tiling.for_each(0, tiling.size(), [&](const Tile& tile) {
    const std::vector<Numbers> own = visits_of(space.within(tile));
    CHECK(own == visits_of(space.within(tiling[number++])));
    CHECK(space.lowest(0, tile) == sorted(own).front().front());
    CHECK(tile.size() <= tiling.largest().size());
    visits.insert(visits.end(), own.begin(), own.end());
  });
  CHECK(sorted(visits) == sorted(visits_of(space)));
}

TEST_CASE("an output with a stride of zero reduces its axis, whole within each tile") {
  constexpr int input = 0;
  constexpr int output = 1;
  // The sums along axis 1 of a 2 x 3 x 2 x 2 array.
  IterationSpace space(Numbers{2, 3, 2, 2}, 2);
  space.pack(input, 1);
  space.set_operand(output, Numbers{4, 0, 2, 1});
  space.simplify(input);
  CHECK(numbers(space.extents()) == Numbers{2, 3, 4});
  CHECK(space.revisits(output));
  CHECK(space.is_dense(output, 1));

  const Tiling tiling(space.extents(),
                      innermost_tile_shape(space.extents(), 3, space.strides(output).data()));
  Numbers sums(8);
  tiling.for_each(0, tiling.size(), [&](const Tile& tile) {
    const std::vector<Numbers> visits = visits_of(space.within(tile));
    for (const Numbers& at : visits) sums[at[output]] = 0;
    for (const Numbers& at : visits) sums[at[output]] += at[input];
  });
  CHECK(tiling.size() == 4);
  CHECK(sums == Numbers{12, 15, 18, 21, 48, 51, 54, 57});
}

TEST_CASE("the first failure is the one with the smallest index, whoever reports it") {
  FirstFailure<std::int64_t> failure;
  CHECK_FALSE(failure.found());
  const auto report_from = [&failure](std::int64_t first) {
    for (std::int64_t index = 9000 + first; index >= first; index -= 2)
      failure.report(index, -index);
  };
  std::thread other(report_from, 7);
  report_from(8);
  other.join();
  CHECK(failure.get() == -7);
  CHECK(failure.could_be_at(6));
  CHECK_FALSE(failure.could_be_at(7));
}

}  // namespace
}  // namespace crosscast::sdk::detail
