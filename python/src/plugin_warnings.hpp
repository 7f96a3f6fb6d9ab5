#pragma once

#include <string_view>

#include "crosscast/config.hpp"

namespace crosscast::python {

/// A Config::log that passes plugins' warnings on to the logger "crosscast". The core's own are
/// left out, since the package has other ways to tell of those.
void forward_plugin_warning(LogLevel level, std::string_view message);

}  // namespace crosscast::python
