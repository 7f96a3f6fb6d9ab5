// Whether an entry keeps to the stream that it is given.
#pragma once

#include "crosscast/detail/registrations.hpp"
#include "trial.hpp"

namespace crosscast::conformance {

/// Runs the trial behind a backlog: after uploads to its operands, and after a download of its
/// destination. Throws Failure if the entry overtakes either. It does nothing unless the entry's
/// device has streams.
///
/// The trial's layouts are dense and have one axis, and its contents have no misfit.
void check_stream_order(Context& context, const detail::Registrations& registrations,
                        const detail::RegisteredEntry& entry, EntryTrial trial,
                        const Contents& contents);

}  // namespace crosscast::conformance
