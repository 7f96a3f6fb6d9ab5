// The ICD loader passes over a driver that it cannot load, in silence and for good. These functions
// look at the drivers' libraries before and after it does.
#pragma once

#include <optional>
#include <string>
#include <vector>

namespace crosscast::opencl {

/// The libraries that the ICD loader is told of, by its folder of .icd files or by the environment.
std::vector<std::string> installed_drivers();

/// Provides what a driver is known to need in order to load. Call it before any OpenCL function.
void prepare_to_load(const std::string& driver);

/// Names a driver that does not load, with the cause.
std::optional<std::string> load_failure(const std::string& driver);

}  // namespace crosscast::opencl
