#pragma once

#include <string>
#include <vector>

namespace crosscast::cuda {

/// Where NVRTC may be, best first: in Python's environment, on the system's library path, and in
/// CUDA_HOME, CUDA_PATH, CONDA_PREFIX and the usual places of a toolkit. A driver loads nothing
/// from a later major version than its own, which is given as cuDriverGetVersion has it.
std::vector<std::string> nvrtc_candidates(int driver_version);

}  // namespace crosscast::cuda
