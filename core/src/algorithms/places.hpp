// Reading and writing a contiguous vector at places that an expression computes.
#pragma once

#include <optional>

#include "algorithms/operands.hpp"

namespace crosscast::detail {

/// The elements at some int32 or int64 places, which must be in range. See XC_NODE_GATHER.
Expression gather(const Array& vector, const Expression& places);

/// What becomes of values that have one place.
struct Collisions {
  std::optional<Combination> combine = std::nullopt;  ///< Without it, the last one stays.
  bool are_impossible = false;
};

/// See xc_scatter. The places have the whole shape, and the values broadcast to it. To be combined,
/// they must have a dtype that is computed in.
void scatter_at(const Array& vector, const Expression& places, const Expression& values,
                const Collisions& collisions);

/// Whether the device's plugin scatters at all.
bool can_scatter(const Array& destination);

}  // namespace crosscast::detail
