#include "expression/node.hpp"

#include <utility>

#include "values/conversions.hpp"

namespace crosscast::detail {
namespace {

struct OwnedNode : Node {
  OwnedNode* next_to_free = nullptr;
};

/// Deleting a node may release its arguments, which then wait here for their turn.
void free_without_recursion(OwnedNode* node) {
  thread_local OwnedNode* waiting = nullptr;
  thread_local bool is_freeing = false;
  node->next_to_free = std::exchange(waiting, node);
  if (std::exchange(is_freeing, true)) return;
  while (waiting != nullptr) delete std::exchange(waiting, waiting->next_to_free);
  is_freeing = false;
}

/// Whether these are all the lanes of one vector, in order.
bool are_unpacked(const Nodes& lanes) {
  for (std::int64_t k = 0; k < std::ssize(lanes); ++k) {
    const Node& lane = *lanes[k];
    if (lane.kind != XC_NODE_LANE || lane.number != k || lane.arguments != lanes[0]->arguments) {
      return false;
    }
  }
  return lanes[0]->arguments[0]->dtype.lanes() == std::ssize(lanes);
}

}  // namespace

NodePointer make_node(Node node) {
  return {new OwnedNode{std::move(node)}, free_without_recursion};
}

NodePointer scalar_node(Scalar value) {
  const std::uint64_t bits = value.dtype() == bool_ && value.bits() != 0 ? 1 : value.bits();
  return make_node({.kind = XC_NODE_SCALAR, .dtype = value.dtype(), .bits = bits});
}

NodePointer cast_node(const NodePointer& node, DType dtype, Mode mode) {
  if (node->dtype == dtype) return node;
  return make_node({.kind = XC_NODE_CAST, .dtype = dtype, .arguments = {node}, .mode = mode});
}

NodePointer round_node(const NodePointer& node, DType dtype, Mode mode, const Rounding& rounding,
                       Counter draw_numbers) {
  if (canonical_rounding(node->dtype, dtype, mode, rounding) == Rounding())
    return cast_node(node, dtype, mode);
  Nodes arguments{node};
  if (rounding.is_stochastic()) {
    arguments.insert(arguments.end(),
                     {scalar_node(rounding.seed()), counter_node(std::move(draw_numbers))});
  }
  return make_node({.kind = XC_NODE_ROUND,
                    .dtype = dtype,
                    .arguments = std::move(arguments),
                    .number = rounding.id(),
                    .mode = mode});
}

NodePointer counter_node(Counter counter) {
  return make_node({.kind = XC_NODE_INDEX,
                    .dtype = int64,
                    .counter = std::make_shared<const Counter>(std::move(counter))});
}

Nodes unpack(const NodePointer& node) {
  if (node->dtype.lanes() == 1) return {node};
  Nodes lanes;
  for (int k = 0; k < node->dtype.lanes(); ++k) {
    lanes.push_back(make_node({.kind = XC_NODE_LANE,
                               .dtype = node->dtype.lane_dtype(),
                               .arguments = {node},
                               .number = k}));
  }
  return lanes;
}

NodePointer pack(const Nodes& lanes) {
  if (lanes.size() == 1) return lanes[0];
  if (are_unpacked(lanes)) return lanes[0]->arguments[0];
  return make_node({.kind = XC_NODE_PACK,
                    .dtype = vector_dtype(lanes[0]->dtype, static_cast<int>(lanes.size())),
                    .arguments = lanes});
}

}  // namespace crosscast::detail
