#pragma once

#include "copy/step.hpp"

namespace crosscast::detail {

/// Runs a staged route to completion, with each step as a stage of the executor.
///
/// Returns the entry that declined, if one did. The whole copy can then start again by another
/// route, since the source is unchanged.
[[nodiscard]] const Entry* run_pipeline(RuntimeState& runtime, const Route& route,
                                        const Memory& source, const Memory& destination,
                                        const IterationSpace& space, const Rounding& rounding,
                                        Misfit& misfit);

}  // namespace crosscast::detail
