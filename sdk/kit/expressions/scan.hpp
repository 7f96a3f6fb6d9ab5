#pragma once

#include <string>

#include "crosscast/abi_expressions.h"
#include "kit/expressions/workspace.hpp"

namespace crosscast::kit {

/// The kernels xc_total_tiles and xc_scan.
std::string scan_source(const Target& target, const xc_scan& scan);

void scan(Workspace& workspace, const xc_scan& scan);

}  // namespace crosscast::kit
