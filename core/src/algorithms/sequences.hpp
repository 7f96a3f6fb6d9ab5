#pragma once

#include "crosscast/expression.hpp"

namespace crosscast::detail {

/// As `linspace`, computed in the dtype that the two ends have.
Expression evenly_spaced(const Device& device, Scalar start, Scalar stop, std::int64_t count,
                         bool endpoint);

}  // namespace crosscast::detail
