#pragma once

#include <memory>

#include "crosscast/kit/driver.hpp"

namespace crosscast::opencl {

/// Reads the plugin's options, and lists the devices of every installed driver.
std::unique_ptr<kit::Platform> start_platform(const sdk::Host& host);

}  // namespace crosscast::opencl
