#include "kit/expressions/evaluate.hpp"

#include <algorithm>
#include <numeric>
#include <vector>

#include "crosscast/sdk/detail/graphs.hpp"
#include "crosscast/sdk/detail/iteration_space.hpp"
#include "crosscast/sdk/detail/memo.hpp"
#include "kit/expressions/compiled_pass.hpp"
#include "kit/expressions/loading_graph.hpp"

namespace crosscast::kit {
namespace {

/// The reduced axes all go inward or all go outward, so that the innermost axis stays where it is.
/// But a CPU's loops need a long one, so there it gives way if it is short.
std::vector<int> order_for(const Target& target, const xc_layout& layout,
                           const std::int64_t* results) {
  std::vector<int> order(layout.rank);
  std::iota(order.begin(), order.end(), 0);
  constexpr std::int64_t shortest_loop = 16;
  if (target.is_serial && layout.extents[order.back()] < shortest_loop) {
    const auto longest =
        std::ranges::max_element(order, {}, [&](int axis) { return layout.extents[axis]; });
    std::rotate(longest, longest + 1, order.end());
  }
  const bool folds_rows = results[order.back()] == 0;
  std::ranges::stable_partition(order,
                                [&](int axis) { return (results[axis] == 0) != folds_rows; });
  return order;
}

}  // namespace

xc_status evaluate(Workspace& workspace, const xc_graph& graph) {
  return sdk::detail::with_memo(
      graph, [&] { return CompiledPass(workspace, graph); },
      [&](const CompiledPass& compiled) { return compiled.run(workspace); });
}

// Each group leaves one value, and those are reduced in turn.
xc_status reduce(Workspace& workspace, const xc_reduction& reduction) {
  const xc_dtype dtype = reduction.graph->nodes[reduction.graph->node_count - 1]->dtype;
  const CompiledPass compiled(workspace, *reduction.graph, Purpose::of(reduction));
  const std::int64_t groups = compiled.pass.groups();
  const std::int64_t size = size_of(dtype);
  void* partials = workspace.allocate(groups * size);
  if (compiled.run(workspace, partials) != XC_OK) return XC_DOES_NOT_FIT;
  if (groups == 1) {
    workspace.download(partials, reduction.result, size);
    return XC_OK;
  }
  const LoadingGraph loading({.handle = partials, .strides = &size, .dtype = dtype}, {&groups, 1});
  xc_reduction next = reduction;
  next.graph = &loading.graph();
  return reduce(workspace, next);
}

xc_status reduce_along(Workspace& workspace, const xc_axis_reduction& reduction) {
  const xc_operand& destination = *reduction.destination;
  sdk::detail::GraphVariant ordered(
      *reduction.graph, &destination,
      order_for(workspace.target(), *reduction.graph->layout, destination.strides));
  const xc_graph& graph = ordered.graph();
  const Purpose purpose{Purpose::Kind::reduce_along, static_cast<xc_combiner>(reduction.combiner),
                        reduction.function, graph.node_count - 1};
  const std::int64_t parts =
      Pass(workspace.target(), graph, workspace.context().addressed, purpose).parts();
  if (parts == 1) return CompiledPass(workspace, graph, purpose).run(workspace);

  // The parts' results have the axes that are kept, and one for the parts, where the reduced axes
  // were.
  const std::int64_t rank = graph.layout->rank;
  const std::int64_t* final_strides = ordered.last_operand().strides;
  const bool folds_rows = final_strides[rank - 1] == 0;
  const std::int64_t part_axis = folds_rows ? rank - 1 : 0;
  constexpr int partial = 0;
  constexpr int final = 1;
  sdk::detail::IterationSpace space({graph.layout->extents, static_cast<std::size_t>(rank)}, 2);
  space.set_operand(final, {final_strides, static_cast<std::size_t>(rank)});
  space.visit_once(final);
  space.extent(static_cast<int>(part_axis)) = parts;
  space.pack(partial, size_of(destination.dtype));

  std::vector<std::int64_t> of_first_part(rank);
  for (int axis = 0; axis < rank; ++axis)
    of_first_part[axis] = final_strides[axis] == 0 ? 0 : space.stride(partial, axis);
  xc_operand partials{.handle = workspace.allocate(space.size() * size_of(destination.dtype)),
                      .strides = of_first_part.data(),
                      .dtype = destination.dtype};
  ordered.last_operand() = partials;
  CompiledPass compiled(workspace, graph, purpose);
  compiled.pass.set_part_stride(space.stride(partial, static_cast<int>(part_axis)));
  if (compiled.run(workspace) != XC_OK) return XC_DOES_NOT_FIT;

  space.simplify(partial);
  partials.strides = space.strides(partial).data();
  const LoadingGraph loading(partials, space.extents());
  xc_operand results = destination;
  results.strides = space.strides(final).data();
  return reduce_along(workspace, {.graph = &loading.graph(),
                                  .combiner = reduction.combiner,
                                  .function = reduction.function,
                                  .destination = &results});
}

xc_status scatter(Workspace& workspace, const xc_scatter& scatter) {
  const xc_dtype dtype = scatter.destination->dtype;
  const bool adds_words =
      scatter.combiner == XC_COMBINE_ADD && (dtype == XC_INT32 || dtype == XC_UINT32);
  if (!adds_words && scatter.combiner != XC_COMBINE_DISTINCT) return XC_DECLINED;
  const sdk::detail::GraphVariant variant(*scatter.graph, scatter.destination);
  return CompiledPass(workspace, variant.graph(),
                      {.kind = Purpose::Kind::scatter,
                       .combiner = static_cast<xc_combiner>(scatter.combiner),
                       .value_node = scatter.value_node,
                       .place_node = scatter.place_node,
                       .place_count = scatter.destination_count})
      .run(workspace);
}

}  // namespace crosscast::kit
