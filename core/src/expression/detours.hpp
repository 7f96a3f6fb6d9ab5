#pragma once

#include <vector>

#include "expression/graph.hpp"

namespace crosscast::detail {

/// What a graph needs around it, so that it acts as if it read every input before it wrote, and so
/// that a plugin meets no dtype but the built-in ones.
class Detours {
 public:
  /// Throws Error if an array that a function writes through overlaps another that it takes whole,
  /// or a destination.
  explicit Detours(const Graph& graph);

  /// Whether an operand is copied to a temporary array first, or from one afterwards.
  bool takes_temporary(std::size_t operand) const { return takes_temporary_[operand]; }
  /// Whether the graph must first run without its stores: it may fail, and it writes over an input.
  bool checks_first() const { return checks_first_; }

  enum class Temporaries { real, placeholders };
  /// The graph, with temporary arrays in place of those operands. Real ones hold the inputs.
  Graph apply(Temporaries temporaries) const;

 private:
  void place_output(std::size_t output);

  const Graph& graph_;
  std::vector<bool> takes_temporary_;
  bool checks_first_ = false;
};

}  // namespace crosscast::detail
