// Runs the conformance suite from a test. Link crosscast::conformance.
#pragma once

#include <vector>

#include "crosscast/conformance/suite.hpp"
#include "support/catch.hpp"

namespace crosscast::testing {

/// Fails the test for each case that fails or is unsupported, and if no case is selected. Gives the
/// results, for a caller that also cares which cases were staged.
inline std::vector<conformance::CaseResult> check_conformance(
    const Device& device, const conformance::Options& options = {}) {
  const auto report = [&](const conformance::CaseResult& result) {
    INFO(result.name << " on " << device.name() << " with seed " << options.seed << ": "
                     << to_string(result.outcome) << "\n"
                     << result.reason);
    CHECK(result.passed());
  };
  auto results = conformance::run(device, options, report);
  CHECK_FALSE(results.empty());
  return results;
}

}  // namespace crosscast::testing
