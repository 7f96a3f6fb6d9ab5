#include "crosscast/algorithms.hpp"

#include <nanobind/stl/variant.h>

#include <variant>

#include "bindings.hpp"
#include "crosscast/axes.hpp"
#include "crosscast/by_key.hpp"
#include "crosscast/detail/expression_tools.hpp"
#include "crosscast/histogram.hpp"
#include "crosscast/indexing.hpp"

namespace crosscast::python {
namespace {

using Expressions = std::vector<Expression>;
using OptionalExpression = std::optional<Expression>;
using OptionalFunction = std::optional<Function>;
/// A Combination, with a fold by its name.
using Named = std::variant<std::string, Function>;

Combination combination_of(const Named& named) {
  const auto* name = std::get_if<std::string>(&named);
  return name != nullptr ? Combination(parse_fold(*name)) : std::get<Function>(named);
}

std::optional<Scalar> scalar_of(const std::optional<Array>& element) {
  return element ? std::optional(element->get({})) : std::nullopt;
}

/// As `name`, which gives a number, and `name_along`.
template <auto Whole, auto Along, class... More>
void bind_reduction(nb::module_& module, const std::string& name) {
  module.def(name.c_str(), [](const Expression& values, More... more) {
    return to_number(run_unlocked([&] { return Whole(values, more...); }));
  });
  module.def((name + "_along").c_str(),
             [](const Expression& values, const Integers& axes, bool keepdims, More... more) {
               return Along(values, axes, keepdims, more...);
             },
             RunsUnlocked());
}

void bind_reductions(nb::module_& module) {
  bind_reduction<sum, sum_along>(module, "sum");
  bind_reduction<prod, prod_along>(module, "prod");
  bind_reduction<min, min_along>(module, "min");
  bind_reduction<max, max_along>(module, "max");
  bind_reduction<mean, mean_along>(module, "mean");
  bind_reduction<var, var_along, double>(module, "var");
  bind_reduction<argmin, argmin_along>(module, "argmin");
  bind_reduction<argmax, argmax_along>(module, "argmax");
  module.def(
      "reduce",
      [](const Expression& values, const Function& combine, const std::optional<Array>& initial) {
        return to_number(run_unlocked([&] { return reduce(values, combine, scalar_of(initial)); }));
      },
      nb::arg(), nb::arg(), nb::arg().none());
  module.def(
      "reduce_along",
      [](const Expression& values, const Named& combine, const Integers& axes, bool keepdims,
         const std::optional<Array>& initial) {
        return reduce_along(values, combination_of(combine), axes, keepdims, scalar_of(initial));
      },
      nb::arg(), nb::arg(), nb::arg(), nb::arg(), nb::arg().none(), RunsUnlocked());
  module.def("reduce_vectors", reduce_vectors, RunsUnlocked());
  module.def(
      "reduce_by_key",
      [](const Expression& keys, const Expression& values, const Named& combine,
         const OptionalFunction& equal) {
        return reduce_by_key(keys, values, {combination_of(combine), equal});
      },
      nb::arg(), nb::arg(), nb::arg(), nb::arg().none(), RunsUnlocked());
}

/// A scan with an initial value is exclusive.
void bind_scans_and_sorts(nb::module_& module) {
  module.def(
      "scan",
      [](const Expression& values, int axis, const Named& combine,
         const OptionalExpression& initial) {
        return initial ? exclusive_scan_along(values, axis, *initial, combination_of(combine))
                       : inclusive_scan_along(values, axis, combination_of(combine));
      },
      nb::arg(), nb::arg(), nb::arg(), nb::arg().none(), RunsUnlocked());
  module.def(
      "scan_by_key",
      [](const Expression& keys, const Expression& values, const Named& combine,
         const OptionalFunction& equal, const OptionalExpression& initial) {
        const ByKeyOptions options{combination_of(combine), equal};
        return initial ? exclusive_scan_by_key(keys, values, *initial, options)
                       : inclusive_scan_by_key(keys, values, options);
      },
      nb::arg(), nb::arg(), nb::arg(), nb::arg().none(), nb::arg().none(), RunsUnlocked());

  for (const auto& [name, order] :
       {std::pair("sort", &sort_along), std::pair("argsort", &argsort)}) {
    module.def(
        name,
        [order](const Expression& keys, int axis, bool descending, const OptionalFunction& less) {
          return order(keys, axis, {descending, less});
        },
        nb::arg(), nb::arg(), nb::arg(), nb::arg().none(), RunsUnlocked());
  }
  module.def("sort_by_key", sort_by_key, nb::arg(), nb::arg(), nb::arg().none(), RunsUnlocked());
  module.def("sort_by_key_descending", sort_by_key_descending, RunsUnlocked());
  module.def("rank_among", detail::rank_among, RunsUnlocked());
}

void bind_indexing(nb::module_& module) {
  module.def("take_points", take_points, RunsUnlocked());
  module.def(
      "scatter_points",
      [](const Array& destination, const Expressions& indices, const Expression& values,
         int first_axis, const std::optional<Named>& combine) {
        scatter_points(destination, indices, values, first_axis,
                       combine ? std::optional(combination_of(*combine)) : std::nullopt);
      },
      nb::arg(), nb::arg(), nb::arg(), nb::arg(), nb::arg().none(), RunsUnlocked());
  module.def("take_where", take_where, RunsUnlocked());
  module.def("scatter_where", scatter_where, RunsUnlocked());
  module.def("concatenate", concatenate, RunsUnlocked());
  module.def("stack", stack, RunsUnlocked());

  module.def(
      "histogram",
      [](const Expression& values, const std::variant<std::int64_t, Array>& bins,
         std::optional<std::pair<double, double>> range, const OptionalExpression& weights) {
        const auto* edges = std::get_if<Array>(&bins);
        const Histogram result =
            edges != nullptr ? histogram(values, *edges, weights)
                             : histogram(values, std::get<std::int64_t>(bins), range, weights);
        return std::pair(result.counts, result.edges);
      },
      nb::arg(), nb::arg(), nb::arg().none(), nb::arg().none(), RunsUnlocked());
  module.def("bincount", bincount, nb::arg(), nb::arg(), nb::arg().none(), RunsUnlocked());
}

}  // namespace

void bind_algorithms(nb::module_& module) {
  bind_reductions(module);
  bind_scans_and_sorts(module);
  bind_indexing(module);
}

}  // namespace crosscast::python
