#include "kit/expressions/compiled_pass.hpp"

#include <array>
#include <cstring>

namespace crosscast::kit {
namespace {

/// XcFinding, as it starts.
struct Finding {
  std::uint32_t failed = 0;
  std::uint32_t index_high = ~0U;
  std::uint32_t index_low = ~0U;
  std::int32_t node = -1;
  std::array<std::uint64_t, 2> bits{};
};

/// Runs the pass again to find its first misfit. Only a graph that has failed compiles this.
void search(Workspace& workspace, const xc_graph& graph, void* on_device) {
  const Pass pass(workspace.target(), graph, workspace.context().addressed);
  const Program& program = workspace.context().programs.get("misfit search", pass.signature(),
                                                            [&] { return pass.search_source(); });
  for (const int stage : {0, 1, 2}) {
    pass.launch(workspace.queue(), program, "xc_search", on_device, nullptr, stage);
  }
  Finding finding;
  workspace.download(on_device, &finding, sizeof(finding));
  if (finding.node < 0) {
    throw sdk::Failure(XC_FAILED,
                       "a value did not fit its cast, and cannot be named: a user function gave "
                       "other results when it ran again");
  }
  graph.misfit->index = std::int64_t{finding.index_high} << 32 | finding.index_low;
  std::memcpy(graph.misfit->value, finding.bits.data(), sizeof(finding.bits));
  *graph.failed_node = finding.node;
}

}  // namespace

CompiledPass::CompiledPass(Workspace& workspace, const xc_graph& graph, const Purpose& purpose)
    : pass(workspace.target(), graph, workspace.context().addressed, purpose),
      program(workspace.context().programs.get(pass.kernel(), pass.signature(),
                                               [this] { return pass.source(); })) {}

xc_status CompiledPass::run(Workspace& workspace, void* output) const {
  Finding finding;
  void* on_device = pass.can_fail() ? workspace.upload(&finding, sizeof(finding)) : nullptr;
  pass.launch(workspace.queue(), program, pass.kernel(), on_device, output);
  if (on_device != nullptr) workspace.download(on_device, &finding, sizeof(finding));
  if (finding.failed == 0) return XC_OK;
  search(workspace, pass.graph(), on_device);
  return XC_DOES_NOT_FIT;
}

}  // namespace crosscast::kit
