#include "expressions/row_gather.hpp"

#include <algorithm>
#include <cstring>
#include <span>
#include <string_view>
#include <vector>

#include "expressions/frame.hpp"

namespace crosscast::cpu {
namespace {

/// How much each node's value grows from one column to the next, where that is always the same.
std::vector<std::optional<std::int64_t>> column_steps(const xc_graph& graph,
                                                      std::int64_t node_count) {
  const std::int64_t last = graph.layout->rank - 1;
  std::vector<std::optional<std::int64_t>> steps;
  for (const xc_node* node : std::span(graph.nodes, node_count)) {
    const std::span arguments(node->arguments, node->argument_count);
    std::optional<std::int64_t> step;
    if (node->kind == XC_NODE_LOAD || node->kind == XC_NODE_INDEX) {
      const std::int64_t stride = graph.operands[node->number]->strides[last];
      if (node->kind == XC_NODE_INDEX || stride == 0) step = stride;
    } else if (node->kind == XC_NODE_APPLY && node->operation == std::string_view("add") &&
               node->dtype == XC_INT64 && steps[arguments[0]] == 0) {
      step = steps[arguments[1]];
    } else if (node->kind != XC_NODE_CALL &&
               std::ranges::all_of(arguments,
                                   [&](std::int64_t argument) { return steps[argument] == 0; })) {
      step = 0;
    }
    steps.push_back(step);
  }
  return steps;
}

}  // namespace

std::optional<xc_status> gather_rows(const xc_graph& graph, const Resources& resources,
                                     const Program::FindFunction& find_function) {
  const std::int64_t last = graph.layout->rank - 1;
  const std::int64_t gather_number = graph.node_count - 2;
  if (last < 1 || gather_number < 0 || graph.nodes[gather_number]->kind != XC_NODE_GATHER)
    return std::nullopt;
  const xc_node& gather = *graph.nodes[gather_number];
  const xc_node& store = *graph.nodes[gather_number + 1];
  if (store.kind != XC_NODE_STORE || store.arguments[0] != gather_number) return std::nullopt;

  const xc_operand& source = *graph.operands[graph.nodes[gather.arguments[0]]->number];
  const xc_operand& destination = *graph.operands[store.number];
  const std::int64_t size = element_size(gather.dtype);
  const std::int64_t place_node = gather.arguments[1];
  if (place_node != gather_number - 1 || destination.strides[last] != size ||
      column_steps(graph, gather_number)[place_node] != 1) {
    return std::nullopt;
  }

  xc_layout of_rows = *graph.layout;
  of_rows.rank = last;
  xc_graph places = graph;
  places.layout = &of_rows;
  places.node_count = gather_number;
  const std::int64_t row_size = graph.layout->extents[last] * size;
  // Blocks of long rows are small, so that there are some for every thread.
  const BlockedProgram blocked(
      places, resources, find_function,
      {.nodes = {place_node}, .area = row_size > 4 * cache_line ? cache_line : 0});
  const std::int64_t traffic = 2 * position_count(*graph.layout) * size;
  const std::int64_t rows_ahead = row_size > cache_line ? 4 : 24;

  FirstFailedCast failure;
  resources.parallel_for(blocked.blocks.size(), traffic, [&](std::int64_t begin, std::int64_t end) {
    Frame frame(blocked, failure);
    blocked.blocks.for_each(begin, end, [&](const Block& block) {
      if (!frame.run(block)) return;
      const auto* starts = reinterpret_cast<const std::int64_t*>(frame.result());
      const auto row_at = [&](std::int64_t k) { return first_byte(source) + starts[k] * size; };
      const DestinationGrid to = block.grid<std::byte>(destination);
      for (std::int64_t k = 0, i = 0; i < block.rows; ++i) {
        for (std::int64_t j = 0; j < block.columns; ++j, ++k) {
          prefetch(row_at(std::min(k + rows_ahead, block.size() - 1)),
                   std::min(row_size, 4 * cache_line));
          std::memcpy(to.at(i, j), row_at(k), row_size);
        }
      }
    });
  });
  return conclude(graph, failure);
}

}  // namespace crosscast::cpu
