// The work that is one pass over a graph, or starts with one.
#pragma once

#include "crosscast/abi_algorithms.h"
#include "kit/expressions/workspace.hpp"

namespace crosscast::kit {

/// Each returns XC_OK or XC_DOES_NOT_FIT.
xc_status evaluate(Workspace& workspace, const xc_graph& graph);
xc_status reduce(Workspace& workspace, const xc_reduction& reduction);
xc_status reduce_along(Workspace& workspace, const xc_axis_reduction& reduction);
/// It declines all but distinct places, and sums of 32-bit integers.
xc_status scatter(Workspace& workspace, const xc_scatter& scatter);

}  // namespace crosscast::kit
