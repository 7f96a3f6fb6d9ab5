#include "extension.hpp"

#include "algorithms/reduce.hpp"
#include "algorithms/scan.hpp"
#include "algorithms/sort.hpp"
#include "crosscast/sdk/detail/memo.hpp"
#include "expressions/frame.hpp"
#include "expressions/listing.hpp"

namespace crosscast::cpu {

template <auto Method, class... Arguments>
xc_status ExpressionExtension::call(void* context, xc_sink* sink, Arguments&... arguments) {
  return sdk::guarded(
      sink, [&] { return (static_cast<ExpressionExtension*>(context)->*Method)(arguments...); });
}

ExpressionExtension::ExpressionExtension(const sdk::Host& host, const Resources& resources)
    : resources_(resources),
      compiler_(host, resources),
      table_{.struct_size = sizeof(xc_expressions), .context = this} {
  using Self = ExpressionExtension;
  table_.evaluate = [](void* self, const xc_graph* graph, xc_sink* sink) {
    return call<&Self::evaluate>(self, sink, *graph);
  };
  table_.describe = [](void* self, const xc_graph* graph, xc_sink* text, xc_sink* sink) {
    return call<&Self::describe>(self, sink, *graph, *text);
  };
  table_.reduce = [](void* self, const xc_reduction* reduction, xc_sink* sink) {
    return call<&Self::reduce>(self, sink, *reduction);
  };
  table_.scan = [](void* self, const xc_scan* scan, xc_sink* sink) {
    return call<&Self::scan>(self, sink, *scan);
  };
  table_.sort = [](void* self, const xc_sort* sort, xc_sink* sink) {
    return call<&Self::sort>(self, sink, *sort);
  };
  table_.sort_descending = [](void* self, const xc_sort* sort, xc_sink* sink) {
    return call<&Self::sort_descending>(self, sink, *sort);
  };
}

std::unique_ptr<PacedLoop> ExpressionExtension::loop_or_null(const xc_function* function) {
  if (function == nullptr) return nullptr;
  return std::make_unique<PacedLoop>(resources_, *function, compiler_.loop_for(*function));
}

BlockedProgram ExpressionExtension::prepare(const xc_graph& graph) {
  return {graph, resources_, [this](const xc_function& called) { return loop_or_null(&called); }};
}

xc_status ExpressionExtension::evaluate(const xc_graph& graph) {
  return sdk::detail::with_memo(graph, [&] { return prepare(graph); }, cpu::evaluate);
}

void ExpressionExtension::describe(const xc_graph& graph, xc_sink& text) const {
  const BlockedProgram blocked(graph, resources_,
                               [](const xc_function& /*called*/) { return nullptr; });
  text.write(&text, listing(blocked).c_str());
}

xc_status ExpressionExtension::reduce(const xc_reduction& reduction) {
  const xc_graph& graph = *reduction.graph;
  const BlockedProgram blocked = prepare(graph);
  const Combiner combiner(resources_.target, reduction.combiner,
                          graph.nodes[graph.node_count - 1]->dtype,
                          loop_or_null(reduction.function));
  return cpu::reduce(blocked, combiner, static_cast<std::byte*>(reduction.result));
}

void ExpressionExtension::scan(const xc_scan& scan) {
  if (scan.combiner != XC_COMBINE_ADD && scan.combiner != XC_COMBINE_FUNCTION) {
    throw sdk::Failure(XC_DECLINED, "the CPU plugin scans only by addition or by a function");
  }
  const Combiner combiner(resources_.target, scan.combiner, scan.source->dtype,
                          loop_or_null(scan.function));
  cpu::scan(resources_, combiner, first_byte(*scan.source), first_byte(*scan.destination),
            scan.count, scan.initial);
}

void ExpressionExtension::sort(const xc_sort& sort) {
  cpu::sort(resources_, sort, sort.less != nullptr ? compiler_.loop_for(*sort.less) : nullptr);
}

void ExpressionExtension::sort_descending(const xc_sort& sort) {
  cpu::sort_descending(resources_, sort);
}

}  // namespace crosscast::cpu
