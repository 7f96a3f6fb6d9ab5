#pragma once

#include <functional>

#include "expression/engine.hpp"

namespace crosscast::detail {

/// A graph whose device cannot run it, cut into chunks in row-major order that the host can.
///
/// Only arrays that a function takes by pointer are copied whole.
class Staging {
 public:
  /// The graph must outlive this.
  Staging(const Graph& graph, const Device& host);

  /// The first chunk's graph, over memory that holds nothing yet.
  Graph sample() const { return chunk_at(0).graph; }

  /// Fetches each chunk's inputs, calls `work`, and sends back what that wrote.
  void run(const std::function<void(const Graph& chunk, const Part& part)>& work) const;

 private:
  struct Chunk {
    Graph graph;
    Dims corner;  ///< The index of its first element.
  };

  Chunk chunk_at(std::int64_t first) const;

  const Graph& graph_;
  Dims largest_shape_;  ///< Ones, a stretch of one axis, and all of the axes inside that.
  std::vector<std::optional<Array>> buffers_;  ///< One for each operand that has an array.
};

}  // namespace crosscast::detail
