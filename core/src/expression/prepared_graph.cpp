#include "expression/prepared_graph.hpp"

#include <algorithm>
#include <utility>

#include "array/array_state.hpp"
#include "crosscast/copy.hpp"
#include "crosscast/creation.hpp"
#include "values/complex.hpp"

namespace crosscast::detail {
namespace {

using Role = Operand::Role;

/// Calls `visit(number, operand, array, dtype)` for each operand that is loaded or stored, with the
/// dtype that the graph has for its elements.
template <class Visit>
void for_each_moved_array(Graph& graph, const Visit& visit) {
  for (const Graph::FlatNode& flat : graph.nodes) {
    const xc_node_kind kind = flat.node->kind;
    if (kind != XC_NODE_LOAD && kind != XC_NODE_STORE) continue;
    const DType dtype = (kind == XC_NODE_LOAD ? flat : graph.nodes[flat.arguments[0]]).node->dtype;
    Operand& operand = graph.operands[flat.number];
    if (operand.array) visit(flat.number, operand, *operand.array, dtype);
  }
}

/// A contiguous array that has no memory, and is never to be given any.
Array placeholder_like(const Array& model, DType dtype) {
  auto storage = std::make_shared<Storage>(state_of(model).storage->device(),
                                           multiply(model.size(), dtype.size(), model.shape()),
                                           ElementBytes{uint8});
  return make_array(
      {std::move(storage), dtype, model.shape(), contiguous_strides(model.shape(), dtype.size())});
}

/// Whether every position gets the same values, and some output can stay constant for that.
bool keeps_a_constant(const Graph& graph) {
  const auto is_scalar_output = [](const Operand& operand) {
    return operand.role == Role::stored && operand.array && operand.array->dtype().lanes() == 1 &&
           !is_complex(operand.array->dtype());
  };
  const auto is_constant = [](const Operand& operand) {
    return operand.array && operand.array->is_constant();
  };
  return std::ranges::all_of(graph.operands, is_scalar_output) &&
         std::ranges::any_of(graph.operands, is_constant);
}

}  // namespace

PreparedGraph::PreparedGraph(Graph graph, DeviceState& device) {
  if (keeps_a_constant(graph)) {
    shrink_to_one_position(graph);
  } else {
    const AliasAnalysis aliases(graph);
    add_temporaries(graph, aliases);
    if (aliases.checks_first())
      checks_ = std::make_unique<GraphRunner>(graph.without_stores(), device);
  }
  runner_ = std::make_unique<GraphRunner>(std::move(graph), device);
}

void PreparedGraph::add_temporaries(Graph& graph, const AliasAnalysis& aliases) {
  for_each_moved_array(
      graph, [&](std::size_t k, const Operand& operand, Array& array, DType dtype) {
        if (!aliases.takes_temporary(k)) return;
        const Array temporary = empty_like(array, dtype);
        const bool is_input = operand.role == Role::loaded;
        const Plan plan =
            is_input ? Plan(array, temporary)
                     : Plan(temporary, array, {.mode = operand.mode, .all_or_nothing = true});
        (is_input ? copies_before_ : copies_after_).emplace_back([plan] { plan.run(); });
        array = temporary;
      });
}

void PreparedGraph::shrink_to_one_position(Graph& graph) {
  std::ranges::fill(graph.shape, 1);
  for_each_moved_array(graph, [&](std::size_t, const Operand& operand, Array& array, DType dtype) {
    const Array element = empty(array.device(), graph.shape, dtype);
    copies_after_.emplace_back([element, output = array, mode = operand.mode] {
      const Scalar value = element.get(unravel(0, element.shape()));
      copy(constant(output.device(), {}, value), output, {.mode = mode});
    });
    array = element;
  });
}

GraphRunner::Description PreparedGraph::describe(Graph graph, DeviceState& device) {
  const AliasAnalysis aliases(graph);
  for_each_moved_array(graph, [&](std::size_t k, const Operand&, Array& array, DType dtype) {
    if (aliases.takes_temporary(k)) array = placeholder_like(array, dtype);
  });
  return GraphRunner(std::move(graph), device).describe();
}

void PreparedGraph::offer_memo() {
  if (checks_) checks_->offer_memo();
  runner_->offer_memo();
}

bool PreparedGraph::refresh_constants() {
  return (!checks_ || checks_->refresh_constants()) && runner_->refresh_constants();
}

void PreparedGraph::evaluate() {
  start();
  if (checks_) checks_->evaluate();
  runner_->evaluate();
  for (const auto& copy : copies_after_) copy();
}

GraphRunner& PreparedGraph::start() {
  for (const auto& copy : copies_before_) copy();
  return *runner_;
}

}  // namespace crosscast::detail
