#pragma once

#include <memory>

#include "crosscast/kit/driver.hpp"
#include "handles.hpp"

namespace crosscast::opencl {

/// Requires a queue that runs in order.
std::unique_ptr<kit::Queue> make_queue(Owned<cl_command_queue> queue);

}  // namespace crosscast::opencl
