// What a registered entry must make of its source's values, whatever its dtypes and its mode.
#pragma once

#include "bits.hpp"
#include "case.hpp"
#include "crosscast/detail/registrations.hpp"
#include "samples.hpp"

namespace crosscast::conformance {

struct EntrySamples {
  std::vector<Sample> fitting;
  std::vector<Sample> misfits;
  /// The misfits that lie nearest to where the rules change.
  std::vector<Sample> boundary_misfits;
};

/// Between built-in dtypes the results are the reference's. A plugin's dtype is read and written
/// through its carrier, so every entry must agree with the chain that the host would make.
///
/// Requires one of the four modes, or rounding to odd into a built-in float.
EntrySamples samples_for(Context& context, const detail::RegisteredEntry& entry);

/// Whether the entry may give `actual` where a sample says `expected`.
bool is_acceptable(Context& context, const detail::RegisteredEntry& entry, Bits expected,
                   Bits actual);

}  // namespace crosscast::conformance
