// Evaluations that are under test, and so count toward a case's outcome.
#pragma once

#include <algorithm>
#include <string>
#include <string_view>
#include <vector>

#include "case.hpp"
#include "crosscast/creation.hpp"
#include "crosscast/evaluate.hpp"
#include "crosscast/runtime.hpp"

namespace crosscast::conformance {

inline bool has_feature(const Device& device, std::string_view feature) {
  const std::vector<std::string>& features = device.info().features;
  return std::find(features.begin(), features.end(), feature) != features.end();
}

/// Gives what `work` does, and notes whether any of it was staged.
template <class Work>
auto under_test(Context& context, const Work& work) {
  const Context::StagingWatch watch(context);
  return work();
}

inline ExpressionPlan plan(Context& context, const std::vector<Output>& outputs) {
  ExpressionPlan planned(outputs);
  if (planned.is_staged()) context.was_staged = true;
  return planned;
}

/// In one pass, each into a new array of its own dtype. They must have one shape.
inline std::vector<Array> compute_all(Context& context, const std::vector<Expression>& values) {
  std::vector<Output> outputs;
  std::vector<Array> arrays;
  for (const Expression& value : values) {
    arrays.push_back(empty(context.device, value.shape(), value.dtype()));
    outputs.push_back({arrays.back(), value});
  }
  const ExpressionPlan planned = plan(context, outputs);
  under_test(context, [&] { planned.run(); });
  return arrays;
}

inline Array compute(Context& context, const Expression& value) {
  return compute_all(context, {value}).front();
}

}  // namespace crosscast::conformance
