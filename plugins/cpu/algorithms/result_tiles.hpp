// The loop of every reduction. The blocks that share their results make a tile, which a task goes
// through in order. Where tiles are few, each is cut into parts, whose results are merged
// afterwards. Neither depends on the threads, and so no result does.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstring>

#include "buffer.hpp"
#include "expressions/frame.hpp"

namespace crosscast::cpu {

class ResultTiles {
 public:
  /// Requires blocks that are grouped by the destination's strides.
  ResultTiles(const BlockedProgram& blocked, const xc_operand& destination);

  bool joins_columns() const { return joins_columns_; }
  std::int64_t results_of(const Block& block) const {
    return (joins_rows_ ? 1 : block.rows) * (joins_columns_ ? 1 : block.columns);
  }
  std::int64_t most_results() const { return results_of(blocked_.blocks.largest()); }
  std::int64_t largest_block() const { return blocked_.blocks.largest().size(); }
  std::int64_t parts() const { return parts_; }
  std::int64_t part_length() const { return part_length_; }

  /// `make()` gives each thread an accumulator, which has:
  ///
  /// - `take(block, values)`, for each block of a part;
  /// - `finish(count)`, which gives the part's state, and starts the next;
  /// - `merge(states, count)`, which gives one state for those of all the parts.
  ///
  /// A state has `state_size` bytes for each of `count` results, and starts with those results.
  template <class Make>
  xc_status reduce(std::int64_t state_size, const Make& make) const {
    const std::int64_t tile_size = parts_ * most_results() * state_size;
    const Buffer states(parts_ > 1 ? tiles_ : 0, tile_size);
    FirstFailedCast failure;
    blocked_.parallel_for(tiles_ * parts_, [&](std::int64_t begin, std::int64_t end) {
      Frame frame(blocked_, failure);
      auto accumulator = make();
      for (std::int64_t task = begin; task < end; ++task) {
        const std::int64_t tile = task / parts_;
        const std::int64_t start = task % parts_ * part_length_;
        std::int64_t left = std::min(part_length_, tile_length_ - start);
        const std::int64_t first = tile * tile_length_ + start;
        blocked_.blocks.for_each(first, first + left, [&](const Block& block) {
          if (!frame.run(block) || failure.found()) return;
          accumulator.take(block, frame.result());
          if (--left > 0) return;
          const std::int64_t size = results_of(block) * state_size;
          const std::byte* state = accumulator.finish(results_of(block));
          if (parts_ == 1) return store(block, state);
          std::memcpy(states.data() + tile * tile_size + task % parts_ * size, state, size);
        });
      }
    });

    if (parts_ == 1 || failure.found()) return conclude(blocked_.graph, failure);
    blocked_.resources.parallel_for(
        tiles_, tiles_ * tile_size, [&](std::int64_t begin, std::int64_t end) {
          auto accumulator = make();
          for (std::int64_t tile = begin; tile < end; ++tile) {
            blocked_.blocks.for_each(
                tile * tile_length_, tile * tile_length_ + 1, [&](const Block& block) {
                  store(block,
                        accumulator.merge(states.data() + tile * tile_size, results_of(block)));
                });
          }
        });
    return XC_OK;
  }

 private:
  void store(const Block& block, const std::byte* results) const;

  const BlockedProgram& blocked_;
  const xc_operand& destination_;
  Mover mover_;
  bool joins_rows_;
  bool joins_columns_;
  std::int64_t tile_length_ = 1;  ///< In blocks, as is the length of a part.
  std::int64_t tiles_;
  std::int64_t part_length_;
  std::int64_t parts_;
};

}  // namespace crosscast::cpu
