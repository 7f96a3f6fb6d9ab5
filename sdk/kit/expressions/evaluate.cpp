#include "kit/expressions/evaluate.hpp"

#include <cstring>

#include "crosscast/sdk/detail/memo.hpp"
#include "kit/expressions/pass.hpp"

namespace crosscast::kit {
namespace {

/// XcFinding, as it starts.
struct Finding {
  std::uint32_t failed = 0;
  std::uint32_t index_high = ~0U;
  std::uint32_t index_low = ~0U;
  std::int32_t node = -1;
  std::uint64_t bits = 0;
};

/// Runs the pass again to find its first misfit. Only a graph that has failed compiles this.
void search(Workspace& workspace, const Pass& pass, void* on_device) {
  const Program& program = workspace.context().programs.get("misfit search", pass.signature(),
                                                            [&] { return pass.search_source(); });
  for (const int stage : {0, 1, 2}) {
    pass.launch(workspace.queue(), program, "xc_search", on_device, nullptr, stage);
  }
  Finding finding;
  workspace.download(on_device, &finding, sizeof(finding));
  if (finding.node < 0) {
    throw sdk::Failure(XC_FAILED,
                       "a value did not fit its cast, and cannot be named: a user function gave "
                       "other results when it ran again");
  }
  const xc_graph& graph = pass.graph();
  graph.misfit->index = std::int64_t{finding.index_high} << 32 | finding.index_low;
  std::memcpy(graph.misfit->value, &finding.bits, sizeof(finding.bits));
  *graph.failed_node = finding.node;
}

/// A pass, and the program of its kernel.
struct CompiledPass {
  CompiledPass(Workspace& workspace, const xc_graph& graph, const xc_reduction* reduction = nullptr)
      : pass(workspace.target(), graph, workspace.context().addressed, reduction),
        kernel(reduction != nullptr ? "xc_reduce" : "xc_evaluate"),
        program(workspace.context().programs.get(reduction != nullptr ? "reduce" : "evaluate",
                                                 pass.signature(),
                                                 [this] { return pass.source(); })) {}

  Pass pass;
  const char* kernel;
  const Program& program;
};

xc_status run(Workspace& workspace, const CompiledPass& compiled, void* output) {
  const Pass& pass = compiled.pass;
  Finding finding;
  void* on_device = pass.can_fail() ? workspace.upload(&finding, sizeof(finding)) : nullptr;
  pass.launch(workspace.queue(), compiled.program, compiled.kernel, on_device, output);
  if (on_device != nullptr) workspace.download(on_device, &finding, sizeof(finding));
  if (finding.failed == 0) return XC_OK;
  search(workspace, pass, on_device);
  return XC_DOES_NOT_FIT;
}

/// Some values on the device, side by side.
struct Partials {
  void* handle;
  std::int64_t count;
};

/// Leaves one value for each group.
xc_status reduce_once(Workspace& workspace, const xc_reduction& reduction, Partials& partials) {
  const xc_graph& graph = *reduction.graph;
  const CompiledPass compiled(workspace, graph, &reduction);
  const std::int64_t groups = compiled.pass.groups();
  const int size = size_of(graph.nodes[graph.node_count - 1]->dtype);
  partials = {workspace.allocate(groups * size), groups};
  return run(workspace, compiled, partials.handle);
}

/// Reduces partial results as any array is reduced: by a graph that loads them.
void reduce_further(Workspace& workspace, xc_reduction reduction, xc_dtype dtype,
                    Partials& partials) {
  const std::int64_t count = partials.count;
  const std::int64_t stride = size_of(dtype);
  const std::int64_t index_stride = 1;
  const xc_layout layout{.rank = 1, .extents = &count, .index_strides = &index_stride};
  const xc_operand operand{.handle = partials.handle, .strides = &stride, .dtype = dtype};
  const xc_node load{.kind = XC_NODE_LOAD, .dtype = dtype};
  const xc_operand* const operands = &operand;
  const xc_node* const nodes = &load;
  const xc_graph graph{.layout = &layout,
                       .operand_count = 1,
                       .operands = &operands,
                       .node_count = 1,
                       .nodes = &nodes};
  reduction.graph = &graph;
  reduce_once(workspace, reduction, partials);
}

}  // namespace

xc_status evaluate(Workspace& workspace, const xc_graph& graph) {
  return sdk::detail::with_memo(
      graph, [&] { return CompiledPass(workspace, graph); },
      [&](const CompiledPass& compiled) { return run(workspace, compiled, nullptr); });
}

xc_status reduce(Workspace& workspace, const xc_reduction& reduction) {
  const xc_dtype dtype = reduction.graph->nodes[reduction.graph->node_count - 1]->dtype;
  Partials partials{};
  if (reduce_once(workspace, reduction, partials) != XC_OK) return XC_DOES_NOT_FIT;
  while (partials.count > 1) reduce_further(workspace, reduction, dtype, partials);
  workspace.download(partials.handle, reduction.result, size_of(dtype));
  return XC_OK;
}

}  // namespace crosscast::kit
