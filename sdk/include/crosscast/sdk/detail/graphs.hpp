// What the CPU plugin and the kit both need of an expression's graph.
#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <vector>

#include "crosscast/abi_expressions.h"
#include "crosscast/sdk/dtype_table.hpp"

namespace crosscast::sdk::detail {

/// The bytes of an element, which may be a short vector. Zero for the dtype of no value.
inline int element_size(xc_dtype dtype) {
  return dtype == 0
             ? 0
             : format_of(XC_LANE_DTYPE(dtype)).size() * static_cast<int>(XC_LANE_COUNT(dtype));
}

inline bool writes_through_pointer(const xc_node* node) {
  return node->kind == XC_NODE_CALL &&
         std::ranges::count(std::span(node->function->passing, node->function->parameter_count),
                            xc_passing{XC_BY_POINTER}) != 0;
}

/// A graph with its axes in another order, or with one more operand, or both.
class GraphVariant {
 public:
  /// Axis k is the graph's axis `order[k]`, unless the order is empty. `last` may be null.
  GraphVariant(const xc_graph& graph, const xc_operand* last, const std::vector<int>& order = {})
      : graph_(graph), layout_(*graph.layout) {
    layout_.extents = reordered(layout_.extents, order);
    layout_.index_strides = reordered(layout_.index_strides, order);
    for (const xc_operand* operand : std::span(graph.operands, graph.operand_count))
      operands_.push_back(*operand);
    if (last != nullptr) operands_.push_back(*last);
    for (xc_operand& operand : operands_) {
      operand.strides = reordered(operand.strides, order);
      operand_list_.push_back(&operand);
    }
    graph_.layout = &layout_;
    graph_.operand_count = std::ssize(operands_);
    graph_.operands = operand_list_.data();
  }
  GraphVariant(const GraphVariant&) = delete;
  GraphVariant& operator=(const GraphVariant&) = delete;
  ~GraphVariant() = default;

  const xc_graph& graph() const { return graph_; }
  xc_operand& last_operand() { return operands_.back(); }

 private:
  const std::int64_t* reordered(const std::int64_t* values, const std::vector<int>& order) {
    if (values == nullptr || order.empty()) return values;
    std::vector<std::int64_t>& list = lists_.emplace_back();
    for (const int axis : order) list.push_back(values[axis]);
    return list.data();
  }

  xc_graph graph_;
  xc_layout layout_;
  std::vector<std::vector<std::int64_t>> lists_;
  std::vector<xc_operand> operands_;
  std::vector<const xc_operand*> operand_list_;
};

}  // namespace crosscast::sdk::detail
