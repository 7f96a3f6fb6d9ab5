#pragma once

#include "crosscast/config.hpp"

namespace crosscast::cli {

/// Adds the plugins of Python distributions, which the Python package's launcher has found and left
/// in the environment. Prints a warning for one whose name cannot be a backend's.
Config with_offered_plugins(Config config);

}  // namespace crosscast::cli
