#include "algorithms/places.hpp"

#include <utility>
#include <vector>

#include "crosscast/algorithms.hpp"
#include "crosscast/by_key.hpp"
#include "crosscast/evaluate.hpp"
#include "expression/prepared_graph.hpp"

namespace crosscast::detail {
namespace {

/// Brings the values of each place together by a stable sort, and leaves one of them to scatter.
void scatter_sorted(const Array& vector, const Expression& places, const Expression& values,
                    const std::optional<Combination>& combine) {
  const Domain domain{places.shape(), Domain::of(vector).device};
  const auto [sorted_places, sorted_values] =
      sort_by_key(evaluate(within(domain, places)).reshape({-1}),
                  dense_array(within(domain, values), vector.dtype()).reshape({-1}));
  if (!combine) {
    const Array earlier = sorted_places.slice(0, {0, -1});
    earlier.assign(where(earlier == sorted_places.slice(0, {1}), -1, earlier));
    return scatter_at(vector, sorted_places, sorted_values, {.are_impossible = true});
  }
  const auto [distinct, totals] = reduce_by_key(sorted_places, sorted_values, {*combine});
  const Expression old = gather(vector, apply("max", {distinct, 0}));
  const Array updated =
      evaluate(combined(*combine, old, cast(totals, vector.dtype(), Mode::unchecked)));
  scatter_at(vector, distinct, updated, {.are_impossible = true});
}

}  // namespace

Expression gather(const Array& vector, const Expression& places) {
  const DType dtype = vector.dtype();
  if (dtype.lanes() > 1) {
    std::vector<Expression> lanes;
    lanes.reserve(dtype.lanes());
    for (int k = 0; k < dtype.lanes(); ++k) {
      lanes.push_back(gather(vector.as_lanes().reshape({-1}), places * dtype.lanes() + k));
    }
    return make_vector(lanes);
  }
  Domain domain = value_of(places).domain;
  domain.join_device(Domain::of(vector));
  const NodePointer pointer = make_node({.kind = XC_NODE_POINTER, .dtype = dtype, .array = vector});
  const NodePointer element = make_node(
      {.kind = XC_NODE_GATHER, .dtype = dtype, .arguments = {pointer, value_of(places).lanes[0]}});
  return make_expression({{element}, dtype, domain});
}

bool can_scatter(const Array& destination) {
  const DeviceState& device = device_state_of(destination);
  return device.has_backend() && device.backend().algorithms().scatter != nullptr;
}

void scatter_at(const Array& vector, const Expression& places, const Expression& values,
                const Collisions& collisions) {
  if (element_count(places.shape()) == 0) return;
  const Combiner combiner =
      collisions.combine
          ? Combiner(*collisions.combine, vector.dtype(), /*widens=*/false, "scatter")
          : Combiner(collisions.are_impossible ? XC_COMBINE_DISTINCT : XC_COMBINE_LAST,
                     vector.dtype());

  GraphBuilder builder(places.shape());
  const std::int64_t place = builder.add(value_of(places).lanes[0]);
  const std::int64_t value = builder.add(value_of(values).node_as(vector.dtype(), Mode::checked));
  const std::size_t output = builder.attach(Operand::Role::written_whole, vector);
  if (combiner.kind == XC_COMBINE_LAST) builder.keep_order();

  const auto call = [&](Binding& binding, const xc_graph* graph, xc_sink* sink) {
    const xc_scatter scatter{.struct_size = sizeof(xc_scatter),
                             .graph = graph,
                             .place_node = place,
                             .value_node = value,
                             .combiner = combiner.kind,
                             .function = abi_of(combiner.function, binding.device()),
                             .destination = &binding.operand(output),
                             .destination_count = vector.size()};
    return call_plugin(binding.algorithms(), &xc_algorithms::scatter, scatter, sink);
  };
  const GraphRequest request{"a scatter", "scatter", combiner.function, call};
  PreparedGraph prepared(std::move(builder).finish(), device_state_of(vector));
  GraphRunner& runner = prepared.start();
  if (collisions.are_impossible || !can_scatter(vector)) return runner.run(request);
  if (!runner.run_in_place(request)) scatter_sorted(vector, places, values, collisions.combine);
}

}  // namespace crosscast::detail
