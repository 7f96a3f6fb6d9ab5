#pragma once

#include "crosscast/device.hpp"
#include "kernel/arguments.hpp"

namespace crosscast::detail {

/// Runs one version of a kernel on arguments that suit its signature, with temporary arrays in
/// place of those that it cannot use as they are.
///
/// Returns false, having written nothing, if the plugin declines. Throws Error if it fails.
[[nodiscard]] bool launch(const NamedKernel& kernel, const Device& device,
                          const KernelArguments& arguments);

}  // namespace crosscast::detail
