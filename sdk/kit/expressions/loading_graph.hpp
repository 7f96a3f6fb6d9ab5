#pragma once

#include <cstdint>
#include <span>

#include "crosscast/abi_expressions.h"

namespace crosscast::kit {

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
