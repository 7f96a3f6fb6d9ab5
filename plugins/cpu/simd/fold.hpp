#pragma once

#include <cstdint>

#include "crosscast/abi_expressions.h"

namespace crosscast::cpu {

/// Combines `count` aligned values, at least one, pairwise and in an order that is the same for
/// every SIMD target. `scratch` has room for as many, and the result is its first.
using FoldKernel = void (*)(const void* values, std::int64_t count, void* scratch);

/// There is one for floats, and for sums of 64-bit integers. Otherwise null.
FoldKernel fold_kernel(std::int64_t target, xc_combiner combiner, xc_dtype dtype);

}  // namespace crosscast::cpu
