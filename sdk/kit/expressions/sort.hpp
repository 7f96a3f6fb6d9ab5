#pragma once

#include <string>

#include "crosscast/abi_expressions.h"
#include "kit/expressions/workspace.hpp"

namespace crosscast::kit {

/// The kernels xc_merge and xc_gather.
std::string sort_source(const Target& target, const xc_sort& sort, bool addressed);

void sort(Workspace& workspace, const xc_sort& sort);

}  // namespace crosscast::kit
