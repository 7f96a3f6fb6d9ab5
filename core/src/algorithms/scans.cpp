// Scans of whole arrays, along an axis and by key, and the reduction by key.
#include <string>
#include <vector>

#include "algorithms/flat_scan.hpp"
#include "algorithms/select.hpp"
#include "crosscast/algorithms.hpp"
#include "crosscast/axes.hpp"
#include "crosscast/by_key.hpp"
#include "crosscast/creation.hpp"
#include "crosscast/evaluate.hpp"
#include "crosscast/indexing.hpp"
#include "crosscast/runtime.hpp"
#include "expression/promotion.hpp"
#include "values/shape.hpp"

namespace crosscast {
namespace detail {
namespace {

using Role = Operand::Role;
using OptionalExpression = std::optional<Expression>;

/// One of the two functions that take xc_segments.
class Segments {
 public:
  Segments(const Array& source, const Array& heads, const Array& destination,
           const Combiner& combiner)
      : operands_{{Role::read_whole, source},
                  {Role::read_whole, heads},
                  {Role::filled_whole, destination}},
        request_{.struct_size = sizeof(xc_segments),
                 .count = source.size(),
                 .combiner = combiner.kind,
                 .function = abi_of(combiner.function, device_state_of(source)),
                 .destination_count = destination.size()},
        function_name_(name_of(combiner.function)),
        dispatch_(device_state_of(source), {}, operands_) {}

  void scan() {
    dispatch_.run({"a scan", "scan", function_name_, call(&xc_algorithms::scan_segments)});
  }

  /// Returns false if the device declines.
  bool reduce() {
    return dispatch_
        .run_in_place(
            {"a reduction", "reduce", function_name_, call(&xc_algorithms::reduce_segments)})
        .has_value();
  }

 private:
  decltype(Request::call) call(decltype(&xc_algorithms::scan_segments) function) {
    return [this, function](Binding& binding, xc_sink* sink) {
      request_.source = &binding.operand(0);
      request_.heads = &binding.operand(1);
      request_.destination = &binding.operand(2);
      request_.device = request_.source->device;
      return call_plugin(binding.algorithms(), function, request_, sink);
    };
  }

  std::vector<Operand> operands_;
  xc_segments request_;
  std::string function_name_;
  Dispatch dispatch_;
};

/// `initial` as one element of `dtype`, on the host.
Array initial_element(const Expression& initial, DType dtype, const Device& host) {
  const Domain& domain = value_of(initial).domain;
  const Array element = empty(domain.device ? domain.require_device("scan") : host, {}, dtype);
  element.assign(initial);
  return element.to(host);
}

/// Where a scan starts over: at the true elements of `heads`, or if there are none, at each line.
struct Restarts {
  std::size_t axis = 0;
  std::optional<Array> heads = std::nullopt;
};

/// Evaluated as `dtype`, if it would show that slices compute an element twice or not at all.
Expression sliceable(const Expression& values, DType dtype) {
  return graph_of(cast(values, dtype)).must_run_exactly_once() ? evaluate(values, dtype) : values;
}

/// An exclusive scan is the inclusive one of values that have moved on by one place, with the
/// initial value at the start of each run.
Array shifted(const Expression& values, const Lines& lines, const Restarts& restarts,
              const Array& initial) {
  const Array buffer = empty(device_of(values), lines.shape(), initial.dtype());
  const Array view = lines.restored(buffer);
  const auto axis = static_cast<int>(restarts.axis);
  view.slice(axis, {1}).assign(sliced(sliceable(values, initial.dtype()), axis, {0, -1}));
  write(view.slice(axis, {0, 1}), initial);
  if (restarts.heads) buffer.assign(where(*restarts.heads, initial.to(buffer.device()), buffer));
  return buffer;
}

Array scan(const Expression& values, const Combination& combine, const OptionalExpression& initial,
           const Restarts& restarts = {}) {
  const DType own = values.dtype();
  if (own.lanes() > 1 && std::holds_alternative<Fold>(combine)) {
    const Expression vectors = repeatable(values);
    std::vector<Expression> lanes;
    for (int k = 0; k < own.lanes(); ++k) {
      const OptionalExpression start = initial ? cast(*initial, own).lane(k) : initial;
      lanes.emplace_back(scan(vectors.lane(k), combine, start, restarts));
    }
    return evaluate(make_vector(lanes));
  }

  // Bools add up to whether any was true, which a count tells.
  const Combiner combiner(combine, own, /*widens=*/false, "scan");
  const Device device = device_of(values);
  std::optional<Array> start;
  if (initial) start = initial_element(*initial, combiner.dtype, device.runtime().cpu());
  if (element_count(values.shape()) == 0) return empty(device, values.shape(), own);

  const Lines lines(values.shape(), restarts.axis);
  const bool is_flat = !restarts.heads && lines.length() == element_count(values.shape()) &&
                       (combiner.kind == XC_COMBINE_ADD || combiner.kind == XC_COMBINE_FUNCTION);
  const Array source = start && !is_flat ? shifted(values, lines, restarts, *start)
                                         : lines.buffer_of(values, combiner.dtype);
  const Array result = is_borrowed(source, values) ? empty_like(source) : source;
  if (is_flat) {
    run_scan(source.reshape({-1}), result.reshape({-1}), combiner, start ? start->data() : nullptr);
  } else {
    const Array heads = restarts.heads ? *restarts.heads : zeros(device, lines.shape(), bool_);
    if (!restarts.heads) heads.index(-1, 0).fill(true);
    Segments(source, heads, result, combiner).scan();
  }
  if (is_narrow_integer(own)) return lines.restored(result).to(own, Mode::unchecked);  // It wraps.
  return in_dtype(lines.restored(result), own);
}

Array scan_whole(const Expression& values, const std::optional<Function>& combine,
                 const OptionalExpression& initial) {
  require_one_axis(values, "scan");
  return scan(values, combine ? Combination(*combine) : Fold::sum, initial);
}

Array scan_along(const Expression& values, int axis, const Combination& combine,
                 const OptionalExpression& initial) {
  value_of(values).domain.require_device("scan");
  return scan(values, combine, initial, {resolve_axis(axis, values.shape())});
}

/// Keys and values that have been checked, and are on one device.
struct Keyed {
  Keyed(const Expression& given_keys, const Expression& given_values, std::string_view action)
      : keys(given_keys), values(given_values) {
    require_one_axis(keys, action);
    if (!values.shape().empty() && values.shape() != keys.shape()) {
      refuse_values(action, keys, values.shape());
    }
    Domain domain = value_of(keys).domain;
    domain.join_device(value_of(values).domain);
    keys = within(domain, keys);
    values = within(domain, values);
    keys = sliceable(keys, keys.dtype());
  }

  /// True for the first key of each run.
  Array heads(const std::optional<Function>& equal) const {
    if (equal) operand_dtype(*equal, "compare keys", /*compares=*/true);
    const Array result = empty(device_of(keys), keys.shape(), bool_);
    const Expression before = sliced(keys, 0, {0, -1});
    const Expression after = sliced(keys, 0, {1});
    result.slice(0, {0, 1}).fill(true);
    result.slice(0, {1}).assign(equal ? !(*equal)(before, after) : apply("any", {before != after}));
    return result;
  }

  Expression keys;
  Expression values;
};

Array scan_by_key(const Keyed& keyed, const ByKeyOptions& options,
                  const OptionalExpression& initial) {
  return scan(keyed.values, options.combine, initial, {.heads = keyed.heads(options.equal)});
}

}  // namespace
}  // namespace detail

Array inclusive_scan(const Expression& values, const std::optional<Function>& combine) {
  return detail::scan_whole(values, combine, std::nullopt);
}

Array exclusive_scan(const Expression& values, const Expression& initial,
                     const std::optional<Function>& combine) {
  return detail::scan_whole(values, combine, initial);
}

Array inclusive_scan_along(const Expression& values, int axis, const Combination& combine) {
  return detail::scan_along(values, axis, combine, std::nullopt);
}

Array exclusive_scan_along(const Expression& values, int axis, const Expression& initial,
                           const Combination& combine) {
  return detail::scan_along(values, axis, combine, initial);
}

Array inclusive_scan_by_key(const Expression& keys, const Expression& values,
                            const ByKeyOptions& options) {
  return detail::scan_by_key({keys, values, "scan"}, options, std::nullopt);
}

Array exclusive_scan_by_key(const Expression& keys, const Expression& values,
                            const Expression& initial, const ByKeyOptions& options) {
  return detail::scan_by_key({keys, values, "scan"}, options, initial);
}

std::pair<Array, Array> reduce_by_key(const Expression& keys, const Expression& values,
                                      const ByKeyOptions& options) {
  const detail::Keyed keyed(keys, values, "reduce");
  const detail::Combiner combiner(options.combine, values.dtype(), /*widens=*/true, "reduce");
  const Array heads = keyed.heads(options.equal);
  const Array starts = detail::positions_where(heads);
  const Array source = detail::dense_array(keyed.values, combiner.dtype);

  Array totals = empty_like(starts, combiner.dtype);
  if (starts.size() > 0 && !detail::Segments(source, starts, totals, combiner).reduce()) {
    const Array running = detail::is_borrowed(source, values) ? empty_like(source) : source;
    detail::Segments(source, heads, running, combiner).scan();
    const Array ends = full(starts.device(), starts.shape(), -1, int64);
    ends.slice(0, {0, -1}).assign(starts.slice(0, {1}) - 1);
    totals = take(running, ends);
  }
  return {take(keyed.keys, starts), detail::in_dtype(totals, combiner.result)};
}

}  // namespace crosscast
