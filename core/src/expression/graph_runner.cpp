#include "expression/graph_runner.hpp"

#include <cstring>
#include <span>
#include <utility>

#include "array/element_bytes.hpp"
#include "backend/sink.hpp"
#include "crosscast/error.hpp"
#include "function/function_state.hpp"
#include "function/native_backends.hpp"

namespace crosscast::detail {
namespace {

Error out_of_bounds(const Bounds& bounds, const Dims& index, Scalar value) {
  const Dims element = std::span(index).subspan(bounds.first_index_axis, bounds.index_rank);
  return {ErrorCode::out_of_bounds,
          "index " + to_string(value) + " is out of bounds for axis " +
              std::to_string(bounds.axis) + " of shape " + to_string(bounds.shape) +
              (element.empty() ? "" : "; it is element " + to_string(element) + " of the indices")};
}

}  // namespace

const xc_function* abi_of(const FunctionState* function, const DeviceState& device) {
  if (function == nullptr) return nullptr;
  warn_of_mistyped_backends(*function, device.runtime());
  return function->abi();
}

GraphRunner::GraphRunner(Graph graph, DeviceState& device)
    : runtime_(device.runtime()),
      graph_(std::move(graph)),
      function_names_(graph_.function_names()),
      dispatch_(device, graph_.shape, graph_.operands, graph_.can_fail(), graph_.is_ordered) {
  dispatch_.add_dtypes(graph_.dtypes());
  nodes_.reserve(graph_.nodes.size());
  node_list_.reserve(graph_.nodes.size());
  for (const Graph::FlatNode& flat : graph_.nodes) {
    xc_node& node = nodes_.emplace_back(abi_of(*flat.node));
    node.argument_count = std::ssize(flat.arguments);
    node.arguments = flat.arguments.data();
    node.number = flat.number;
    node.function = abi_of(flat.node->function.get(), device);
    node_list_.push_back(&nodes_.back());
  }
}

bool GraphRunner::refresh_constants() {
  for (const auto& [number, array] : graph_.constants) {
    if (!array.is_constant()) return false;
    nodes_[number].bits = constant_node(array)->bits;
  }
  return true;
}

void GraphRunner::evaluate() {
  const auto call = [this](Binding& binding, xc_sink* sink) -> xc_status {
    return call_plugin(binding.plugin(), &xc_expressions::evaluate, *binding.graph(node_list_),
                       sink);
  };
  check(dispatch_.run({"an expression", "evaluate an expression", function_names_, call}));
}

Request GraphRunner::request_for(const GraphRequest& request, std::string_view functions) const {
  return {request.work, request.action, functions,
          [this, &request](Binding& binding, xc_sink* sink) {
            return request.call(binding, binding.graph(node_list_), sink);
          }};
}

void GraphRunner::run(const GraphRequest& request) {
  check(dispatch_.run(request_for(request, graph_.function_names(request.function))));
}

bool GraphRunner::run_in_place(const GraphRequest& request) {
  const std::optional<Misfit> misfit =
      dispatch_.run_in_place(request_for(request, graph_.function_names(request.function)));
  if (misfit) check(*misfit);
  return misfit.has_value();
}

GraphRunner::Description GraphRunner::describe() const {
  std::string source;
  const auto call = [&](Binding& binding, xc_sink* sink) -> xc_status {
    const xc_expressions& plugin = binding.plugin();
    if (plugin.evaluate == nullptr) return XC_DECLINED;
    Sink text;
    const xc_status status =
        plugin.describe(plugin.context, binding.graph(node_list_), &text, sink);
    source = text.text();
    return status;
  };
  const DeviceState& device =
      dispatch_.rehearse({.action = "describe an expression", .call = call});
  return {&device, std::move(source)};
}

void GraphRunner::check(const Misfit& misfit) const {
  if (!misfit.found()) return;
  const bool names_node = misfit.node >= 0 && misfit.node < std::ssize(nodes_);
  const Node* node = names_node ? graph_.nodes[misfit.node].node.get() : nullptr;
  if (node == nullptr || (!node->converts() && !node->bounds)) {
    throw Error(ErrorCode::backend, "a plugin reported a misfit without the cast that had it");
  }
  ElementBytes value{node->arguments[0]->dtype};
  std::memcpy(value.bytes.data(), misfit.value, value.dtype.size());
  const Dims index = unravel(misfit.index, graph_.shape);
  if (node->bounds) throw out_of_bounds(*node->bounds, index, value.to_scalar(runtime_));
  throw value.misfit_error(runtime_, node->dtype, node->mode, index);
}

}  // namespace crosscast::detail
