#pragma once

#include "array/array_state.hpp"
#include "expression/node.hpp"

namespace crosscast::detail {

/// The short way for a small expression whose arrays are all plain, and as large as its
/// destination. It allocates nothing. Requires a valid assignment.
///
/// Returns false if the expression is not one of those, or a value does not fit. The inputs are
/// then as they were, so the general way can start again, and report the misfit.
bool try_host_evaluation(const Node& value, const ArrayState& destination);

}  // namespace crosscast::detail
