#pragma once

#include <string>

#include "crosscast/abi_expressions.h"

namespace crosscast::cpu {

/// The symbol that `loop_source` exports.
inline constexpr const char* loop_symbol = "crosscast_loop";

/// A whole C++ file that defines the function's xc_host_loop.
std::string loop_source(const xc_function& function);

}  // namespace crosscast::cpu
