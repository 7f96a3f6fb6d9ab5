// The public reductions, whole and along axes.
#include <algorithm>
#include <array>
#include <limits>
#include <optional>
#include <string_view>
#include <vector>

#include "algorithms/reduce.hpp"
#include "array/array_state.hpp"
#include "crosscast/algorithms.hpp"
#include "crosscast/axes.hpp"
#include "crosscast/creation.hpp"
#include "crosscast/evaluate.hpp"
#include "expression/promotion.hpp"

namespace crosscast {
namespace detail {
namespace {

/// The position of the first of some bools that is `wanted`, if they are an array in host memory
/// and that comes so early that one thread is the quickest to find it.
std::optional<std::int64_t> find_early(const Array& bools, bool wanted) {
  if (!state_of(bools).is_plain()) return std::nullopt;
  static constexpr std::array<char, 1024> zeros{};
  constexpr std::int64_t longest_search = 512 << 10;
  const std::string_view bytes(static_cast<const char*>(bools.data()),
                               std::min(bools.size(), longest_search));
  std::size_t start = 0;
  const std::string_view nothing(zeros.data(), zeros.size());
  while (wanted && bytes.substr(start).starts_with(nothing)) start += nothing.size();
  const std::size_t found = wanted ? bytes.find_first_not_of('\0', start) : bytes.find('\0');
  return found != std::string_view::npos ? std::optional<std::int64_t>(found) : std::nullopt;
}

/// Null unless the values are just an array of bools.
const Array* bools_in(const Expression& values) {
  const std::optional<Array>& array = value_of(values).array;
  return array && array->dtype() == bool_ ? &*array : nullptr;
}

Scalar fold_whole(const Expression& values, Fold fold, std::string_view action) {
  const Combiner combiner(fold, values.dtype(), /*widens=*/true, action);
  return reduce_whole(values, combiner).get({}).to(combiner.result);
}

Scalar only_element(const Array& array) { return array.reshape({}).get({}); }

Scalar extreme_of(const Expression& values, Fold fold) {
  constexpr std::string_view action = "find an extreme";
  const Array* bools = bools_in(values);
  if (bools == nullptr || !state_of(*bools).is_plain()) return fold_whole(values, fold, action);
  if (find_early(*bools, fold == Fold::max)) return fold == Fold::max;
  // Any byte but zero is true, so the bytes have the same extreme.
  return fold_whole(bools->reinterpret(uint8), fold, action).to(bool_);
}

std::int64_t position_of_extreme(const Expression& values, Fold fold) {
  if (const Array* bools = bools_in(values)) {
    if (const auto position = find_early(*bools, fold == Fold::max)) return *position;
  }
  return only_element(find_extremes(values, ReducedAxes(values.shape()), fold)).as<std::int64_t>();
}

/// The values in the dtype that a mean is computed in.
Expression as_reals(const Expression& values, std::string_view action) {
  value_of(values).domain.require_device(action);
  const DType own = values.dtype();
  require_scalars(own, action, "take one lane");
  require_real(own);
  return cast(repeatable(values), is_float(own) ? computed_as(own) : float64);
}

/// For each result, the value at one position on the reduced axes.
Expression term_of(const Expression& values, const ReducedAxes& axes, std::int64_t position) {
  const Dims index = unravel(position, axes.reduced_shape());
  return viewed(values, [&](Array array) {
    for (std::size_t axis = 0; axis < index.size(); ++axis) {
      if (axes.contains(axis))
        array = array.slice(static_cast<int>(axis), {index[axis], index[axis] + 1});
    }
    return array;
  });
}

/// All the terms, if they are so few that a formula of them takes one pass, where reductions would
/// take several over results nearly as large as the values. Otherwise none.
std::vector<Expression> few_terms(const Expression& values, const ReducedAxes& axes) {
  constexpr std::int64_t most_terms = 8;
  constexpr std::int64_t most_nodes = 32;
  std::vector<Expression> terms;
  if (axes.count() > most_terms) return terms;
  const Graph graph = graph_of(values);
  // An error would name an element of a term, and not of the values.
  if (graph.can_fail() || axes.count() * std::ssize(graph.nodes) > most_nodes) return terms;
  for (std::int64_t k = 0; k < axes.count(); ++k) terms.push_back(term_of(values, axes, k));
  return terms;
}

Expression total_of(const std::vector<Expression>& terms) {
  Expression total = terms[0];
  for (std::size_t k = 1; k < terms.size(); ++k) total = total + terms[k];
  return total;
}

Array sum_of(const Expression& reals, const ReducedAxes& axes) {
  return reduce_axes(reals, axes, {XC_COMBINE_ADD, reals.dtype()});
}

Array mean_of(const Expression& values, const ReducedAxes& axes) {
  const Expression reals = as_reals(values, "find a mean");
  const auto count = static_cast<double>(axes.count());
  if (const auto terms = few_terms(reals, axes); !terms.empty())
    return evaluate(total_of(terms) / count);
  const Array result = sum_of(reals, axes);
  result /= count;
  return result;
}

/// The mean is found from the distances to the first value, which are small even if it is large.
Array variance_of(const Expression& values, const ReducedAxes& axes, double ddof) {
  const Expression reals = as_reals(values, "find a variance");
  const auto count = static_cast<double>(axes.count());
  const double freedom = std::max(count - ddof, 0.0);
  if (count == 0) {
    return full(device_of(reals), axes.kept_shape(), std::numeric_limits<double>::quiet_NaN(),
                reals.dtype());
  }

  if (std::vector<Expression> terms = few_terms(reals, axes); !terms.empty()) {
    const Expression first = terms[0];
    for (Expression& term : terms) term = term - first;
    const Expression mean = total_of(terms) / count;
    for (Expression& term : terms) term = (term - mean) * (term - mean);
    return evaluate(total_of(terms) / freedom);
  }

  if (const std::optional<Array> squares = squared_deviations(reals, axes)) {
    *squares /= freedom;
    return *squares;
  }

  // An error must name an element of the values, so a term of them is never the first to fail.
  if (graph_of(reals).can_fail()) for_each(reals);
  const Array first = evaluate(term_of(reals, axes, 0));
  const Array excess = sum_of(reals - first, axes);
  const Array mean = evaluate(first + excess / count);
  const Expression distance = reals - mean;
  const Array result = sum_of(distance * distance, axes);
  // What rounding took from the mean is in every distance.
  const Expression error = first - mean + excess / count;
  const Expression squares = result - error * error * count;
  result.assign(where(squares < 0, 0, squares) / freedom);
  return result;
}

}  // namespace
}  // namespace detail

using detail::ReducedAxes;

Scalar sum(const Expression& values) {
  detail::require_scalars(values.dtype(), "sum", "take one lane, or use reduce_vectors");
  return detail::fold_whole(values, Fold::sum, "sum");
}

Scalar prod(const Expression& values) { return detail::fold_whole(values, Fold::prod, "multiply"); }

Scalar min(const Expression& values) { return detail::extreme_of(values, Fold::min); }

Scalar max(const Expression& values) { return detail::extreme_of(values, Fold::max); }

Scalar mean(const Expression& values) {
  return detail::only_element(detail::mean_of(values, ReducedAxes(values.shape())));
}

Scalar var(const Expression& values, double ddof) {
  return detail::only_element(detail::variance_of(values, ReducedAxes(values.shape()), ddof));
}

std::int64_t argmin(const Expression& values) {
  return detail::position_of_extreme(values, Fold::min);
}

std::int64_t argmax(const Expression& values) {
  return detail::position_of_extreme(values, Fold::max);
}

Scalar reduce(const Expression& values, const Function& combine, std::optional<Scalar> initial) {
  const DType dtype = detail::operand_dtype(combine, "reduce");
  detail::require_scalars(dtype, "reduce to one number", "use reduce_vectors");
  if (initial) initial = initial->to(dtype);
  if (initial && element_count(values.shape()) == 0) return *initial;

  const Scalar result = reduce_vectors(values, combine).get({});
  if (!initial) return result;
  // The function may run nowhere but on that device.
  return evaluate(combine(full(detail::device_of(values), {}, *initial), result)).get({});
}

Array reduce_vectors(const Expression& values, const Function& combine) {
  return detail::reduce_whole(values, {combine, values.dtype(), /*widens=*/true, "reduce"})
      .as_lanes();
}

Array reduce_along(const Expression& values, const Combination& combine, const Dims& axes,
                   bool keepdims, std::optional<Scalar> initial) {
  const Device device = detail::value_of(values).domain.require_device("reduce");
  const ReducedAxes reduced(values.shape(), axes);
  const detail::Combiner combiner(combine, values.dtype(), /*widens=*/true, "reduce");
  if (initial) {
    detail::require_scalars(combiner.dtype, "start from a number", "leave the initial value out");
    initial = initial->to(combiner.result).to(combiner.dtype);
  }
  const bool is_initial = initial && reduced.count() == 0;
  const Array result = is_initial ? full(device, reduced.kept_shape(), *initial)
                                  : detail::reduce_axes(values, reduced, combiner);
  if (initial && !is_initial) result.assign(detail::combined(combine, *initial, result));
  return detail::in_dtype(reduced.finish(result, keepdims), combiner.result);
}

Array sum_along(const Expression& values, const Dims& axes, bool keepdims) {
  return reduce_along(values, Fold::sum, axes, keepdims);
}

Array prod_along(const Expression& values, const Dims& axes, bool keepdims) {
  return reduce_along(values, Fold::prod, axes, keepdims);
}

Array min_along(const Expression& values, const Dims& axes, bool keepdims) {
  return reduce_along(values, Fold::min, axes, keepdims);
}

Array max_along(const Expression& values, const Dims& axes, bool keepdims) {
  return reduce_along(values, Fold::max, axes, keepdims);
}

Array mean_along(const Expression& values, const Dims& axes, bool keepdims) {
  const ReducedAxes reduced(values.shape(), axes);
  return reduced.finish(detail::mean_of(values, reduced), keepdims);
}

Array var_along(const Expression& values, const Dims& axes, bool keepdims, double ddof) {
  const ReducedAxes reduced(values.shape(), axes);
  return reduced.finish(detail::variance_of(values, reduced, ddof), keepdims);
}

Array argmin_along(const Expression& values, const Dims& axes, bool keepdims) {
  const ReducedAxes reduced(values.shape(), axes);
  return reduced.finish(find_extremes(values, reduced, Fold::min), keepdims);
}

Array argmax_along(const Expression& values, const Dims& axes, bool keepdims) {
  const ReducedAxes reduced(values.shape(), axes);
  return reduced.finish(find_extremes(values, reduced, Fold::max), keepdims);
}

}  // namespace crosscast
