// An expression as flat lists: its nodes in order, each once, and the operands that they name.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <tuple>
#include <unordered_map>
#include <vector>

#include "backend/backend.hpp"
#include "expression/node.hpp"

namespace crosscast::detail {

struct Operand {
  /// The three that are whole have nothing to do with the graph's shape. A sort fills its results,
  /// and a function may read what it writes. A reduction's result is `accumulated`, and has the
  /// stride zero on the axes that are reduced.
  enum class Role { loaded, index, read_whole, written_whole, stored, filled_whole, accumulated };

  Role role;
  std::optional<Array> array;  ///< One that is not whole has the graph's shape.
  Dims index_strides = {};     ///< Of an index, which has no array.
  std::int64_t index_origin = 0;
  Mode mode = {};  ///< For storing to a plugin's dtype, which takes a copy.

  bool is_whole() const {
    return role == Role::read_whole || role == Role::written_whole || role == Role::filled_whole;
  }
};

struct Graph {
  struct FlatNode {
    NodePointer node;  ///< The next two fields stand in for its own.
    std::vector<std::int64_t> arguments;
    std::int64_t number;
  };

  Dims shape;
  std::vector<FlatNode> nodes;
  std::vector<Operand> operands;  ///< Those that are stored come last.
  /// The constant arrays that it reads as scalars, by the numbers of those nodes.
  std::map<std::int64_t, Array> constants;
  /// Whether the order of its positions matters, so that its axes may not be rearranged.
  bool is_ordered = false;

  bool can_fail() const;
  bool has_side_effects() const;
  /// Whether it would show that a position is computed twice, or not at all.
  bool must_run_exactly_once() const { return can_fail() || has_side_effects(); }
  /// The built-in dtypes of its nodes.
  DTypeSet dtypes() const;
  /// What is left to do if nothing is to be stored: the checks.
  Graph without_stores() const;
  /// The user functions that it calls, and perhaps one more, for messages: "f, g".
  std::string function_names(const FunctionState* other = nullptr) const;
};

/// The scalar node for the value that a constant array has now.
NodePointer constant_node(const Array& constant);

/// Adds nodes to a graph, unless it has their equals already.
class GraphBuilder {
 public:
  explicit GraphBuilder(const Dims& shape) : graph_{shape, {}, {}, {}} {}

  /// Returns the node's number. Requires arrays that broadcast to the graph's shape.
  std::int64_t add(const NodePointer& root);
  /// Call it after the last `add`.
  void store(std::int64_t value, const Array& destination, Mode mode);
  /// The same for an operand that no node names. Each returns its number.
  std::size_t attach(Operand::Role role, const Array& array);
  std::size_t attach(const Counter& counter);
  void keep_order() { graph_.is_ordered = true; }

  Graph finish() && { return std::move(graph_); }

 private:
  using Key = std::tuple<xc_node_kind, xc_dtype, std::vector<std::int64_t>, std::int64_t, Mode,
                         const void*>;
  using ViewKey = std::tuple<bool, const void*, std::int64_t, xc_dtype, Dims, Dims>;

  /// Requires that its arguments have been added.
  std::int64_t add_one(const NodePointer& node);
  std::int64_t append(Graph::FlatNode flat);
  std::int64_t operand_for(const Node& node);

  Graph graph_;
  std::unordered_map<NodePointer, std::int64_t> numbers_;
  std::map<Key, std::int64_t> equals_;
  std::map<ViewKey, std::int64_t> operand_numbers_;
};

}  // namespace crosscast::detail
