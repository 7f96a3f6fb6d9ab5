#include "expression/graph.hpp"

#include <algorithm>
#include <set>

#include "array/array_state.hpp"
#include "crosscast/error.hpp"
#include "function/function_state.hpp"
#include "values/complex.hpp"
#include "values/names.hpp"

namespace crosscast::detail {
namespace {

using Role = Operand::Role;

/// Broadcasts, and gives each axis of length one the stride zero, so that equal views look equal.
Array broadcast_view(const Array& array, const Dims& shape) {
  ArrayView view = state_of(array);
  view.shape = view.strides = shape;
  for (std::size_t axis = 0; axis < shape.size(); ++axis) {
    view.strides[axis] = broadcast_stride(array.shape(), array.byte_strides(), shape, axis);
  }
  return make_array(std::move(view));
}

Dims strides_of_index(std::optional<int> axis, const Dims& shape) {
  Dims strides = contiguous_strides(shape, 1);
  if (!axis) return strides;
  const std::size_t counted = resolve_axis(*axis, shape);
  for (std::size_t k = 0; k < shape.size(); ++k) strides[k] = k == counted ? 1 : 0;
  return strides;
}

Operand operand_of(const Counter& counter, const Dims& shape) {
  Dims strides = shape;
  for (std::size_t axis = 0; axis < shape.size(); ++axis) {
    strides[axis] = broadcast_stride(counter.shape, counter.strides, shape, axis);
  }
  return {Role::index, std::nullopt, strides, counter.origin};
}

Operand operand_of(const Node& node, const Dims& shape) {
  if (node.counter) return operand_of(*node.counter, shape);
  if (!node.array) return {Role::index, std::nullopt, strides_of_index(node.axis, shape)};
  if (node.kind == XC_NODE_LOAD) return {Role::loaded, broadcast_view(*node.array, shape)};
  return {Role::read_whole, node.array};
}

}  // namespace

bool Graph::can_fail() const {
  return std::ranges::any_of(nodes, [](const FlatNode& flat) {
    const Node& node = *flat.node;
    if (node.kind == XC_NODE_SUBSCRIPT) return true;
    return node.converts() && detail::can_fail(node.arguments[0]->dtype, node.dtype, node.mode);
  });
}

bool Graph::has_side_effects() const {
  return std::ranges::count(operands, Role::written_whole, &Operand::role) != 0;
}

DTypeSet Graph::dtypes() const {
  DTypeSet set;
  for (const FlatNode& flat : nodes) {
    if (flat.node->dtype.is_builtin()) set.set(flat.node->dtype.id());
  }
  return set;
}

Graph Graph::without_stores() const {
  Graph checks = *this;
  std::erase_if(checks.nodes,
                [](const FlatNode& flat) { return flat.node->kind == XC_NODE_STORE; });
  std::erase_if(checks.operands,
                [](const Operand& operand) { return operand.role == Role::stored; });
  return checks;
}

std::string Graph::function_names(const FunctionState* other) const {
  std::set<std::string> names;
  if (other != nullptr) names.insert(other->name());
  for (const FlatNode& flat : nodes) {
    if (flat.node->function) names.insert(flat.node->function->name());
  }
  return join(std::vector(names.begin(), names.end()));
}

NodePointer constant_node(const Array& constant) {
  const ArrayState& array = state_of(constant);
  return scalar_node(read_first(array).to_scalar(array.runtime()));
}

std::int64_t GraphBuilder::add(const NodePointer& root) {
  constexpr std::size_t max_nodes = 1'000'000;
  // Depth first, on a stack of its own, since an expression may be very deep.
  struct Visit {
    const NodePointer* node;
    std::size_t next_argument = 0;
  };
  std::vector<Visit> path{{&root}};
  while (!path.empty()) {
    const NodePointer& node = *path.back().node;
    const std::size_t next = path.back().next_argument++;
    if (numbers_.size() + path.size() > max_nodes) {
      throw Error(ErrorCode::invalid_argument, "the expression has more than " +
                                                   std::to_string(max_nodes) +
                                                   " nodes; evaluate it in parts");
    }
    if (next == 0 && numbers_.contains(node)) {
      path.pop_back();
    } else if (next < node->arguments.size()) {
      path.push_back({&node->arguments[next]});
    } else {
      numbers_.emplace(node, add_one(node));
      path.pop_back();
    }
  }
  return numbers_.at(root);
}

std::int64_t GraphBuilder::add_one(const NodePointer& node) {
  Graph::FlatNode flat{node, {}, node->number};
  for (const NodePointer& argument : node->arguments)
    flat.arguments.push_back(numbers_.at(argument));

  if (node->kind == XC_NODE_LOAD && node->array && node->array->is_constant() &&
      !is_complex(node->dtype)) {
    flat.node = constant_node(*node->array);
    graph_.constants.emplace(graph_.nodes.size(), *node->array);
  } else if (node->array || node->kind == XC_NODE_INDEX) {
    flat.number = operand_for(*node);
  }

  // Merging scalars that happen to be equal would make the kernel depend on their values.
  if (flat.node->kind == XC_NODE_SCALAR || (node->function && node->function->has_side_effects())) {
    return append(std::move(flat));
  }
  const void* what = node->operation;
  if (node->function) what = node->function.get();
  const auto [found, is_new] = equals_.try_emplace(
      {node->kind, node->dtype.id(), flat.arguments, flat.number, node->mode, what}, 0);
  if (is_new) found->second = append(std::move(flat));
  return found->second;
}

std::int64_t GraphBuilder::append(Graph::FlatNode flat) {
  graph_.nodes.push_back(std::move(flat));
  return std::ssize(graph_.nodes) - 1;
}

std::int64_t GraphBuilder::operand_for(const Node& node) {
  Operand operand = operand_of(node, graph_.shape);
  ViewKey key{false, nullptr, operand.index_origin, 0, {}, operand.index_strides};
  if (operand.array) {
    const ArrayState& view = state_of(*operand.array);
    key = {operand.is_whole(), view.storage.get(), view.offset,
           view.dtype.id(),    view.shape,         view.strides};
  }
  const auto [found, is_new] = operand_numbers_.try_emplace(key, std::ssize(graph_.operands));
  if (is_new) graph_.operands.push_back(std::move(operand));
  if (node.writes) graph_.operands[found->second] = {Role::written_whole, node.array};
  return found->second;
}

void GraphBuilder::store(std::int64_t value, const Array& destination, Mode mode) {
  append({make_node({.kind = XC_NODE_STORE, .dtype = DType(0)}),
          {value},
          std::ssize(graph_.operands)});
  graph_.operands.push_back({Role::stored, broadcast_view(destination, graph_.shape), {}, 0, mode});
}

std::size_t GraphBuilder::attach(Role role, const Array& array) {
  Operand& operand = graph_.operands.emplace_back(Operand{role, array});
  if (!operand.is_whole()) operand.array = broadcast_view(array, graph_.shape);
  return graph_.operands.size() - 1;
}

std::size_t GraphBuilder::attach(const Counter& counter) {
  graph_.operands.push_back(operand_of(counter, graph_.shape));
  return graph_.operands.size() - 1;
}

}  // namespace crosscast::detail
