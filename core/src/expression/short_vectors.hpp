// The built-ins that look across a short vector's lanes, written in terms of those that do not. So
// no plugin needs to know them.
#pragma once

#include <span>

#include "crosscast/expression.hpp"
#include "crosscast/sdk/operation_table.hpp"

namespace crosscast::detail {

/// A row with V, for lanes of `dtype`.
Expression apply_whole(const sdk::Operation& operation, DType dtype,
                       std::span<const Expression> arguments);

/// The built-in `select`, whose meaning depends on the number of lanes.
Expression select_lanes(std::span<const Expression> arguments);

}  // namespace crosscast::detail
