#pragma once

#include <functional>
#include <memory>
#include <vector>

#include "expression/alias_analysis.hpp"
#include "expression/graph_runner.hpp"

namespace crosscast::detail {

/// Any graph that is not empty, with the temporary arrays and the pass of checks that it needs. It
/// can run again and again, on one thread at a time.
class PreparedGraph {
 public:
  PreparedGraph(Graph graph, DeviceState& device);

  /// As GraphRunner's, for the graph as it would be prepared. It allocates no array's memory.
  static GraphRunner::Description describe(Graph graph, DeviceState& device);

  /// Lets the device's plugin keep its own work too.
  void offer_memo();
  /// Call it before each later run. Returns false if the graph is out of date.
  bool refresh_constants();

  void evaluate();
  /// Fills the temporary inputs of a graph that stores nothing, which can then go to an algorithm.
  GraphRunner& start();

 private:
  void add_temporaries(Graph& graph, const AliasAnalysis& aliases);
  void shrink_to_one_position(Graph& graph);

  std::vector<std::function<void()>> copies_before_;
  std::unique_ptr<GraphRunner> checks_;  ///< May be null.
  std::unique_ptr<GraphRunner> runner_;
  std::vector<std::function<void()>> copies_after_;
};

}  // namespace crosscast::detail
