#pragma once

#include <vector>

#include "crosscast/detail/export.hpp"
#include "crosscast/device.hpp"
#include "crosscast/dtype.hpp"

namespace crosscast {

/// The dtypes that a device's plugin has registered. The CPU also has those of the running plugins
/// that have no device. An array on any device can have any of them.
CROSSCAST_API std::vector<DType> plugin_dtypes(const Device& device);

}  // namespace crosscast
