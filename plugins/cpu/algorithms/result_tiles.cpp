#include "algorithms/result_tiles.hpp"

namespace crosscast::cpu {

ResultTiles::ResultTiles(const BlockedProgram& blocked, const xc_operand& destination)
    : blocked_(blocked),
      destination_(destination),
      mover_(blocked.resources.target, element_size(destination.dtype)) {
  const xc_layout& layout = *blocked.graph.layout;
  const Block largest = blocked.blocks.largest();
  joins_rows_ = largest.row_axis >= 0 && destination.strides[largest.row_axis] == 0;
  joins_columns_ = destination.strides[layout.rank - 1] == 0;
  for (std::int64_t axis = 0; axis < layout.rank; ++axis) {
    if (destination.strides[axis] == 0)
      tile_length_ *= divide_up(layout.extents[axis], largest.tile->extents[axis]);
  }
  tiles_ = blocked.blocks.size() / tile_length_;

  // A part has some hundreds of values for each of its results, so that all the states take little
  // room.
  constexpr std::int64_t enough_tasks = 1024;
  const std::int64_t shortest_part =
      std::max(256 * most_results() / largest.size(),
               std::min<std::int64_t>(divide_up(1 << 15, largest.size()), 8));
  part_length_ = std::min(tile_length_,
                          std::max(shortest_part, divide_up(tile_length_ * tiles_, enough_tasks)));
  parts_ = divide_up(tile_length_, part_length_);
}

void ResultTiles::store(const Block& block, const std::byte* results) const {
  const std::int64_t size = element_size(destination_.dtype);
  const DestinationGrid to = block.grid<std::byte>(destination_);
  if (joins_columns_) return mover_(results, size, to.first, to.row_stride, results_of(block));
  mover_({results, block.columns * size, size}, to, joins_rows_ ? 1 : block.rows, block.columns);
}

}  // namespace crosscast::cpu
