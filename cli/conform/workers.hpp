// Runs conformance cases in child processes, so that a plugin which crashes or hangs is a result.
#pragma once

#include <chrono>
#include <functional>
#include <string>
#include <vector>

#include "crosscast/conformance/suite.hpp"

namespace crosscast::cli {

struct WorkerOptions {
  /// Only the children call it: the parent loads no plugin and starts no thread.
  std::function<Device()> open_device;
  conformance::Options suite;
  int jobs = 1;
  std::chrono::seconds timeout;  ///< For one case.
};

/// What there is to test, which only a process that has loaded the plugin can tell.
struct Survey {
  std::string device;                      ///< "opencl:0 (its description)"
  std::string backend;                     ///< The one under test.
  std::vector<std::string> selected;       ///< The cases, in the suite's order.
  std::vector<std::string> entries;        ///< The case of each registered entry, selected or not.
  std::vector<std::string> kernels;        ///< The backend's named kernels, which no case tests.
  std::vector<std::string> idle_patterns;  ///< Those of --only and --skip that match no case.
};

/// Asks a child. Throws Error if the device does not open.
Survey survey(const WorkerOptions& options);

struct ConformResults {
  Survey survey;
  /// In the suite's order. A worker that has died three times leaves the rest of its cases out.
  std::vector<conformance::CaseResult> results;
};

/// Calls `on_result` as results arrive. Throws Error if no case is selected, or if the device does
/// not open.
ConformResults run_in_workers(
    const WorkerOptions& options,
    const std::function<void(std::size_t done, std::size_t all)>& on_result);

}  // namespace crosscast::cli
