#include "expression/staging.hpp"

#include <algorithm>

#include "crosscast/copy.hpp"
#include "crosscast/creation.hpp"

namespace crosscast::detail {
namespace {

using Role = Operand::Role;

/// The bytes that all of a chunk's buffers come to.
constexpr std::int64_t chunk_bytes = 16 << 20;

Dims largest_chunk_shape(const Graph& graph) {
  std::int64_t element_bytes = 1;
  for (const Operand& operand : graph.operands) {
    if (operand.array && !operand.is_whole()) element_bytes += operand.array->dtype().size();
  }
  std::int64_t room = std::max<std::int64_t>(chunk_bytes / element_bytes, 1);
  Dims shape = graph.shape;
  for (std::size_t axis = shape.size(); axis-- > 0; room /= shape[axis]) {
    shape[axis] = std::min(shape[axis], room);
  }
  return shape;
}

Array box_of(Array array, const Dims& corner, const Dims& shape) {
  for (int axis = 0; axis < array.rank(); ++axis) {
    array = array.slice(axis, {corner[axis], corner[axis] + shape[axis]});
  }
  return array;
}

}  // namespace

Staging::Staging(const Graph& graph, const Device& host)
    : graph_(graph), largest_shape_(largest_chunk_shape(graph)) {
  for (const Operand& operand : graph.operands) {
    std::optional<Array>& buffer = buffers_.emplace_back();
    if (!operand.array) continue;
    const Dims& shape = operand.is_whole() ? operand.array->shape() : largest_shape_;
    buffer = empty(host, shape, operand.array->dtype());
  }
}

Staging::Chunk Staging::chunk_at(std::int64_t first) const {
  Chunk chunk{graph_, unravel(first, graph_.shape)};
  Dims& shape = chunk.graph.shape;
  for (std::size_t axis = 0; axis < shape.size(); ++axis) {
    shape[axis] = std::min(largest_shape_[axis], shape[axis] - chunk.corner[axis]);
  }
  for (std::size_t k = 0; k < buffers_.size(); ++k) {
    Operand& operand = chunk.graph.operands[k];
    if (const std::optional<Array>& buffer = buffers_[k]) {
      operand.array =
          operand.is_whole() ? *buffer : buffer->offset(0, element_count(shape)).reshape(shape);
      continue;
    }
    for (std::size_t axis = 0; axis < shape.size(); ++axis) {
      operand.index_origin += chunk.corner[axis] * operand.index_strides[axis];
    }
  }
  return chunk;
}

void Staging::run(const std::function<void(const Graph& chunk, const Part& part)>& work) const {
  // Copies the operands of one role, toward the host or away from it.
  const auto move = [this](const Chunk& chunk, Role role, bool fetches) {
    for (std::size_t k = 0; k < buffers_.size(); ++k) {
      const Operand& far = graph_.operands[k];
      const std::optional<Array>& near = chunk.graph.operands[k].array;
      if (far.role != role || !far.array || !near) continue;
      const Array there =
          far.is_whole() ? *far.array : box_of(*far.array, chunk.corner, chunk.graph.shape);
      copy(fetches ? there : *near, fetches ? *near : there);
    }
  };

  const Chunk any = chunk_at(0);
  for (const Role role : {Role::read_whole, Role::written_whole}) move(any, role, /*fetches=*/true);
  for (std::int64_t first = 0; first < element_count(graph_.shape);) {
    const Chunk chunk = chunk_at(first);
    move(chunk, Role::loaded, /*fetches=*/true);
    work(chunk.graph, {graph_.shape, first});
    move(chunk, Role::stored, /*fetches=*/false);
    first += element_count(chunk.graph.shape);
  }
  move(any, Role::written_whole, /*fetches=*/false);
}

}  // namespace crosscast::detail
