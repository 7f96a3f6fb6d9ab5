// The search for the position of each extreme. Blocks come in the order of their positions, so a
// later value must beat an earlier one to replace it.
#include <algorithm>
#include <cstring>
#include <span>
#include <utility>

#include "algorithms/reduce.hpp"
#include "algorithms/result_tiles.hpp"
#include "crosscast/sdk/plugin.hpp"
#include "simd/search.hpp"

namespace crosscast::cpu {
namespace {

/// A state has all the positions, and then room for as many values of the widest dtype.
constexpr std::int64_t state_size = 2 * sizeof(std::int64_t);

Extremes extremes_in(std::byte* state, std::int64_t count) {
  return {state + count * sizeof(std::int64_t), reinterpret_cast<std::int64_t*>(state)};
}

/// An accumulator for ResultTiles.
class Search {
 public:
  Search(const ResultTiles& tiles, const Combiner& combiner, SearchKernels kernels,
         std::int64_t axis)
      : tiles_(tiles),
        combiner_(combiner),
        kernels_(kernels),
        axis_(axis),
        best_(tiles.most_results(), state_size),
        of_block_(tiles.most_results(), state_size),
        scratch_(Combiner::scratch_count(tiles.largest_block()), combiner.size()) {}

  void take(const Block& block, const std::byte* values) {
    const std::int64_t count = tiles_.results_of(block);
    const std::int64_t first = block.tile->corner[axis_];
    const Extremes best = extremes_in(best_.data(), count);
    const bool is_first = !std::exchange(has_started_, true);
    if (tiles_.joins_columns() && count == 1 && !is_first) {
      // Few blocks have a new extreme, and only those need be searched for its position.
      const Extremes found = extremes_in(of_block_.data(), 1);
      combiner_.fold_rows(values, 1, block.columns, scratch_.data(),
                          static_cast<std::byte*>(found.values));
      found.positions[0] = -1;
      kernels_.merge(best, found, 1);
      if (best.positions[0] < 0) kernels_.rows(values, 1, block.columns, first, best);
      return;
    }
    if (tiles_.joins_columns()) {
      const Extremes found = is_first ? best : extremes_in(of_block_.data(), count);
      kernels_.rows(values, block.rows, block.columns, first, found);
      if (!is_first) kernels_.merge(best, found, count);
      return;
    }

    const std::int64_t row_size = count * combiner_.size();
    const std::int64_t rows = block.size() / count;
    if (is_first) {
      std::memcpy(best.values, values, row_size);
      std::fill_n(best.positions, count, first);
    }
    constexpr std::int64_t many_rows = 32;
    if (rows >= many_rows) {
      combiner_.fold_columns(values, rows, count, scratch_.data(), of_block_.data());
      return kernels_.improve_columns(best, of_block_.data(), values, rows, count, first);
    }
    for (std::int64_t row = is_first ? 1 : 0; row < rows; ++row) {
      kernels_.improve(best, values + row * row_size, first + row, count);
    }
  }

  const std::byte* finish(std::int64_t /*count*/) {
    has_started_ = false;
    return best_.data();
  }

  const std::byte* merge(std::byte* states, std::int64_t count) const {
    for (std::int64_t part = 1; part < tiles_.parts(); ++part) {
      kernels_.merge(extremes_in(states, count),
                     extremes_in(states + part * count * state_size, count), count);
    }
    return states;
  }

 private:
  const ResultTiles& tiles_;
  const Combiner& combiner_;
  SearchKernels kernels_;
  std::int64_t axis_;
  Buffer best_;
  Buffer of_block_;
  Buffer scratch_;
  bool has_started_ = false;
};

}  // namespace

xc_status find_extremes(const BlockedProgram& blocked, const xc_axis_reduction& request) {
  const xc_graph& graph = blocked.graph;
  const xc_dtype dtype = graph.nodes[graph.node_count - 1]->dtype;
  const std::int64_t target = blocked.resources.target;
  const SearchKernels kernels = search_kernels(target, request.combiner, dtype);

  const std::span strides(request.destination->strides, graph.layout->rank);
  const std::int64_t axis = std::ranges::find(strides, 0) - strides.begin();
  if (kernels.rows == nullptr || std::ranges::count(strides, 0) != 1 ||
      request.positions->strides[axis] != 1) {
    throw sdk::Failure(XC_DECLINED, "the CPU plugin searches only forward along one axis");
  }
  const Combiner combiner(target, request.combiner, dtype, nullptr);
  const ResultTiles tiles(blocked, *request.destination);
  return tiles.reduce(state_size, [&] { return Search(tiles, combiner, kernels, axis); });
}

}  // namespace crosscast::cpu
