#include "kit/expressions/loading_graph.hpp"

namespace crosscast::kit {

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
