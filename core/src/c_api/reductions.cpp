// Reductions of whole arrays and along axes.
#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "crosscast/algorithms.hpp"
#include "crosscast/axes.hpp"
#include "crosscast/creation.hpp"
#include "crosscast/detail/c_api/errors.hpp"
#include "crosscast/detail/expression_tools.hpp"

using namespace crosscast;
using namespace crosscast::c_api;

namespace {

struct ReduceOptions {
  /// For the reduction with that name, or with none if it is by a function.
  ReduceOptions(const crosscast_reduce_options* options, std::optional<std::string_view> name) {
    const crosscast_reduce_options given = options_of(options);
    require_flags(given.flags, CROSSCAST_REDUCE_KEEPDIMS);
    if (given.initial != nullptr && name) {
      throw BadArgument(
          "options.initial",
          "is only for crosscast_reduce_with and crosscast_reduce_along_with; leave it null");
    }
    if (given.ddof != 0 && name != "var")
      throw BadArgument("options.ddof", "is only for var; leave it zero");
    if (given.initial != nullptr) initial = literal_of(given.initial, "options.initial");
    keepdims = given.flags != 0;
    ddof = given.ddof;
  }

  /// Of the result, when every axis is reduced.
  Dims whole_shape(const Expression& values) const {
    return std::vector<std::int64_t>(keepdims ? values.shape().size() : 0, 1);
  }

  std::optional<Scalar> initial;
  bool keepdims;
  double ddof;
};

struct NamedReduction {
  std::string_view name;
  Scalar (*whole)(const Expression& values, double ddof);
  Array (*along)(const Expression& values, const Dims& axes, bool keepdims, double ddof);
};

template <class Result, Result (*whole)(const Expression&), auto along>
constexpr NamedReduction without_ddof(std::string_view name) {
  return {name, [](const Expression& values, double) -> Scalar { return whole(values); },
          [](const Expression& values, const Dims& axes, bool keepdims, double) {
            return along(values, axes, keepdims);
          }};
}

const NamedReduction& reduction_named(std::string_view name) {
  static constexpr std::array reductions{
      without_ddof<Scalar, sum, sum_along>("sum"),
      without_ddof<Scalar, prod, prod_along>("prod"),
      without_ddof<Scalar, min, min_along>("min"),
      without_ddof<Scalar, max, max_along>("max"),
      without_ddof<Scalar, mean, mean_along>("mean"),
      NamedReduction{"var", var, var_along},
      without_ddof<std::int64_t, argmin, argmin_along>("argmin"),
      without_ddof<std::int64_t, argmax, argmax_along>("argmax")};
  for (const NamedReduction& reduction : reductions) {
    if (reduction.name == name) return reduction;
  }
  throw BadArgument(
      "name", '"' + std::string(name) +
                  "\" is no reduction; pass sum, prod, min, max, mean, var, argmin or argmax");
}

}  // namespace

// The result of these two is a constant array, which goes to the device only if it is needed there.

crosscast_status crosscast_reduce(crosscast_expression* values, const char* name,
                                  const crosscast_reduce_options* options, crosscast_array** result,
                                  crosscast_error** error) {
  return produce(result, error, [&] {
    const Expression& source = expression_of(values, "values");
    const NamedReduction& reduction = reduction_named(text_of(name, "name"));
    const ReduceOptions given(options, reduction.name);
    const Scalar number = reduction.whole(source, given.ddof);
    return constant(detail::device_of(source), given.whole_shape(source), number);
  });
}

crosscast_status crosscast_reduce_with(crosscast_expression* values, crosscast_function* combine,
                                       const crosscast_reduce_options* options,
                                       crosscast_array** result, crosscast_error** error) {
  return produce(result, error, [&] {
    const Expression& source = expression_of(values, "values");
    const Function& combiner = value_of(combine, "combine");
    const ReduceOptions given(options, std::nullopt);
    const Device device = detail::device_of(source);
    const Dims shape = given.whole_shape(source);
    if (given.initial) return constant(device, shape, reduce(source, combiner, given.initial));
    const Array lanes = reduce_vectors(source, combiner);
    return lanes.rank() == 0 ? constant(device, shape, lanes.get({}))
                             : lanes.as_vectors().to(device).reshape(shape);
  });
}

crosscast_status crosscast_reduce_along(crosscast_expression* values, const char* name,
                                        int32_t count, const int64_t* axes,
                                        const crosscast_reduce_options* options,
                                        crosscast_array** result, crosscast_error** error) {
  return produce(result, error, [&] {
    const NamedReduction& reduction = reduction_named(text_of(name, "name"));
    const ReduceOptions given(options, reduction.name);
    return reduction.along(expression_of(values, "values"), dims_of(count, axes, "axes", "count"),
                           given.keepdims, given.ddof);
  });
}

crosscast_status crosscast_reduce_along_with(crosscast_expression* values,
                                             crosscast_function* combine, int32_t count,
                                             const int64_t* axes,
                                             const crosscast_reduce_options* options,
                                             crosscast_array** result, crosscast_error** error) {
  return produce(result, error, [&] {
    const ReduceOptions given(options, std::nullopt);
    return reduce_along(expression_of(values, "values"), value_of(combine, "combine"),
                        dims_of(count, axes, "axes", "count"), given.keepdims, given.initial);
  });
}
