#pragma once

#include "kernel_interface.hpp"

namespace fake_cuda {

/// Runs every thread of a launch on the calling thread, the last one first, in the default
/// floating-point environment. An access that a GPU would fault on is refused with that fault's
/// error. Only one grid may run at a time.
void run_grid(const KernelEntry& kernel, Triple grid_size, Triple block_size,
              void* const* arguments);

}  // namespace fake_cuda
