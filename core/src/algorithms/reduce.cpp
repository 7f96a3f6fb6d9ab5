#include "algorithms/reduce.hpp"

#include <cstring>
#include <limits>
#include <map>
#include <string>
#include <utility>

#include "array/array_state.hpp"
#include "crosscast/copy.hpp"
#include "crosscast/creation.hpp"
#include "crosscast/indexing.hpp"
#include "crosscast/runtime.hpp"
#include "expression/prepared_graph.hpp"

namespace crosscast::detail {
namespace {

using Role = Operand::Role;

/// The result of combining no value.
Scalar identity_of(const Combiner& combiner) {
  if (combiner.kind != XC_COMBINE_ADD && combiner.kind != XC_COMBINE_MULTIPLY) {
    refuse("reduce", "there is no value, nor an initial one");
  }
  return Scalar(combiner.kind == XC_COMBINE_ADD ? 0 : 1).to(combiner.dtype);
}

GraphBuilder graph_with(const Expression& values, DType dtype) {
  GraphBuilder builder(values.shape());
  builder.add(value_of(values).node_as(dtype, Mode::checked));
  return builder;
}

/// What the tiles of a staged reduction leave on the host. The tiles that share results come to the
/// same offset, and each visit to it gets an array of its own.
class PartialResults {
 public:
  explicit PartialResults(Array result) : result_(std::move(result)) {}

  xc_operand place(xc_operand destination) {
    const std::size_t visit = visits_[destination.offset]++;
    if (visit == arrays_.size())
      arrays_.push_back(empty_like(result_, result_.device().runtime().cpu()));
    destination.handle = arrays_[visit].mutable_data();
    destination.size = result_.size_bytes();
    return destination;
  }

  /// Does nothing if the reduction was not staged.
  void combine(const Combiner& combiner) const {
    if (arrays_.empty()) return;
    if (arrays_.size() == 1) return copy(arrays_[0], result_);
    const Array all = stack({arrays_.begin(), arrays_.end()});
    copy(reduce_axes(all, ReducedAxes(all.shape(), {0}), combiner), result_);
  }

 private:
  Array result_;
  std::map<std::int64_t, std::size_t> visits_;
  std::vector<Array> arrays_;
};

void run_along(const Expression& values, const Combiner& combiner, const Array& result) {
  GraphBuilder builder = graph_with(values, combiner.dtype);
  const std::size_t output = builder.attach(Role::accumulated, result);
  PartialResults partials(result);
  const auto call = [&](Binding& binding, const xc_graph* graph, xc_sink* sink) {
    xc_operand destination = binding.operand(output);
    if (destination.size == 0) destination = partials.place(destination);
    const xc_axis_reduction reduction{.struct_size = sizeof(xc_axis_reduction),
                                      .graph = graph,
                                      .combiner = combiner.kind,
                                      .function = abi_of(combiner.function, binding.device()),
                                      .destination = &destination};
    return call_plugin(binding.algorithms(), &xc_algorithms::reduce_along, reduction, sink);
  };
  PreparedGraph(std::move(builder).finish(), device_state_of(result))
      .start()
      .run({"a reduction", "reduce", combiner.function, call});
  partials.combine(combiner);
}

/// Offers a reduction to a function that only saves time. Returns false if the device declines.
bool run_shortcut(decltype(&xc_algorithms::reduce_along) function, const Expression& values,
                  const Combiner& combiner, const Array& result,
                  const std::optional<Counter>& positions = std::nullopt) {
  GraphBuilder builder = graph_with(values, combiner.dtype);
  const std::size_t output = builder.attach(Role::accumulated, result);
  const std::size_t numbers = positions ? builder.attach(*positions) : 0;
  const auto call = [&](Binding& binding, const xc_graph* graph, xc_sink* sink) {
    const xc_axis_reduction reduction{.struct_size = sizeof(xc_axis_reduction),
                                      .graph = graph,
                                      .combiner = combiner.kind,
                                      .destination = &binding.operand(output),
                                      .positions = positions ? &binding.operand(numbers) : nullptr};
    return call_plugin(binding.algorithms(), function, reduction, sink);
  };
  return PreparedGraph(std::move(builder).finish(), device_state_of(result))
      .start()
      .run_in_place({"a reduction", "reduce", nullptr, call});
}

}  // namespace

ReducedAxes::ReducedAxes(const Dims& shape) : shape_(shape), is_reduced_(shape.size(), true) {}

ReducedAxes::ReducedAxes(const Dims& shape, const Dims& axes)
    : shape_(shape), is_reduced_(shape.size()) {
  for (const std::int64_t given : axes) {
    const std::size_t axis = resolve_axis(given, shape);
    if (is_reduced_[axis]) {
      refuse("reduce",
             "the axes " + to_string(axes) + " name axis " + std::to_string(axis) + " twice");
    }
    is_reduced_[axis] = true;
  }
}

Dims ReducedAxes::shape_with_ones(bool on_reduced) const {
  Dims shape = shape_;
  for (std::size_t axis = 0; axis < shape.size(); ++axis) {
    if (contains(axis) == on_reduced) shape[axis] = 1;
  }
  return shape;
}

Array ReducedAxes::finish(const Array& results, bool keepdims) const {
  Dims shape;
  for (std::size_t axis = 0; axis < shape_.size(); ++axis) {
    if (!contains(axis)) shape.push_back(shape_[axis]);
  }
  return keepdims ? results : results.reshape(shape);
}

Array reduce_whole(const Expression& values, const Combiner& combiner) {
  const Domain& domain = value_of(values).domain;
  const Runtime runtime = domain.require_device("reduce").runtime();
  if (element_count(domain.shape) == 0) return full(runtime.cpu(), {}, identity_of(combiner));
  // Only `reduce_along` can multiply.
  if (combiner.kind == XC_COMBINE_MULTIPLY) {
    return reduce_axes(values, ReducedAxes(domain.shape), combiner).reshape({}).to(runtime.cpu());
  }

  Array result = empty(runtime.cpu(), {}, combiner.dtype);
  const auto* bytes = static_cast<const std::byte*>(result.data());
  std::vector<std::byte> of_tiles;
  const auto call = [&](Binding& binding, const xc_graph* graph, xc_sink* sink) {
    const xc_reduction reduction{sizeof(xc_reduction), graph, combiner.kind,
                                 abi_of(combiner.function, binding.device()),
                                 result.mutable_data()};
    const xc_status status =
        call_plugin(binding.plugin(), &xc_expressions::reduce, reduction, sink);
    if (status == XC_OK) of_tiles.insert(of_tiles.end(), bytes, bytes + result.size_bytes());
    return status;
  };
  PreparedGraph(graph_with(values, combiner.dtype).finish(), *domain.device)
      .start()
      .run({"a reduction", "reduce", combiner.function, call});
  if (std::ssize(of_tiles) == result.size_bytes()) return result;
  return reduce_whole(runtime.wrap(of_tiles).reinterpret(combiner.dtype), combiner);
}

Array reduce_axes(const Expression& values, const ReducedAxes& axes, const Combiner& combiner) {
  const Device device = value_of(values).domain.require_device("reduce");
  if (axes.count() == 0) return full(device, axes.kept_shape(), identity_of(combiner));
  const Array result = empty(device, axes.kept_shape(), combiner.dtype);
  if (result.size() == 1 && combiner.kind != XC_COMBINE_MULTIPLY) {
    copy(reduce_whole(values, combiner), result);
  } else if (result.size() > 0) {
    run_along(values, combiner, result);
  }
  return result;
}

std::optional<Array> squared_deviations(const Expression& reals, const ReducedAxes& axes) {
  Array result = empty(device_of(reals), axes.kept_shape(), reals.dtype());
  if (result.size() == 0 || run_shortcut(&xc_algorithms::sum_squared_deviations, reals,
                                         {XC_COMBINE_ADD, reals.dtype()}, result)) {
    return result;
  }
  return std::nullopt;
}

Array find_extremes(const Expression& values, const ReducedAxes& axes, Fold fold) {
  constexpr std::string_view action = "find an extreme";
  const Device device = value_of(values).domain.require_device(action);
  const Combiner combiner(fold, values.dtype(), /*widens=*/false, action);
  if (axes.count() == 0) refuse(action, "there is no value");
  const Expression compared = cast(as_stored(repeatable(values)), combiner.dtype);
  const Counter positions{axes.reduced_shape(), contiguous_strides(axes.reduced_shape(), 1)};

  Array result = empty(device, axes.kept_shape(), int64);
  if (result.size() == 0 ||
      run_shortcut(&xc_algorithms::find_extremes, compared, combiner, result, positions)) {
    return result;
  }

  const Array extremes = reduce_axes(compared, axes, combiner);
  // NOLINTNEXTLINE(misc-redundant-expression): only NaN differs from itself.
  const Expression is_extreme = compared == extremes || compared != compared;
  return reduce_axes(
      where(is_extreme, count(device, positions), std::numeric_limits<std::int64_t>::max()), axes,
      {XC_COMBINE_MIN, int64});
}

}  // namespace crosscast::detail
