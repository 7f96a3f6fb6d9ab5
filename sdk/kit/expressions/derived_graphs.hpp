// Graphs that the kit makes for itself.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "crosscast/abi_expressions.h"

namespace crosscast::kit {

/// A graph with one more operand, and perhaps with its axes in another order.
class GraphVariant {
 public:
  /// Axis k is the graph's axis `order[k]`, if an order is given.
  GraphVariant(const xc_graph& graph, const xc_operand& last, const std::vector<int>& order = {});
  GraphVariant(const GraphVariant&) = delete;
  GraphVariant& operator=(const GraphVariant&) = delete;
  ~GraphVariant() = default;

  const xc_graph& graph() const { return graph_; }
  xc_operand& last_operand() { return operands_.back(); }

 private:
  const std::int64_t* reordered(const std::int64_t* values, const std::vector<int>& order);

  xc_graph graph_;
  xc_layout layout_;
  std::vector<std::vector<std::int64_t>> lists_;
  std::vector<xc_operand> operands_;
  std::vector<const xc_operand*> operand_list_;
};

/// The graph that loads one operand, by which partial results are reduced as any array is.
class LoadingGraph {
 public:
  /// The operand's strides and the extents must outlive this.
  LoadingGraph(const xc_operand& operand, std::span<const std::int64_t> extents);
  LoadingGraph(const LoadingGraph&) = delete;
  LoadingGraph& operator=(const LoadingGraph&) = delete;
  ~LoadingGraph() = default;

  const xc_graph& graph() const { return graph_; }

 private:
  xc_operand operand_;
  xc_node node_;
  xc_layout layout_;
  const xc_operand* operands_ = &operand_;
  const xc_node* nodes_ = &node_;
  xc_graph graph_;
};

}  // namespace crosscast::kit
