#pragma once

#include "crosscast/abi_algorithms.h"

namespace crosscast::kit {

/// The table for XC_EXTENSION_EXPRESSIONS. It needs no context: each request names its device.
extern const xc_expressions expressions;
/// The same for XC_EXTENSION_ALGORITHMS.
extern const xc_algorithms algorithms;

}  // namespace crosscast::kit
