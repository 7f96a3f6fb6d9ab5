#pragma once

#include <optional>

#include "expressions/program.hpp"
#include "resources.hpp"

namespace crosscast::cpu {

/// Evaluates a large graph whose inputs are all transposed, as in `a.T + b.T`. It computes in the
/// inputs' order, and so transposes only the results. Gives nothing for any other graph.
std::optional<xc_status> evaluate_transposed(const xc_graph& graph, const Resources& resources,
                                             const Program::FindFunction& find_function);

}  // namespace crosscast::cpu
