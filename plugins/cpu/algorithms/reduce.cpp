#include "algorithms/reduce.hpp"

#include <algorithm>
#include <cstring>
#include <utility>
#include <vector>

#include "algorithms/result_tiles.hpp"

namespace crosscast::cpu {
namespace {

/// Each level adds up this many totals of the level below, so a long sum is nearly as accurate as a
/// pairwise one, whichever axis it runs along.
constexpr int level_length = 16;

/// An accumulator for ResultTiles.
class Totals {
 public:
  Totals(const ResultTiles& tiles, const Combiner& combiner)
      : tiles_(tiles),
        combiner_(combiner),
        level_size_(divide_up(tiles.most_results() * combiner.size(), cache_line) * cache_line),
        counts_(levels_for(tiles.part_length())),
        levels_(std::ssize(counts_) + 1, level_size_),
        scratch_(Combiner::scratch_count(
                     std::max(tiles.largest_block(), tiles.parts() * tiles.most_results())),
                 combiner.size()) {}

  void take(const Block& block, const std::byte* values) {
    const std::int64_t count = tiles_.results_of(block);
    std::byte* folded = counts_[0] == 0 ? level(0) : level(counts_.size());
    if (tiles_.joins_columns()) {
      combiner_.fold_rows(values, count, block.size() / count, scratch_.data(), folded);
      values = folded;
    } else if (count < block.size()) {
      combiner_.fold_columns(values, block.rows, count, scratch_.data(), folded);
      values = folded;
    }
    for (std::size_t k = 0; add(k, values, count) == level_length && k + 1 < counts_.size(); ++k) {
      counts_[k] = 0;
      values = level(k);
    }
  }

  const std::byte* finish(std::int64_t count) {
    const std::size_t top = counts_.size() - 1;
    for (std::size_t k = 0; k < top; ++k) {
      if (std::exchange(counts_[k], 0) > 0) add(k + 1, level(k), count);
    }
    counts_[top] = 0;
    return level(top);
  }

  const std::byte* merge(const std::byte* states, std::int64_t count) {
    combiner_.fold_columns(states, tiles_.parts(), count, scratch_.data(), level(0));
    return level(0);
  }

 private:
  static std::size_t levels_for(std::int64_t blocks) {
    std::size_t levels = 1;
    for (; blocks > level_length; blocks = divide_up(blocks, level_length)) ++levels;
    return levels;
  }

  std::byte* level(std::size_t number) const { return levels_.data() + number * level_size_; }

  /// Gives how many totals the level now has.
  int add(std::size_t number, const std::byte* values, std::int64_t count) {
    if (counts_[number] > 0) {
      combiner_.accumulate(level(number), values, count, scratch_.data());
    } else if (values != level(number)) {
      std::memcpy(level(number), values, count * combiner_.size());
    }
    return ++counts_[number];
  }

  const ResultTiles& tiles_;
  const Combiner& combiner_;
  std::int64_t level_size_;
  std::vector<int> counts_;
  Buffer levels_;  ///< One more than there are, for the results of a block.
  Buffer scratch_;
};

}  // namespace

xc_status reduce(const BlockedProgram& blocked, const Combiner& combiner,
                 const xc_operand& destination) {
  const ResultTiles tiles(blocked, destination);
  return tiles.reduce(combiner.size(), [&] { return Totals(tiles, combiner); });
}

}  // namespace crosscast::cpu
