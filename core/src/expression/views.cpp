#include "expression/views.hpp"

#include <utility>
#include <vector>

#include "array/array_state.hpp"
#include "crosscast/evaluate.hpp"

namespace crosscast::detail {
namespace {

/// A counter is viewed as an array of bytes with no memory, whose offsets are its values.
Counter viewed(const Counter& counter, const Domain& domain, const View& view) {
  auto storage = std::make_shared<Storage>(domain.device, 1, ElementBytes{uint8});
  const Array result =
      view(make_array({std::move(storage), uint8, counter.shape, counter.strides, counter.origin}));
  return {result.shape(), result.byte_strides(), state_of(result).offset};
}

}  // namespace

Device device_of(const Expression& expression) {
  return value_of(expression).domain.require_device("evaluate");
}

Expression count(const Device& device, Counter counter) {
  element_count(counter.shape);  // It refuses a shape that no array could have.
  const Domain domain{counter.shape, Access::state(device).shared(), /*is_device_weak=*/true};
  return make_expression({{counter_node(std::move(counter))}, int64, domain});
}

Expression positions_in(const Device& device, const Dims& shape) {
  element_count(shape);
  return count(device, {shape, contiguous_strides(shape, 1)});
}

Expression within(const Domain& domain, const Expression& expression) {
  Value value = value_of(expression);
  if (value.domain.shape != domain.shape) value.array.reset();
  value.domain.join_device(domain);
  value.domain.shape = domain.shape;
  return make_expression(std::move(value));
}

Expression rounded_for(const Expression& value, const Dims& shape, DType dtype,
                       const Rounding& rounding, Mode mode) {
  if (rounding == Rounding()) return value;
  Domain domain = value_of(value).domain;
  domain.join({shape});
  return cast(within(domain, value), dtype, rounding, mode);
}

Expression with_operands(const Expression& expression, const Dims& shape,
                         const std::function<Array(const Array&)>& replace_array,
                         const std::function<Expression(const Counter&)>& replace_counter) {
  Value value = value_of(expression);
  GraphBuilder builder(value.domain.shape);
  std::vector<std::int64_t> roots;
  roots.reserve(value.lanes.size());
  for (const NodePointer& lane : value.lanes) roots.push_back(builder.add(lane));
  const Graph graph = std::move(builder).finish();

  Nodes nodes;
  for (const Graph::FlatNode& flat : graph.nodes) {
    Node node = *flat.node;
    for (std::size_t k = 0; k < flat.arguments.size(); ++k)
      node.arguments[k] = nodes[flat.arguments[k]];
    if (node.kind == XC_NODE_LOAD || node.kind == XC_NODE_INDEX) {
      const Operand& operand = graph.operands[flat.number];
      if (!operand.array) {
        const Counter counter{graph.shape, operand.index_strides, operand.index_origin};
        nodes.push_back(value_of(replace_counter(counter)).lanes[0]);
        continue;
      }
      node.array = replace_array(*operand.array);
    }
    nodes.push_back(node.kind == XC_NODE_SCALAR ? flat.node : make_node(node));
  }

  for (std::size_t lane = 0; lane < roots.size(); ++lane) value.lanes[lane] = nodes[roots[lane]];
  value.domain.shape = shape;
  value.array.reset();
  return make_expression(std::move(value));
}

Expression viewed(const Expression& expression, const View& view) {
  const Value& value = value_of(expression);
  if (value.array) return view(*value.array);
  const Domain& domain = value.domain;
  const Dims shape =
      viewed({domain.shape, contiguous_strides(domain.shape, 1)}, domain, view).shape;
  return with_operands(expression, shape, view, [&](const Counter& counter) {
    return make_expression({{counter_node(viewed(counter, domain, view))}, int64, {shape}});
  });
}

Array with_new_axes(const Array& array, std::size_t axis, std::size_t count) {
  const auto widened = [&](const Dims& values, std::int64_t value) {
    std::vector<std::int64_t> all(values.begin(), values.end());
    all.insert(all.begin() + static_cast<std::ptrdiff_t>(axis), count, value);
    return Dims(all);
  };
  ArrayView view = state_of(array);
  view.shape = widened(view.shape, 1);
  view.strides = widened(view.strides, view.dtype.size());
  return make_array(std::move(view));
}

Expression with_new_axes(const Expression& expression, std::size_t axis, std::size_t count) {
  if (count == 0) return expression;
  return viewed(expression, [&](const Array& array) { return with_new_axes(array, axis, count); });
}

Expression sliced(const Expression& expression, std::size_t axis, const Slice& range) {
  return viewed(expression,
                [&](const Array& array) { return array.slice(static_cast<int>(axis), range); });
}

Graph graph_of(const Expression& expression) {
  GraphBuilder builder(expression.shape());
  for (const NodePointer& lane : value_of(expression).lanes) builder.add(lane);
  return std::move(builder).finish();
}

Expression repeatable(const Expression& expression) {
  const bool has_side_effects =
      !value_of(expression).array && graph_of(expression).has_side_effects();
  return has_side_effects ? evaluate(expression) : expression;
}

}  // namespace crosscast::detail
