#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "expression/dispatch.hpp"

namespace crosscast::detail {

/// What a plugin gets for a function that is about to run. Null for null.
const xc_function* abi_of(const FunctionState* function, const DeviceState& device);

/// As a Request, for a function of a plugin that takes a graph.
struct GraphRequest {
  std::string_view work;
  std::string_view action;
  const FunctionState* function;  ///< One that it calls beside the graph's, or null.
  std::function<xc_status(Binding& binding, const xc_graph* graph, xc_sink* sink)> call;
};

/// Runs a graph as it is, on a device or staged. It requires a graph that is not empty, and in
/// which AliasAnalysis finds no need of a temporary array. Running it throws ConversionError for a
/// misfit, and Error for a subscript that is out of range.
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
  /// Gives the graph to an algorithm. The second stages nothing, and says whether the device took
  /// it.
  void run(const GraphRequest& request);
  bool run_in_place(const GraphRequest& request);

  /// Where it would be evaluated, and the text of what would run there.
  struct Description {
    const DeviceState* device;
    std::string source;
  };
  Description describe() const;

 private:
  Request request_for(const GraphRequest& request, std::string_view functions) const;
  void check(const Misfit& misfit) const;

  RuntimeState& runtime_;
  Graph graph_;
  std::string function_names_;
  std::vector<xc_node> nodes_;
  std::vector<const xc_node*> node_list_;
  Dispatch dispatch_;
};

}  // namespace crosscast::detail
