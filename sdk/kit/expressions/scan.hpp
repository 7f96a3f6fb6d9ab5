#pragma once

#include <string>

#include "crosscast/abi_algorithms.h"
#include "kit/expressions/workspace.hpp"

namespace crosscast::kit {

/// The kernels xc_total_tiles and xc_scan.
std::string scan_source(const Target& target, const xc_scan& scan, bool is_segmented = false);

void scan(Workspace& workspace, const xc_scan& scan);
void scan_segments(Workspace& workspace, const xc_segments& segments);

}  // namespace crosscast::kit
