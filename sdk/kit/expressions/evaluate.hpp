#pragma once

#include "crosscast/abi_expressions.h"
#include "kit/expressions/workspace.hpp"

namespace crosscast::kit {

/// Each returns XC_OK or XC_DOES_NOT_FIT.
xc_status evaluate(Workspace& workspace, const xc_graph& graph);
xc_status reduce(Workspace& workspace, const xc_reduction& reduction);

}  // namespace crosscast::kit
