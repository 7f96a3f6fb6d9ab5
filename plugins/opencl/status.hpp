#pragma once

#include <CL/cl.h>

#include <string_view>

namespace crosscast::opencl {

/// Throws sdk::Failure, which names the call and the error, unless it succeeded.
void check(cl_int result, std::string_view call);

/// The same for a call that waits. There, drivers report a crashed or reset device as a lack of
/// resources.
void check_wait(cl_int result, std::string_view call);

}  // namespace crosscast::opencl
