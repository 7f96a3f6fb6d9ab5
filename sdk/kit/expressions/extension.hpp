#pragma once

#include "crosscast/abi_expressions.h"

namespace crosscast::kit {

/// The table for XC_EXTENSION_EXPRESSIONS. It needs no context: each request names its device.
extern const xc_expressions expressions;

}  // namespace crosscast::kit
