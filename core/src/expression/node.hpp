// What an expression is made of: immutable nodes, which point to their arguments. They are the
// nodes of abi_expressions.h, before they have been merged and numbered.
#pragma once

#include <boost/container/small_vector.hpp>
#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include "crosscast/abi_expressions.h"
#include "crosscast/array.hpp"
#include "crosscast/sdk/operation_table.hpp"

namespace crosscast::detail {

class FunctionState;
struct Node;
using NodePointer = std::shared_ptr<const Node>;
using Nodes = boost::container::small_vector<NodePointer, 3>;

/// The number `origin + sum(p[k] * strides[k])` at each position p of a shape. It broadcasts as an
/// array of that shape does.
struct Counter {
  Dims shape;
  Dims strides;
  std::int64_t origin = 0;
};

/// What a subscript is for, so that an error can say so.
struct Bounds {
  Dims shape;  ///< Of the array.
  std::size_t axis;
  /// Where the axes of the indices start among the graph's, and how many they are.
  std::size_t first_index_axis;
  std::size_t index_rank;
};

struct Node {  // NOLINT(bugprone-exception-escape): moving a small_vector never allocates.
  xc_node_kind kind;
  DType dtype;
  Nodes arguments = {};
  std::int64_t number = 0;  ///< A lane, a result or a rounding.
  std::uint64_t bits = 0;
  Mode mode = {};
  xc_dtype element = 0;
  const sdk::Operation* operation = nullptr;
  std::shared_ptr<const FunctionState> function = nullptr;
  std::optional<Array> array = std::nullopt;  ///< What is loaded or pointed to.
  bool writes = false;                        ///< Of a pointer.
  /// An index has one of these, or else it is the row-major position in the shape that is run.
  std::optional<int> axis = std::nullopt;
  std::shared_ptr<const Counter> counter = nullptr;
  std::shared_ptr<const Bounds> bounds = nullptr;  ///< Of a subscript.

  bool converts() const { return kind == XC_NODE_CAST || kind == XC_NODE_ROUND; }
};

/// All but its arguments and its function.
inline xc_node abi_of(const Node& node) {
  return {.struct_size = sizeof(xc_node),
          .kind = node.kind,
          .dtype = node.dtype.id(),
          .argument_count = std::ssize(node.arguments),
          .number = node.number,
          .bits = node.bits,
          .mode = static_cast<xc_mode>(node.mode),
          .element = node.element,
          .operation = node.operation != nullptr ? node.operation->name.data() : nullptr};
}

/// However long a chain of nodes grows, freeing it takes little stack.
NodePointer make_node(Node node);

NodePointer scalar_node(Scalar value);
/// The node itself, if it has that dtype.
NodePointer cast_node(const NodePointer& node, DType dtype, Mode mode);
/// The same with a chosen rounding. Only a stochastic one needs the numbers of its draws.
NodePointer round_node(const NodePointer& node, DType dtype, Mode mode, const Rounding& rounding,
                       Counter draw_numbers);
NodePointer counter_node(Counter counter);

/// One node for each lane, and the way back. A node with one lane stands for itself.
Nodes unpack(const NodePointer& node);
NodePointer pack(const Nodes& lanes);

}  // namespace crosscast::detail
