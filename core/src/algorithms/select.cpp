#include "algorithms/select.hpp"

#include <utility>

#include "algorithms/places.hpp"
#include "crosscast/algorithms.hpp"
#include "crosscast/creation.hpp"
#include "crosscast/evaluate.hpp"
#include "expression/prepared_graph.hpp"

namespace crosscast::detail {
namespace {

/// Returns false if the device declines.
bool select_in_place(const Expression& values, const Expression& mask, const Array& result) {
  GraphBuilder builder(mask.shape());
  const std::int64_t mask_node = builder.add(value_of(mask).lanes[0]);
  const std::int64_t value_node =
      builder.add(value_of(values).node_as(result.dtype(), Mode::checked));
  const std::size_t output = builder.attach(Operand::Role::filled_whole, result);
  builder.keep_order();
  const auto call = [&](Binding& binding, const xc_graph* graph, xc_sink* sink) {
    const xc_selection selection{.struct_size = sizeof(xc_selection),
                                 .graph = graph,
                                 .mask_node = mask_node,
                                 .value_node = value_node,
                                 .destination = &binding.operand(output),
                                 .destination_count = result.size()};
    return call_plugin(binding.algorithms(), &xc_algorithms::select, selection, sink);
  };
  return PreparedGraph(std::move(builder).finish(), device_state_of(result))
      .start()
      .run_in_place({"a selection", "select", nullptr, call});
}

}  // namespace

Array select_values(const Expression& values, const Expression& mask) {
  Domain domain = value_of(mask).domain;
  domain.join_device(value_of(values).domain);
  const Expression is_taken = within(domain, mask);
  const auto count = sum(is_taken).as<std::int64_t>();
  const Array result = empty(domain.require_device("select"), {count}, values.dtype());
  if (count == 0 || select_in_place(values, is_taken, result)) return result;

  // The running count says where each value goes. It is checked, in case another thread is writing
  // the mask.
  const DType counted = std::in_range<std::int32_t>(element_count(domain.shape)) ? int32 : int64;
  const Array ranks =
      inclusive_scan(evaluate(is_taken, counted).reshape({-1})).reshape(domain.shape);
  scatter_at(result, where(is_taken && ranks <= count, ranks - 1, -1), values,
             {.are_impossible = true});
  return result;
}

Array positions_where(const Expression& mask) {
  return select_values(positions_in(device_of(mask), mask.shape()), mask);
}

}  // namespace crosscast::detail
