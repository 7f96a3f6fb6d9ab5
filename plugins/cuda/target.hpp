#pragma once

#include "kit/driver.hpp"

namespace crosscast::cuda {

/// What the kit needs to know of CUDA, apart from the compiler.
kit::Target kernel_target();

}  // namespace crosscast::cuda
