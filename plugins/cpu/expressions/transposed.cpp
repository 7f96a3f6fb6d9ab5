#include "expressions/transposed.hpp"

#include <algorithm>
#include <cstring>
#include <numeric>
#include <span>
#include <utility>
#include <vector>

#include "expressions/frame.hpp"
#include "transposition.hpp"

namespace crosscast::cpu {
namespace {

constexpr std::int64_t shortest_side = 256;
/// Results wait in a slab that stays in the second-level cache, in rows of so many bytes at most.
constexpr std::int64_t slab_bytes = 128 << 10;
constexpr std::int64_t slab_row_bytes = 2 << 10;

/// The axis along which the inputs are contiguous, if none is along the last. Otherwise -1.
std::int64_t axis_of_inputs(const xc_graph& graph) {
  const xc_layout& layout = *graph.layout;
  const std::int64_t last = layout.rank - 1;
  std::int64_t axis = -1;
  for (const xc_node* node : std::span(graph.nodes, graph.node_count - 1)) {
    if (node->kind == XC_NODE_STORE) return -1;
    if (node->kind != XC_NODE_LOAD) continue;
    const xc_operand& input = *graph.operands[node->number];
    if (input.strides[last] == 0) continue;
    const std::int64_t densest = densest_axis(layout, input.strides);
    if (densest == last || (axis >= 0 && densest != axis) ||
        input.strides[densest] != element_size(input.dtype))
      return -1;
    axis = densest;
  }
  return axis;
}

/// The graph without its store, and with one axis in the place of the last.
sdk::detail::GraphVariant with_last_axis(xc_graph graph, std::int64_t axis) {
  std::vector<int> order(graph.layout->rank);
  std::iota(order.begin(), order.end(), 0);
  std::swap(order[axis], order.back());
  --graph.node_count;
  return {graph, nullptr, order};
}

/// Computes a tile row by row. Returns false if a value does not fit.
bool fill_slab(const BlockedProgram& blocked, Frame& frame, const Block& tile,
               const DestinationGrid& slab) {
  Tile one_row = *tile.tile;
  one_row.extents[tile.row_axis] = 1;
  const Block block{tile.layout, &one_row, tile.row_axis, 1, tile.columns};
  bool fit = true;
  for (std::int64_t row = 0; row < tile.rows; ++row, ++one_row.corner[tile.row_axis]) {
    for (const Step& step : blocked.program.steps) {
      if (step.kind != Step::Kind::load || step.is_per_row) continue;
      const SourceGrid input = block.grid<const std::byte>(*step.operand);
      if (input.column_stride == step.size) prefetch(input.at(1, 0), tile.columns * step.size);
    }
    // A later row may have a misfit with a smaller index.
    fit = frame.run(block) && fit;
    if (fit) std::memcpy(slab.at(row, 0), frame.result(), tile.columns * slab.column_stride);
  }
  return fit;
}

}  // namespace

std::optional<xc_status> evaluate_transposed(const xc_graph& graph, const Resources& resources,
                                             const Program::FindFunction& find_function) {
  const xc_node& store = *graph.nodes[graph.node_count - 1];
  const std::int64_t last = graph.layout->rank - 1;
  if (last == 0 || store.kind != XC_NODE_STORE) return std::nullopt;
  const std::int64_t axis = axis_of_inputs(graph);
  const xc_dtype dtype = graph.operands[store.number]->dtype;
  if (axis < 0 || !sdk::is_builtin(dtype) ||
      graph.operands[store.number]->strides[last] != element_size(dtype) ||
      std::min(graph.layout->extents[axis], graph.layout->extents[last]) < shortest_side) {
    return std::nullopt;
  }

  const sdk::detail::GraphVariant swapped = with_last_axis(graph, axis);
  const xc_layout& layout = *swapped.graph().layout;
  const Copier copier(resources, dtype, dtype, XC_MODE_UNCHECKED);
  const std::int64_t size = element_size(dtype);
  const std::int64_t width = band_width(copier.converter);
  const std::int64_t length = std::min(
      {slab_row_bytes / size, slab_bytes / (width * size), layout.extents[last] & -cache_line});
  const BlockedProgram blocked(
      swapped.graph(), resources, find_function,
      {.nodes = {store.arguments[0]}, .is_in_order = true, .area = length});

  AxisValues shape;
  shape.fill(1);
  shape[axis] = width;
  shape[last] = length;
  const Tiling tiles(extents_of(layout), shape);
  FirstFailedCast failure;
  blocked.parallel_for(tiles.size(), [&](std::int64_t begin, std::int64_t end) {
    Frame frame(blocked, failure);
    // Rows that lie a line further apart do not crowd into a few sets of the cache.
    const Buffer memory(width, length * size + cache_line);
    const DestinationGrid slab{memory.data(), length * size + cache_line, size};
    tiles.for_each(begin, end, [&](const Tile& corner) {
      const Block tile{&layout, &corner, axis, corner.extents[axis], corner.extents[last]};
      if (!fill_slab(blocked, frame, tile, slab)) return;
      const DestinationGrid output = tile.grid<std::byte>(*swapped.graph().operands[store.number]);
      transpose_band(copier,
                     {{slab.first, size, slab.row_stride},
                      {output.first, output.column_stride, size},
                      tile.columns,
                      tile.rows,
                      /*is_first=*/true,
                      tile.rows},
                     blocked.stores);
    });
    if (blocked.stores == Stores::streamed) finish_streaming();
  });
  return conclude(graph, failure);
}

}  // namespace crosscast::cpu
