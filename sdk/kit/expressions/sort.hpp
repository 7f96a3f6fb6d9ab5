#pragma once

#include <string>

#include "crosscast/abi_expressions.h"
#include "kit/expressions/workspace.hpp"

namespace crosscast::kit {

/// The kernels of a radix sort or a merge sort, and xc_gather if the values need it.
std::string sort_source(const Target& target, const xc_sort& sort, bool addressed, bool descends);

void sort(Workspace& workspace, const xc_sort& sort);
/// See xc_expressions::sort_descending.
void sort_descending(Workspace& workspace, const xc_sort& sort);

}  // namespace crosscast::kit
