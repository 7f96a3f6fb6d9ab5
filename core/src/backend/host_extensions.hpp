// The tables that a plugin can ask the host for.
#pragma once

#include "crosscast/abi.h"

namespace crosscast::detail {

/// xc_host's `extension`.
const void* host_extension(const xc_host* host, const char* name) noexcept;

}  // namespace crosscast::detail
