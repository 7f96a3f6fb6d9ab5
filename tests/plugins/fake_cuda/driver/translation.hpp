#pragma once

#include <string>
#include <string_view>

namespace fake_cuda {

/// From preprocessed CUDA source to C++ that compiles after the shim. Inline PTX becomes calls to
/// the shim's stand-ins, and each kernel gets a KernelEntry named `entry_<kernel>`.
std::string translate(std::string_view source);

}  // namespace fake_cuda
