#pragma once

#include "kit/expressions/pass.hpp"
#include "kit/expressions/workspace.hpp"

namespace crosscast::kit {

/// A pass, and the program of its kernel.
struct CompiledPass {
  CompiledPass(Workspace& workspace, const xc_graph& graph, const Purpose& purpose = {});

  /// Returns XC_OK, or XC_DOES_NOT_FIT once it has told the graph of the first misfit.
  xc_status run(Workspace& workspace, void* output = nullptr) const;

  Pass pass;
  const Program& program;
};

}  // namespace crosscast::kit
