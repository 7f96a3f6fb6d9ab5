// Indices and masks become places in the vector that spans an array's memory.
#include "crosscast/indexing.hpp"

#include <algorithm>
#include <functional>
#include <span>
#include <string>

#include "algorithms/places.hpp"
#include "algorithms/select.hpp"
#include "array/array_state.hpp"
#include "array/assignment.hpp"
#include "array/overlap.hpp"
#include "crosscast/copy.hpp"
#include "crosscast/creation.hpp"
#include "crosscast/error.hpp"
#include "crosscast/evaluate.hpp"
#include "expression/promotion.hpp"
#include "values/dtype_catalog.hpp"

namespace crosscast {
namespace detail {
namespace {

using Indices = std::vector<Expression>;

/// The same bytes as unsigned integers, with a further axis if an element is more than one.
Array as_words(const Array& array) {
  Array lanes = array.as_lanes();
  const DType dtype = lanes.dtype();
  if (!dtype.is_builtin() || dtype == complex128)
    lanes = with_new_axes(lanes, lanes.shape().size());
  return lanes.reinterpret(
      DType(sdk::integer_dtype(std::min(dtype.alignment(), 8), /*is_signed=*/false)));
}

/// A view of the element at index zero.
Array first_element(const Array& array) {
  const ArrayState& state = state_of(array);
  return make_array({state.storage, state.dtype, {}, {}, state.offset});
}

/// Whether its elements are among those of one aligned vector. Foreign memory's may not be.
bool has_span(const Array& array) {
  const ArrayState& state = state_of(array);
  const std::int64_t size = state.dtype.size();
  return std::ranges::all_of(state.strides,
                             [size](std::int64_t stride) { return stride % size == 0; }) &&
         is_dense_and_aligned(state_of(first_element(array)));
}

/// That vector: from the array's lowest element in memory to its highest.
Array span_of(const Array& array) {
  const ArrayState& state = state_of(array);
  const std::int64_t size = state.dtype.size();
  return make_array({state.storage,
                     state.dtype,
                     {state.reach.size() / size},
                     {size},
                     state.offset + state.reach.begin,
                     state.writable});
}

/// Indices for some neighbouring axes of an array, once they are checked.
class Points {
 public:
  Points(const Domain& array, const Indices& indices, int first_axis, std::string_view action)
      : array_shape_(array.shape),
        first_(resolve_axis(first_axis, array.shape)),
        domain_{{}, array.device} {
    if (indices.empty() || first_ + indices.size() > array.shape.size()) {
      throw Error(ErrorCode::out_of_bounds, "cannot " + std::string(action) + " with indices for " +
                                                std::to_string(indices.size()) +
                                                " axes from axis " + std::to_string(first_) +
                                                " of shape " + to_string(array.shape));
    }
    for (const Expression& index : indices) {
      const DType dtype = index.dtype();
      if (!is_integer(dtype) || dtype.lanes() > 1) {
        refuse(action, "indices must be integers, not " + std::string(dtype.name()));
      }
      domain_.join(value_of(index).domain);
    }
    // A view fixes what element_index() means, which a further broadcast would change.
    for (const Expression& index : indices) {
      const Expression whole = is_narrow_integer(index.dtype()) ? cast(index, int8) : index;
      indices_.push_back(viewed(within(domain_, repeatable(whole)), std::identity()));
    }
  }

  /// What takes the place of a shape that starts as the array's does.
  Dims shape_for(const Dims& shape) const { return replaced(shape, domain_.shape); }

  /// For a view whose leading axes are the array's: where each element that is meant lies in its
  /// span.
  Expression places_in(const Array& view) const {
    const ArrayState& state = state_of(view);
    return values_of({state.shape, view.strides(), -state.reach.begin / state.dtype.size()},
                     view.device());
  }

  /// For a counter whose leading axes are the array's: its value at each element that is meant.
  Expression values_of(const Counter& counter, const Device& device) const {
    const Dims& strides = counter.strides;
    const Dims shape = shape_for(counter.shape);
    const Counter rest{shape, replaced(strides, std::vector<int>(domain_.shape.size())),
                       counter.origin};
    const std::size_t trailing = counter.shape.size() - first_ - indices_.size();

    std::optional<Expression> place;
    for (std::size_t k = 0; k < indices_.size(); ++k) {
      Expression term =
          subscript(k, with_new_axes(indices_[k], domain_.shape.size(), trailing), first_);
      if (strides[first_ + k] != 1) term = term * strides[first_ + k];
      place = place ? *place + term : term;
    }
    const bool has_rest = rest.origin != 0 || shape.size() > domain_.shape.size();
    // NOLINTNEXTLINE(bugprone-unchecked-optional-access): there is an index.
    return within({shape, domain_.device}, has_rest ? *place + count(device, rest) : *place);
  }

  /// Throws for the first index that is out of range.
  void check() const {
    Value all{{}, std::nullopt, domain_};
    for (std::size_t k = 0; k < indices_.size(); ++k) {
      all.lanes.push_back(value_of(subscript(k, indices_[k], 0)).lanes[0]);
    }
    for_each(make_expression(std::move(all)));
  }

 private:
  Dims replaced(const Dims& values, const Dims& middle) const {
    Dims result = std::span(values).first(first_);
    for (const std::int64_t value : middle) result.push_back(value);
    for (const std::int64_t value : std::span(values).subspan(first_ + indices_.size()))
      result.push_back(value);
    return result;
  }

  Expression subscript(std::size_t number, const Expression& index,
                       std::size_t first_index_axis) const {
    const Bounds bounds{array_shape_, first_ + number, first_index_axis, domain_.shape.size()};
    const Value& value = value_of(index);
    const NodePointer node =
        make_node({.kind = XC_NODE_SUBSCRIPT,
                   .dtype = int64,
                   .arguments = {value.lanes[0], scalar_node(array_shape_[bounds.axis])},
                   .bounds = std::make_shared<const Bounds>(bounds)});
    return make_expression({{node}, int64, value.domain});
  }

  Dims array_shape_;
  std::size_t first_;
  Domain domain_;  ///< Of the indices.
  Indices indices_;
};

/// Requires a result of the points' shape.
void take_into(const Array& result, const Array& source, const Points& points) {
  // A gather would give a constant array its storage.
  if (source.is_constant()) {
    points.check();
    return copy(first_element(source), result);
  }
  Array words = as_words(source);
  if (!has_span(words)) words = words.clone();
  as_words(result).assign(gather(span_of(words), points.places_in(words)));
}

/// Whether it takes less memory to pick from each operand first, and compute only what is picked.
/// A formula that can fail, or that has side effects, must be computed everywhere.
bool is_better_picked_first(const Expression& values, std::int64_t picked) {
  const Graph graph = graph_of(values);
  const std::int64_t arrays =
      std::ranges::count(graph.operands, Operand::Role::loaded, &Operand::role);
  return !graph.must_run_exactly_once() &&
         picked < element_count(values.shape()) / std::max<std::int64_t>(arrays, 1);
}

/// Evaluated now, if it reads the destination through a pointer. The scatter itself copies any
/// other array that it would write over.
Expression apart_from(const Array& destination, const Expression& expression) {
  if (value_of(expression).array) return expression;
  const auto reads_destination = [&](const Operand& operand) {
    return operand.is_whole() && operand.array &&
           overlap_of(state_of(*operand.array), state_of(destination)) != Overlap::none;
  };
  const bool is_at_risk = std::ranges::any_of(graph_of(expression).operands, reads_destination);
  return is_at_risk ? evaluate(expression) : expression;
}

/// Requires values that fit, and indices in range.
void scatter_checked(const Array& destination, const Points& points, const Expression& values,
                     const Collisions& collisions) {
  // Staging sends the whole span back, which must not reach the elements of other views.
  const ArrayState& state = state_of(destination);
  const bool has_gaps = state.reach.size() != state.size_bytes;
  const bool is_direct = has_span(destination) && (!has_gaps || destination.is_host_accessible());
  const Array target = is_direct ? destination : destination.clone();
  scatter_at(span_of(target), points.places_in(target), values, collisions);
  if (!is_direct) copy(target, destination);
}

void scatter_points(const Array& destination, Indices indices, const Expression& given,
                    int first_axis, const Collisions& collisions) {
  require_destination(state_of(destination));
  for (Expression& index : indices) index = apart_from(destination, index);
  const Points points(Domain::of(destination), indices, first_axis, "scatter");
  const Domain domain{points.shape_for(destination.shape()), Domain::of(destination).device};
  require_broadcast("scatter", given.shape(), domain.shape);
  const Expression values = repeatable(apart_from(destination, given));
  Domain(domain).join_device(value_of(values).domain);

  const DType own = destination.dtype();
  const DType carrier = own.lanes() > 1 ? own : own.carrier();
  const DType dtype =
      collisions.combine ? Combiner(*collisions.combine, carrier, /*widens=*/false, "scatter").dtype
                         : own;
  if (collisions.combine && std::holds_alternative<Function>(*collisions.combine) &&
      dtype != carrier && dtype != computed_as(carrier)) {
    refuse("scatter", "the array is " + std::string(own.name()) + ", but the function combines " +
                          std::string(dtype.name()));
  }
  if (!collisions.are_impossible) points.check();
  if (element_count(domain.shape) == 0) return;

  if (!collisions.combine && !is_basic(own)) {
    const Array converted = empty(destination.device(), domain.shape, own);
    write(converted, values);
    return scatter_checked(as_words(destination), points, as_words(converted), collisions);
  }
  const Expression converted = within(domain, cast(values, dtype));
  if (graph_of(converted).can_fail()) for_each(converted);
  if (dtype == own) return scatter_checked(destination, points, converted, collisions);
  const Array wide = destination.to(dtype);
  scatter_checked(wide, points, converted, collisions);
  copy(wide, destination,
       {.mode = is_narrow_integer(own) ? Mode::unchecked : Mode::checked, .all_or_nothing = true});
}

/// The mask on the array's device, ready to be computed more than once.
Expression checked_mask(const Domain& array, const Expression& mask, std::string_view action) {
  if (mask.dtype() != bool_)
    refuse(action, "a mask must be of bool, not " + std::string(mask.dtype().name()));
  const Dims& shape = mask.shape();
  if (shape.size() > array.shape.size() ||
      !std::ranges::equal(shape, std::span(array.shape).first(shape.size()))) {
    throw Error(ErrorCode::out_of_bounds, "a mask of shape " + to_string(shape) +
                                              " does not match the leading axes of shape " +
                                              to_string(array.shape));
  }
  return repeatable(within({shape, array.device, array.is_device_weak}, mask));
}

/// On each of a mask's axes, the indices at which it is true.
Indices indices_where(const Expression& mask) {
  const Array positions = positions_where(mask);
  const Dims strides = contiguous_strides(mask.shape(), 1);
  if (strides.size() == 1) return {positions};
  Indices indices;
  for (std::size_t axis = 0; axis < strides.size(); ++axis) {
    indices.push_back(positions / strides[axis] % mask.shape()[axis]);
  }
  return indices;
}

}  // namespace
}  // namespace detail

using detail::value_of;

Array take(const Expression& values, const Expression& indices, int axis) {
  return take_points(values, {indices}, axis);
}

Array take_points(const Expression& values, const std::vector<Expression>& indices,
                  int first_axis) {
  detail::Domain domain = value_of(values).domain;
  for (const Expression& index : indices) domain.join_device(value_of(index).domain);
  const Device device = domain.require_device("take from");
  const detail::Points points(domain, indices, first_axis, "take");
  const Array result = empty(device, points.shape_for(domain.shape), detail::stored_dtype(values));
  const std::optional<Array>& given = value_of(values).array;
  if (result.size() == 0 || element_count(domain.shape) == 0) {
    points.check();
  } else if (given) {
    detail::take_into(result, *given, points);
  } else if (detail::is_better_picked_first(values, result.size())) {
    points.check();
    result.assign(detail::with_operands(
        detail::within(domain, values), result.shape(),
        [&](const Array& operand) {
          Array picked = empty_like(result, operand.dtype());
          detail::take_into(picked, operand, points);
          return picked;
        },
        [&](const detail::Counter& counter) { return points.values_of(counter, device); }));
  } else {
    detail::take_into(result, evaluate(detail::within(domain, values)), points);
  }
  return result;
}

void scatter(const Array& destination, const Expression& indices, const Expression& values,
             int axis, const std::optional<Combination>& combine) {
  scatter_points(destination, {indices}, values, axis, combine);
}

void scatter_points(const Array& destination, const std::vector<Expression>& indices,
                    const Expression& values, int first_axis,
                    const std::optional<Combination>& combine) {
  detail::scatter_points(destination, indices, values, first_axis, {combine});
}

Array take_where(const Expression& values, const Expression& mask) {
  const Expression is_taken = detail::checked_mask(value_of(values).domain, mask, "take");
  if (mask.shape().empty()) {
    return take_where(detail::with_new_axes(values, 0), detail::with_new_axes(is_taken, 0));
  }
  const DType dtype = detail::stored_dtype(values);
  if (mask.shape() != values.shape() || !detail::is_basic(dtype)) {
    return take_points(values, detail::indices_where(is_taken));
  }
  return detail::select_values(detail::repeatable(values), is_taken);
}

void scatter_where(const Array& destination, const Expression& mask, const Expression& values) {
  const Expression is_set = detail::checked_mask(detail::Domain::of(destination), mask, "scatter");
  if (mask.shape().empty()) {
    return scatter_where(detail::with_new_axes(destination, 0), detail::with_new_axes(is_set, 0),
                         values);
  }
  const bool is_one_value = values.shape().empty() &&
                            (value_of(values).array || detail::graph_of(values).operands.empty());
  if (!is_one_value || !destination.dtype().is_builtin()) {
    return detail::scatter_points(destination, detail::indices_where(is_set), values, 0,
                                  {.are_impossible = true});
  }

  // As words, so that the other elements keep their very bits.
  const Array value = empty(destination.device(), {}, destination.dtype());
  detail::write(value, values);
  const Array words = detail::as_words(destination);
  const std::size_t rank = mask.shape().size();
  words.assign(where(detail::with_new_axes(is_set, rank, words.shape().size() - rank),
                     detail::as_words(value), words));
}

}  // namespace crosscast
