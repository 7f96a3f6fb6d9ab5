#pragma once

#include "copy/step_runner.hpp"

namespace crosscast::detail {

/// Runs a staged route chunk by chunk, to completion. Two chunks are under way at once, so that one
/// is converted while the other travels.
///
/// Returns the entry that declined, if one did. The whole copy can then start again by another
/// route, since the source is unchanged.
[[nodiscard]] const Entry* run_pipeline(RuntimeState& runtime, const Route& route,
                                        const Memory& source, const Memory& destination,
                                        const Layout& layout, Misfit& misfit);

}  // namespace crosscast::detail
