#pragma once

#include "array/array_state.hpp"
#include "crosscast/copy.hpp"

namespace crosscast::detail {

/// The commonest copy, with nothing to validate or simplify: between two contiguous host arrays of
/// one shape that lie apart. For a small one, an Assignment would take most of the time.
///
/// Returns false for any other copy, and for one that its entry declines. Nothing has then been
/// written. `known` is the route of a plan with these options, and saves the search if it fits.
bool try_host_copy(const ArrayState& source, const ArrayState& destination,
                   const CopyOptions& options, const Route* known = nullptr);

}  // namespace crosscast::detail
