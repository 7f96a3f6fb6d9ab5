// Each block is folded, then the blocks of each group, then the groups. A thread takes whole
// groups, so the result does not depend on how they were shared out.
#include "algorithms/reduce.hpp"

#include <algorithm>
#include <stdexcept>

#include "buffer.hpp"
#include "expressions/frame.hpp"

namespace crosscast::cpu {
namespace {

constexpr std::int64_t blocks_per_group = 16;

}  // namespace

xc_status reduce(const BlockedProgram& blocked, const Combiner& combiner, std::byte* result) {
  if (!blocked.program.result) throw std::invalid_argument("a reduction's graph has no value");
  const std::size_t last_step = *blocked.program.result;
  const std::int64_t size = combiner.size();
  const std::int64_t groups = divide_up(blocked.blocks.size(), blocks_per_group);
  const Buffer group_totals(groups, size);
  FirstFailedCast failure;

  blocked.parallel_for(groups, [&](std::int64_t begin, std::int64_t end) {
    Frame frame(blocked, failure);
    const Buffer block_totals(blocks_per_group, size);
    const Buffer scratch(
        Combiner::scratch_count(std::max(blocked.blocks.largest().size(), blocks_per_group)), size);
    for (std::int64_t group = begin; group < end; ++group) {
      const std::int64_t first = group * blocks_per_group;
      std::int64_t done = 0;
      blocked.blocks.for_each(first, std::min(first + blocks_per_group, blocked.blocks.size()),
                              [&](const Block& block) {
                                if (!frame.run(block)) return;
                                combiner.fold(frame.values(last_step), block.size(), scratch.data(),
                                              block_totals.data() + done++ * size);
                              });
      if (failure.found()) continue;
      combiner.fold(block_totals.data(), done, scratch.data(), group_totals.data() + group * size);
    }
  });

  if (!failure.found()) {
    const DefaultFloatEnvironment environment;
    const Buffer scratch(Combiner::scratch_count(groups), size);
    combiner.fold(group_totals.data(), groups, scratch.data(), result);
  }
  return conclude(blocked.graph, failure);
}

}  // namespace crosscast::cpu
