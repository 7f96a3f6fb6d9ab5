#pragma once

#include <array>
#include <functional>
#include <optional>
#include <span>
#include <vector>

#include "copy/executor.hpp"
#include "copy/routed_copy.hpp"
#include "expression/binding.hpp"

namespace crosscast::detail {

/// Work that its device has declined, as stages for the executor: a tile's inputs come to the host,
/// the CPU computes, and the outputs go back. Only the operands that are whole are copied whole.
/// One that is accumulated gets no memory: the request keeps each tile's results on the host.
class Staging {
 public:
  /// See Binding for the space, which `leader` has simplified. The arguments must outlive this.
  Staging(DeviceState& device, std::span<const Operand> operands, const IterationSpace& space,
          int leader);

  /// The first tile, with null handles.
  Binding bind_without_memory() const;

  Misfit run(const std::function<Misfit(Binding& tile)>& compute);

 private:
  Binding bind(IterationSpace tile, std::span<const Memory> memory) const;
  /// Where a slot keeps an operand's tile, in `buffer_space_`.
  Memory buffer_of(const BufferSlot& slot, int operand);
  /// Where the CPU finds every operand.
  std::vector<Memory> host_memory_of(const BufferSlot& slot);
  /// Between an operand's part of a tile and its buffer, in the direction that its role needs.
  RoutedCopy copy_of(int operand, const IterationSpace& tile) const;
  /// Those that move the operands of one role.
  std::vector<Stage> stages_for(Operand::Role role);

  DeviceState& host_;
  std::span<const Operand> operands_;
  const IterationSpace& space_;
  int leader_;
  MemorySpace buffer_space_;  ///< The device's staging container, if it has one with room enough.
  sdk::detail::AxisValues tile_shape_;
  IterationSpace largest_tile_;
  std::vector<std::int64_t> buffer_starts_{0};  ///< Of each operand in a slot, and then the end.

  std::vector<std::optional<Array>> whole_copies_;
  std::array<Buffer, 2> slot_buffers_;
};

}  // namespace crosscast::detail
