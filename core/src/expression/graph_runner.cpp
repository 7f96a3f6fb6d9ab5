#include "expression/graph_runner.hpp"

#include <cstring>
#include <utility>

#include "backend/sink.hpp"
#include "crosscast/error.hpp"
#include "function/function_state.hpp"
#include "function/native_backends.hpp"

namespace crosscast::detail {

const xc_function* abi_of(const FunctionState* function, const DeviceState& device) {
  if (function == nullptr) return nullptr;
  warn_of_mistyped_backends(*function, device.runtime());
  return function->abi();
}

GraphRunner::GraphRunner(Graph graph, DeviceState& device)
    : graph_(std::move(graph)),
      function_names_(graph_.function_names()),
      dispatch_(device, graph_.shape, graph_.operands, graph_.can_fail()) {
  nodes_.reserve(graph_.nodes.size());
  node_list_.reserve(graph_.nodes.size());
  for (const Graph::FlatNode& flat : graph_.nodes) {
    const Node& node = *flat.node;
    nodes_.push_back(
        {.struct_size = sizeof(xc_node),
         .kind = node.kind,
         .dtype = node.dtype.id(),
         .argument_count = std::ssize(flat.arguments),
         .arguments = flat.arguments.data(),
         .number = flat.number,
         .bits = node.bits,
         .mode = static_cast<xc_mode>(node.mode),
         .element = node.element,
         .operation = node.operation != nullptr ? node.operation->name.data() : nullptr,
         .function = abi_of(node.function.get(), device)});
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
    const xc_expressions& plugin = binding.plugin();
    if (plugin.evaluate == nullptr) return XC_DECLINED;
    return plugin.evaluate(plugin.context, binding.graph(node_list_), sink);
  };
  check(dispatch_.run({"an expression", "evaluate an expression", function_names_, call}));
}

std::vector<std::byte> GraphRunner::reduce(const Combiner& combiner) {
  std::vector<std::byte> results;
  std::vector<std::byte> result(graph_.nodes.back().node->dtype.size());
  const auto call = [&](Binding& binding, xc_sink* sink) -> xc_status {
    const xc_expressions& plugin = binding.plugin();
    if (plugin.reduce == nullptr) return XC_DECLINED;
    const xc_reduction reduction{sizeof(xc_reduction), binding.graph(node_list_), combiner.kind,
                                 abi_of(combiner.function, binding.device()), result.data()};
    const xc_status status = plugin.reduce(plugin.context, &reduction, sink);
    if (status == XC_OK) results.insert(results.end(), result.begin(), result.end());
    return status;
  };
  check(dispatch_.run({"a reduction", "reduce", graph_.function_names(combiner.function), call}));
  return results;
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
  if (misfit.node < 0 || misfit.node >= std::ssize(nodes_) ||
      nodes_[misfit.node].kind != XC_NODE_CAST) {
    throw Error(ErrorCode::backend, "a plugin reported a misfit without the cast that had it");
  }
  const Node& cast = *graph_.nodes[misfit.node].node;
  const DType from = cast.arguments[0]->dtype;
  std::uint64_t bits = 0;
  std::memcpy(&bits, misfit.value, from.size());
  throw ConversionError({unravel(misfit.index, graph_.shape), Scalar::from_bits(from, bits), from,
                         cast.dtype, cast.mode});
}

}  // namespace crosscast::detail
