#pragma once

#include "crosscast/sdk/kernel_table.hpp"
#include "resources.hpp"

namespace crosscast::cpu {

/// Adds the kernels of crosscast/sdk/detail/quantization.hpp. The resources must outlive the table.
void add_quantization_kernels(sdk::KernelTable& table, const Resources& resources);

}  // namespace crosscast::cpu
