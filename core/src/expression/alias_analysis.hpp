#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "expression/graph.hpp"

namespace crosscast::detail {

/// What a graph needs around it, so that it acts as if it read every input before it wrote, and so
/// that a plugin meets no dtype but the built-in ones.
class AliasAnalysis {
 public:
  /// Throws Error if an array that a function writes through overlaps another that it takes whole,
  /// or a destination.
  explicit AliasAnalysis(const Graph& graph);

  /// Whether an operand is copied to a temporary array first, or from one afterwards.
  bool takes_temporary(std::size_t operand) const { return takes_temporary_[operand]; }
  /// Whether the graph must first run without its stores: it may fail, and it writes over an input.
  bool checks_first() const { return checks_first_; }

 private:
  // Each takes the operands, in order, that may overlap one another.
  void protect_from_pointers(std::span<const Operand> operands, std::span<const std::size_t> group);
  void protect_from_stores(std::span<const Operand> operands, std::span<const std::size_t> group);

  std::vector<bool> takes_temporary_;
  std::vector<bool> is_in_place_;
  bool checks_first_ = false;
};

}  // namespace crosscast::detail
