#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "expression/dispatch.hpp"

namespace crosscast::detail {

/// How two values make one. `function` is set if that is what `kind` says.
struct Combiner {
  xc_combiner kind;
  const FunctionState* function = nullptr;
};

/// What a plugin gets for a function that is about to run. Null for null.
const xc_function* abi_of(const FunctionState* function, const DeviceState& device);

/// Runs a graph as it is, on a device or staged. It requires a graph that is not empty, and in
/// which AliasAnalysis finds no need of a temporary array. Running it throws ConversionError for a
/// misfit.
class GraphRunner {
 public:
  GraphRunner(Graph graph, DeviceState& device);
  GraphRunner(const GraphRunner&) = delete;
  GraphRunner& operator=(const GraphRunner&) = delete;
  ~GraphRunner() = default;

  void offer_memo() { dispatch_.offer_memo(); }
  /// Reads the constant arrays again. Returns false if one is no longer constant.
  bool refresh_constants();

  void evaluate();
  /// Gives one element, or when staged one for each tile, which are still to be combined.
  std::vector<std::byte> reduce(const Combiner& combiner);

  /// Where it would be evaluated, and the text of what would run there.
  struct Description {
    const DeviceState* device;
    std::string source;
  };
  Description describe() const;

 private:
  void check(const Misfit& misfit) const;

  Graph graph_;
  std::string function_names_;
  std::vector<xc_node> nodes_;
  std::vector<const xc_node*> node_list_;
  Dispatch dispatch_;
};

}  // namespace crosscast::detail
