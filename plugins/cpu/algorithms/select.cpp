// One pass counts what each group of blocks selects, which says where its values go in a second.
#include "algorithms/select.hpp"

#include <algorithm>
#include <cstring>
#include <numeric>
#include <vector>

#include "buffer.hpp"
#include "crosscast/sdk/plugin.hpp"
#include "expressions/frame.hpp"

namespace crosscast::cpu {
namespace {

constexpr std::int64_t blocks_per_group = 16;

/// Of at most a block of bools.
std::int64_t count_true(const std::byte* mask, std::int64_t count) {
  std::uint16_t total = 0;
  for (std::int64_t i = 0; i < count; ++i) total += std::to_integer<std::uint8_t>(mask[i]);
  return total;
}

/// Gives how many it has selected. It may write as many as there are.
template <class Word>
std::int64_t pack(const std::byte* mask, const std::byte* input, std::int64_t count,
                  std::byte* output) {
  const auto* values = reinterpret_cast<const Word*>(input);
  auto* next = reinterpret_cast<Word*>(output);
  const auto take = [&](std::int64_t i) {
    *next = values[i];
    next += std::to_integer<std::uint8_t>(mask[i]);
  };
  constexpr std::int64_t chunk = 16;
  std::int64_t done = 0;
  for (; done + chunk <= count; done += chunk) {
    std::uint64_t halves[2];
    std::memcpy(halves, mask + done, chunk);
    if ((halves[0] | halves[1]) == 0) continue;
    if ((halves[0] & halves[1]) == 0x0101'0101'0101'0101) {
      next = std::copy_n(values + done, chunk, next);
      continue;
    }
#pragma GCC unroll 16
    for (std::int64_t i = 0; i < chunk; ++i) take(done + i);
  }
  for (; done < count; ++done) take(done);
  return next - reinterpret_cast<Word*>(output);
}

auto pack_for(std::int64_t size) {
  if (size == 1) return &pack<std::uint8_t>;
  if (size == 2) return &pack<std::uint16_t>;
  return size == 4 ? &pack<std::uint32_t> : &pack<std::uint64_t>;
}

/// Calls `make()` on each thread, and what that gives on `(group, frame, block)`.
template <class Make>
void for_each_block(const BlockedProgram& blocked, FirstFailedCast& failure, const Make& make) {
  const std::int64_t blocks = blocked.blocks.size();
  blocked.parallel_for(
      divide_up(blocks, blocks_per_group), [&](std::int64_t begin, std::int64_t end) {
        Frame frame(blocked, failure);
        auto visit = make();
        for (std::int64_t group = begin; group < end; ++group) {
          const std::int64_t first = group * blocks_per_group;
          blocked.blocks.for_each(first, std::min(first + blocks_per_group, blocks),
                                  [&](const Block& block) {
                                    if (frame.run(block)) visit(group, frame, block);
                                  });
        }
      });
}

}  // namespace

xc_status select(const xc_selection& request, const Resources& resources,
                 const Program::FindFunction& find_function) {
  const xc_graph& graph = *request.graph;
  const BlockedProgram both(
      graph, resources, find_function,
      {.nodes = {request.mask_node, request.value_node}, .is_in_order = true});
  xc_graph of_mask = graph;
  of_mask.node_count = request.mask_node + 1;
  const BlockedProgram mask(
      of_mask, resources, find_function,
      {.nodes = {request.mask_node}, .is_in_order = true, .area = both.block_size.area});

  FirstFailedCast failure;
  std::vector<std::int64_t> bounds(divide_up(both.blocks.size(), blocks_per_group) + 1);
  // Both passes need the same blocks. A mask that goes by single rows has smaller ones by itself.
  for_each_block(mask.block_size.area == both.block_size.area ? mask : both, failure, [&] {
    return [&](std::int64_t group, const Frame& frame, const Block& block) {
      bounds[group + 1] += count_true(frame.result(), block.size());
    };
  });
  if (failure.found()) return conclude(graph, failure);
  std::partial_sum(bounds.begin(), bounds.end(), bounds.begin());
  if (bounds.back() != request.destination_count) {
    throw sdk::Failure(XC_FAILED, "the mask changed while it was in use");
  }

  const std::int64_t size = element_size(request.destination->dtype);
  std::vector<std::int64_t> next = bounds;
  for_each_block(both, failure, [&] {
    return [&, pack = pack_for(size), packed = Buffer(both.block_size.area, size)](
               std::int64_t group, const Frame& frame, const Block& block) {
      const std::int64_t room = bounds[group + 1] - next[group];
      const std::int64_t count =
          std::min(pack(frame.result(0), frame.result(1), block.size(), packed.data()), room);
      std::memcpy(first_byte(*request.destination) + next[group] * size, packed.data(),
                  count * size);
      next[group] += count;
    };
  });
  return conclude(graph, failure);
}

}  // namespace crosscast::cpu
