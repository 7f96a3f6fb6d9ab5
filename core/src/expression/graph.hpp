// An expression as flat lists: its nodes in order, each once, and the operands that they name.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <tuple>
#include <unordered_map>
#include <vector>

#include "expression/node.hpp"

namespace crosscast::detail {

struct Operand {
  enum class Role { loaded, index, read_whole, written_whole, stored };

  Role role;
  std::optional<Array> array;  ///< One that is loaded or stored has the graph's shape.
  // Of an index, which has no array.
  Dims index_strides = {};
  std::int64_t index_origin = 0;

  bool is_whole() const { return role == Role::read_whole || role == Role::written_whole; }
};

struct Graph {
  struct Entry {
    NodePointer node;  ///< The next two fields stand in for its own.
    std::vector<std::int64_t> arguments;
    std::int64_t number;
  };

  Dims shape;
  std::vector<Entry> entries;
  std::vector<Operand> operands;  ///< Those that are stored come last.

  bool can_fail() const;
  bool has_side_effects() const;
  /// What is left to do if nothing is to be stored: the checks.
  Graph without_stores() const;
  /// The user functions that it calls, and perhaps one more, for messages: "f, g".
  std::string function_names(const FunctionState* other = nullptr) const;
};

/// Adds nodes to a graph, unless it has their equals already. A constant array becomes a scalar, so
/// a graph serves only until its arrays are next written.
class GraphBuilder {
 public:
  explicit GraphBuilder(const Dims& shape) : graph_{shape, {}, {}} {}

  /// Returns the node's number. Requires arrays that broadcast to the graph's shape.
  std::int64_t add(const NodePointer& root);
  /// Call it after the last `add`.
  void store(std::int64_t value, const Array& destination);

  Graph finish() && { return std::move(graph_); }

 private:
  using Key = std::tuple<xc_node_kind, xc_dtype, std::vector<std::int64_t>, std::int64_t, Mode,
                         const void*>;
  using ViewKey = std::tuple<bool, const void*, std::int64_t, xc_dtype, Dims, Dims>;

  /// Requires that its arguments have been added.
  std::int64_t add_one(const NodePointer& node);
  std::int64_t append(Graph::Entry entry);
  std::int64_t operand_for(const Node& node);

  Graph graph_;
  std::unordered_map<NodePointer, std::int64_t> numbers_;
  std::map<Key, std::int64_t> equals_;
  std::map<ViewKey, std::int64_t> operand_numbers_;
};

}  // namespace crosscast::detail
