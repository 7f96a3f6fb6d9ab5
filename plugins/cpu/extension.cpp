#include "extension.hpp"

#include "algorithms/reduce.hpp"
#include "algorithms/scan.hpp"
#include "algorithms/scatter.hpp"
#include "algorithms/select.hpp"
#include "algorithms/sort.hpp"
#include "crosscast/sdk/detail/memo.hpp"
#include "expressions/frame.hpp"
#include "expressions/listing.hpp"
#include "expressions/row_gather.hpp"
#include "expressions/transposed.hpp"

namespace crosscast::cpu {

using Self = ExpressionExtension;

template <auto Method, class Request>
xc_status Self::call(void* context, const Request* request, xc_sink* sink) {
  return sdk::guarded(sink, [&] { return (static_cast<Self*>(context)->*Method)(*request); });
}

Self::ExpressionExtension(const sdk::Host& host, const Resources& resources)
    : resources_(resources),
      compiler_(host, resources),
      recent_(resources),
      find_function_([this](const xc_function& called) { return loop_or_null(&called); }),
      table_{.struct_size = sizeof(xc_expressions),
             .context = this,
             .evaluate = call<&Self::evaluate>,
             .describe =
                 [](void* self, const xc_graph* graph, xc_sink* text, xc_sink* sink) {
                   return sdk::guarded(sink,
                                       [&] { static_cast<Self*>(self)->describe(*graph, *text); });
                 },
             .reduce = call<&Self::reduce>,
             .scan = call<&Self::scan>,
             .sort = call<&Self::sort>,
             .sort_descending = call<&Self::sort_descending>},
      algorithms_{.struct_size = sizeof(xc_algorithms),
                  .context = this,
                  .reduce_along = call<&Self::reduce_along>,
                  .scatter = call<&Self::scatter>,
                  .scan_segments = call<&Self::scan_segments>,
                  .find_extremes = call<&Self::find_extremes>,
                  .reduce_segments = call<&Self::reduce_segments>,
                  .select = call<&Self::select>,
                  .sort_rows = call<&Self::sort_rows>,
                  .sum_squared_deviations = call<&Self::sum_squared_deviations>} {}

std::unique_ptr<PacedLoop> Self::loop_or_null(const xc_function* function) {
  if (function == nullptr) return nullptr;
  return std::make_unique<PacedLoop>(resources_, *function, compiler_.loop_for(*function));
}

Combiner Self::combiner_for(std::uint64_t kind, xc_dtype dtype, const xc_function* function) {
  return {resources_.target, kind, dtype, loop_or_null(function)};
}

BlockedProgram Self::prepare(const xc_axis_reduction& reduction) const {
  return {*reduction.graph,
          resources_,
          find_function_,
          {.nodes = {reduction.graph->node_count - 1},
           .grouped_by = reduction.destination->strides,
           .likes_large_blocks = reduction.function == nullptr}};
}

xc_status Self::evaluate(const xc_graph& graph) {
  if (const auto status = recent_.evaluate(graph)) return *status;
  if (const auto status = gather_rows(graph, resources_, find_function_)) return *status;
  if (const auto status = evaluate_transposed(graph, resources_, find_function_)) return *status;
  return sdk::detail::with_memo(
      graph, [&] { return BlockedProgram(graph, resources_, find_function_); }, cpu::evaluate);
}

void Self::describe(const xc_graph& graph, xc_sink& text) const {
  const BlockedProgram blocked(graph, resources_,
                               [](const xc_function& /*called*/) { return nullptr; });
  text.write(&text, listing(blocked).c_str());
}

xc_status Self::reduce(const xc_reduction& reduction) {
  static constexpr AxisValues zeros{};
  const xc_graph& graph = *reduction.graph;
  const xc_operand result{.handle = reduction.result,
                          .strides = zeros.data(),
                          .dtype = graph.nodes[graph.node_count - 1]->dtype};
  return reduce_along({.graph = &graph,
                       .combiner = reduction.combiner,
                       .function = reduction.function,
                       .destination = &result});
}

xc_status Self::reduce_along(const xc_axis_reduction& reduction) {
  const xc_operand& destination = *reduction.destination;
  return cpu::reduce(prepare(reduction),
                     combiner_for(reduction.combiner, destination.dtype, reduction.function),
                     destination);
}

xc_status Self::find_extremes(const xc_axis_reduction& reduction) {
  return cpu::find_extremes(prepare(reduction), reduction);
}

xc_status Self::sum_squared_deviations(const xc_axis_reduction& reduction) {
  return cpu::sum_squared_deviations(prepare(reduction), *reduction.destination);
}

void Self::scan(const xc_scan& scan) {
  cpu::scan(resources_, combiner_for(scan.combiner, scan.source->dtype, scan.function),
            first_byte(*scan.source), first_byte(*scan.destination), scan.count, scan.initial);
}

void Self::scan_segments(const xc_segments& segments) {
  cpu::scan(resources_, combiner_for(segments.combiner, segments.source->dtype, segments.function),
            first_byte(*segments.source), first_byte(*segments.destination), segments.count,
            nullptr, first_byte(*segments.heads));
}

void Self::reduce_segments(const xc_segments& segments) {
  cpu::reduce_segments(resources_,
                       combiner_for(segments.combiner, segments.source->dtype, segments.function),
                       segments);
}

xc_status Self::scatter(const xc_scatter& scatter) {
  const BlockedProgram blocked(*scatter.graph, resources_, find_function_,
                               {.nodes = {scatter.place_node, scatter.value_node},
                                .is_in_order = scatter.combiner == XC_COMBINE_LAST});
  return cpu::scatter(blocked, scatter, loop_or_null(scatter.function));
}

xc_status Self::select(const xc_selection& selection) {
  return cpu::select(selection, resources_, find_function_);
}

void Self::sort(const xc_sort& sort) {
  cpu::sort(resources_, sort, sort.less != nullptr ? compiler_.loop_for(*sort.less) : nullptr);
}

void Self::sort_descending(const xc_sort& sort) { cpu::sort_descending(resources_, sort); }

void Self::sort_rows(const xc_row_sort& sort) { cpu::sort_rows(resources_, sort); }

}  // namespace crosscast::cpu
