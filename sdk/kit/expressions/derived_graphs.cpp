#include "kit/expressions/derived_graphs.hpp"

namespace crosscast::kit {

GraphVariant::GraphVariant(const xc_graph& graph, const xc_operand& last,
                           const std::vector<int>& order)
    : graph_(graph), layout_(*graph.layout) {
  layout_.extents = reordered(layout_.extents, order);
  layout_.index_strides = reordered(layout_.index_strides, order);
  for (const xc_operand* operand : std::span(graph.operands, graph.operand_count))
    operands_.push_back(*operand);
  operands_.push_back(last);
  for (xc_operand& operand : operands_) {
    operand.strides = reordered(operand.strides, order);
    operand_list_.push_back(&operand);
  }
  graph_.layout = &layout_;
  graph_.operand_count = std::ssize(operands_);
  graph_.operands = operand_list_.data();
}

const std::int64_t* GraphVariant::reordered(const std::int64_t* values,
                                            const std::vector<int>& order) {
  if (values == nullptr || order.empty()) return values;
  std::vector<std::int64_t>& list = lists_.emplace_back();
  for (const int axis : order) list.push_back(values[axis]);
  return list.data();
}

// It cannot fail, so its layout needs no index.
LoadingGraph::LoadingGraph(const xc_operand& operand, std::span<const std::int64_t> extents)
    : operand_(operand),
      node_{.kind = XC_NODE_LOAD, .dtype = operand.dtype},
      layout_{.rank = std::ssize(extents), .extents = extents.data()},
      graph_{.layout = &layout_,
             .operand_count = 1,
             .operands = &operands_,
             .node_count = 1,
             .nodes = &nodes_} {}

}  // namespace crosscast::kit
