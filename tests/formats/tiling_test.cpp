#include "work/tiling.hpp"

#include <algorithm>
#include <cstdint>
#include <random>
#include <vector>

#include "support/catch.hpp"

namespace crosscast::formats {
namespace {

/// The array's row-major positions of a tile's elements, as its runs give them.
std::vector<std::int64_t> positions_in(const IterationSpace& tile) {
  std::vector<std::int64_t> positions;
  for_each_run(tile, row_major, [&](std::int64_t position, std::int64_t length) {
    while (length-- > 0) positions.push_back(position++);
  });
  return positions;
}

std::int64_t run_length(const IterationSpace& tile, Order order) {
  std::int64_t result = 0;
  for_each_run(tile, order,
               [&](std::int64_t /*position*/, std::int64_t length) { result = length; });
  return result;
}

TEST_CASE("tiles keep to their budget, come in order, and cover the array once") {
  std::mt19937 random(GENERATE(range(0U, 200U)));
  const auto pick = [&](int low, int high) {
    return std::uniform_int_distribution(low, high)(random);
  };
  Dims shape;
  for (int rank = pick(1, 4); rank > 0; --rank) shape.push_back(pick(1, 9));
  const std::int64_t budget = pick(1, 100);
  CAPTURE(shape, budget);

  const IterationSpace space = in_both_orders(shape);
  const sdk::detail::Tiling tiling = tiles_of(space, budget);
  std::vector<int> visits(element_count(shape));
  std::vector<std::int64_t> first_positions;
  bool is_sound = true;
  for (std::int64_t number = 0; number < tiling.size(); ++number) {
    const IterationSpace tile = space.within(tiling[number]);
    const std::vector<std::int64_t> positions = positions_in(tile);
    is_sound &= std::ssize(positions) <= budget && tile.offset(row_major) == positions.front();
    for (std::int64_t k = 0; k < std::ssize(positions); ++k) {
      is_sound &= positions[k] == position_of(tile, unravel(k, tile.extents()));
      ++visits.at(positions[k]);
    }
    first_positions.push_back(tile.offset(row_major));
  }
  CHECK(is_sound);
  CHECK(std::is_sorted(first_positions.begin(), first_positions.end()));
  CHECK(std::count(visits.begin(), visits.end(), 1) == std::ssize(visits));
}

TEST_CASE("runs are long in both orders, whatever the shape") {
  Dims twos;
  while (twos.size() < 36) twos.push_back(2);
  const Dims shape = GENERATE_COPY(Dims{100'000, 100'000}, Dims{2, 1 << 30}, Dims{1 << 30, 3},
                                   Dims{3, 1 << 28, 5}, Dims{1500, 1500, 1500}, Dims(twos));
  CAPTURE(shape);
  const IterationSpace space = in_both_orders(shape);
  const IterationSpace tile = space.within(tiles_of(space, 1 << 22)[0]);
  CHECK(run_length(tile, row_major) >= 1024);
  CHECK(run_length(tile, column_major) >= 1024);
}

}  // namespace
}  // namespace crosscast::formats
