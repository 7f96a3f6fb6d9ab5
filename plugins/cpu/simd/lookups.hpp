// The loops of XC_NODE_SUBSCRIPT and XC_NODE_GATHER.
#pragma once

#include <cstdint>

#include "crosscast/abi_expressions.h"

namespace crosscast::cpu {

/// Returns whether every index is in range.
using SubscriptLoop = bool (*)(const void* indices, std::int64_t count, std::int64_t extent,
                               std::int64_t* results);
/// Requires an integer dtype.
SubscriptLoop subscript_loop(std::int64_t target, xc_dtype indices);

/// For elements of 1, 2, 4 or 8 bytes. Its arguments are the array and the places.
xc_host_loop gather_loop(std::int64_t element_size, xc_dtype places);

}  // namespace crosscast::cpu
