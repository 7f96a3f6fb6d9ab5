// The suite that certifies a device. See docs/conformance.md.
#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "crosscast/conformance/depth.hpp"
#include "crosscast/device.hpp"

namespace crosscast::conformance {

struct Options {
  /// Shell patterns for the cases to run; none means all. A pattern matches a whole name, or its
  /// leading parts: "layout", "values/*/float16".
  std::vector<std::string> only = {};
  /// Patterns for cases to leave out, even if `only` matches them.
  std::vector<std::string> skip = {};
  Depth depth = Depth::standard;
  /// A case's inputs depend on its name, the depth and this, so it repeats when it is run alone.
  std::uint64_t seed = 0;
  /// Adds the group "huge", which needs `huge_case_memory` on the device.
  bool include_huge = false;
  /// The running backend under test, whose registrations make the groups "entry" and "dtype". Empty
  /// means the device's own. Name one that has no device, and only adds entries for host memory.
  std::string backend = {};
};

/// The most bytes that a case of the group "huge" holds at once.
inline constexpr std::int64_t huge_case_memory = (std::int64_t{4} << 30) + (64 << 20);

enum class Outcome {
  native,       ///< Passed, with no copy under test going through staging chunks.
  staged,       ///< Passed, with at least one that did.
  unsupported,  ///< A copy has no route, a huge case has no room, or an entry cannot be reached.
  failed
};

std::string_view to_string(Outcome outcome);

/// The one that the options name, or else the device's own.
std::string backend_under_test(const Device& device, const Options& options);

struct CaseResult {
  std::string name;  ///< "values/float32/float16/checked"
  Outcome outcome;
  std::string
      reason;  ///< Empty if the case passed. Else the first fault, and the copy that had it.
  /// False if the case was unsupported, or other backends did all of its work.
  bool reached_backend = false;

  bool passed() const { return outcome == Outcome::native || outcome == Outcome::staged; }
};

/// The cases that `run` would take, in its order.
std::vector<std::string> case_names(const Device& device, const Options& options = {});
/// Those that every device gets, which is all but the groups "entry" and "dtype".
std::vector<std::string> case_names(const Options& options = {});

/// Runs the selected cases on the calling thread, and calls `on_result` after each. Whatever goes
/// wrong in a case is that case's result; an exception from `on_result` ends the run.
std::vector<CaseResult> run(const Device& device, const Options& options = {},
                            const std::function<void(const CaseResult&)>& on_result = {});

}  // namespace crosscast::conformance
