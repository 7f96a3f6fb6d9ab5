#pragma once

#include <map>
#include <string>
#include <utility>

#include "crosscast/crosscast.hpp"

namespace crosscast::testing {

using Options = std::map<std::string, std::string>;

/// The kernels that a GPU gets, and its staging through pinned memory, on any OpenCL device.
inline const Options as_gpu{{"tuning", "gpu"}};
/// The same, on a device with no float64 that flushes subnormals.
inline const Options as_minimal_gpu{{"tuning", "gpu"}, {"minimal_floats", "true"}};

/// The disk cache is off unless the options name a folder for it, and so is the self-test unless
/// they ask for it.
inline Config opencl_config(Options options = {}) {
  if (!options.contains("cache_dir")) options["cache_size"] = "0";
  options.emplace("self_test", "false");
  return {.backends = {{{.name = "opencl", .options = std::move(options)}}}};
}

inline Device opencl_device(Options options = {}) {
  return Runtime(opencl_config(std::move(options))).device("opencl");
}

}  // namespace crosscast::testing
