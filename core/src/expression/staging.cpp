#include "expression/staging.hpp"

#include <algorithm>
#include <tuple>

#include "array/array_state.hpp"
#include "crosscast/copy.hpp"
#include "crosscast/creation.hpp"
#include "runtime/runtime_state.hpp"

namespace crosscast::detail {
namespace {

using Role = Operand::Role;

constexpr std::int64_t buffer_alignment = 64;

/// Null for an operand that does not move tile by tile.
const ArrayState* tiled_array(const Operand& operand) {
  const bool moves = operand.role == Role::loaded || operand.role == Role::stored;
  return moves && operand.array ? &state_of(*operand.array) : nullptr;
}

/// How many positions of every operand fit a staging chunk. It may be none.
std::int64_t positions_in(std::int64_t chunk_size, std::span<const Operand> operands) {
  std::int64_t position_bytes = 0;
  for (const Operand& operand : operands) {
    if (const ArrayState* array = tiled_array(operand)) position_bytes += array->dtype.size();
  }
  const std::int64_t padding = buffer_alignment * std::ssize(operands);
  return (chunk_size - padding) / std::max<std::int64_t>(position_bytes, 1);
}

/// It fills the inner axes first. But each tile of a reduction leaves partial results, so that
/// those are few, it starts with a good part of the reduced axes.
sdk::detail::AxisValues tile_shape_for(const IterationSpace& space,
                                       std::span<const Operand> operands, std::int64_t capacity) {
  const auto result = std::ranges::find(operands, Role::accumulated, &Operand::role);
  if (result == operands.end()) return sdk::detail::innermost_tile_shape(space.extents(), capacity);

  const auto strides = space.strides(static_cast<int>(result - operands.begin()));
  sdk::detail::AxisValues shape{};
  std::int64_t wanted = std::min<std::int64_t>(capacity, 64);
  for (int axis = space.rank(); axis-- > 0;) {
    shape[axis] = strides[axis] == 0 ? std::min(space.extents()[axis], wanted) : 1;
    wanted /= shape[axis];
    capacity /= shape[axis];
  }
  for (int axis = space.rank(); axis-- > 0;) {
    const std::int64_t room = shape[axis] * capacity;
    shape[axis] = std::min(space.extents()[axis], room);
    capacity = room / shape[axis];
  }
  return shape;
}

MemorySpace buffer_space_for(DeviceState& device, std::span<const Operand> operands) {
  const Container* staging = device.staging_container();
  const bool has_room = staging != nullptr && positions_in(device.chunk_size(), operands) > 0;
  return has_room ? MemorySpace(&device, *staging) : MemorySpace();
}

}  // namespace

Staging::Staging(DeviceState& device, std::span<const Operand> operands,
                 const IterationSpace& space, int leader)
    : host_(device.runtime().host()),
      operands_(operands),
      space_(space),
      leader_(leader),
      buffer_space_(buffer_space_for(device, operands)),
      tile_shape_(tile_shape_for(
          space, operands,
          std::max<std::int64_t>(
              positions_in(chunk_size(device.runtime(), buffer_space_), operands), 1))),
      largest_tile_(space.within(sdk::detail::Tiling(space.extents(), tile_shape_).largest())),
      whole_copies_(operands.size()) {
  for (const Operand& operand : operands) {
    const ArrayState* array = tiled_array(operand);
    const std::int64_t size = array != nullptr ? largest_tile_.size() * array->dtype.size() : 0;
    buffer_starts_.push_back(buffer_starts_.back() +
                             sdk::detail::divide_up(size, buffer_alignment) * buffer_alignment);
  }
}

Binding Staging::bind_without_memory() const {
  return bind(largest_tile_, std::vector<Memory>(operands_.size()));
}

Binding Staging::bind(IterationSpace tile, std::span<const Memory> memory) const {
  for (int k = 0; k < std::ssize(operands_); ++k) {
    if (const ArrayState* array = tiled_array(operands_[k]))
      tile.pack_like(k, array->dtype.size(), k);
  }
  tile.simplify(leader_);
  return {host_, operands_, tile, memory};
}

Memory Staging::buffer_of(const BufferSlot& slot, int operand) {
  Buffer& buffer = slot_buffers_[slot.number()];
  DeviceState& owner = buffer_space_.device != nullptr ? *buffer_space_.device : host_;
  if (!buffer) buffer = owner.allocate(*buffer_space_.container, buffer_starts_.back());
  return {buffer.get(), buffer_starts_.back(), buffer_starts_[operand]};
}

std::vector<Memory> Staging::host_memory_of(const BufferSlot& slot) {
  std::vector<Memory> memory(operands_.size());
  for (int k = 0; k < std::ssize(operands_); ++k) {
    if (const std::optional<Array>& whole = whole_copies_[k]) {
      memory[k] = state_of(*whole).memory();
    } else if (tiled_array(operands_[k]) != nullptr) {
      memory[k] = buffer_of(slot, k);
      memory[k].handle = host_address(buffer_space_, {memory[k].handle});
    }
  }
  return memory;
}

RoutedCopy Staging::copy_of(int operand, const IterationSpace& tile) const {
  const ArrayState& array = *tiled_array(operands_[operand]);
  const bool is_input = operands_[operand].role == Role::loaded;
  const int array_side = is_input ? Side::source : Side::destination;
  IterationSpace space(tile.extents(), Side::count);
  space.set_operand(array_side, tile.strides(operand), tile.offset(operand));
  space.visit_once(array_side);
  space.pack(is_input ? Side::destination : Side::source, array.dtype.size());

  const Endpoint buffer{buffer_space_, array.dtype};
  return {host_.runtime(), is_input ? array.endpoint() : buffer,
          is_input ? buffer : array.endpoint(), space, Mode::unchecked};
}

std::vector<Stage> Staging::stages_for(Role role) {
  std::vector<Stage> stages;
  for (int k = 0; k < std::ssize(operands_); ++k) {
    if (operands_[k].role != role) continue;
    // A constant output gets its storage here, since that takes the lock that queued writes hold.
    const Memory array = tiled_array(operands_[k])->memory();
    const auto move = [this, k, role, array](BufferSlot& slot, Misfit& misfit, xc_stream* stream) {
      if (slot.has_misfit()) return true;
      Memory from = array;
      Memory to = buffer_of(slot, k);
      if (role == Role::stored) std::swap(from, to);
      const RoutedCopy copy = copy_of(k, slot.tile());
      if (stream != nullptr) return copy.queue(from, to, misfit, stream);
      copy.run(from, to);
      return true;
    };
    // Only a plain transfer is queued, since it cannot decline. Any other route has its own stages.
    const Route& route = copy_of(k, largest_tile_).route();
    const bool is_transfer = !route.is_staged() && route.steps[0].kind != RouteStep::Kind::entry;
    stages.push_back({is_transfer ? route.steps[0].device() : nullptr, move});
  }
  return stages;
}

Misfit Staging::run(const std::function<Misfit(Binding& tile)>& compute) {
  const auto host = Access::make<Device>(host_.runtime().share(host_));
  for (std::size_t k = 0; k < operands_.size(); ++k) {
    const Operand& operand = operands_[k];
    if (!operand.array || !operand.is_whole()) continue;
    whole_copies_[k] = operand.role == Role::filled_whole ? empty_like(*operand.array, host)
                                                          : operand.array->to(host);
  }

  std::vector<Stage> stages = stages_for(Role::loaded);
  stages.push_back({nullptr, [&](BufferSlot& slot, Misfit& misfit, xc_stream* /*stream*/) {
                      Binding tile = bind(slot.tile(), host_memory_of(slot));
                      misfit = compute(tile);
                      return true;
                    }});
  // Queued writes must hold off other threads' windows until they end, which would also hold off an
  // output's own. So they are queued only if they all are.
  std::vector<Stage> stores = stages_for(Role::stored);
  std::optional<DeviceState::SharedWrite> writing;
  const auto can_be_queued = [](const Stage& stage) {
    return stage.device != nullptr && stage.device->streams() != nullptr;
  };
  if (!stores.empty() && std::ranges::all_of(stores, can_be_queued)) {
    writing.emplace(*stores[0].device);
  }
  for (Stage& store : stores) stages.push_back({writing ? store.device : nullptr, store.run});

  Misfit misfit;
  std::ignore = run_stages(host_.runtime(), space_, tile_shape_, stages, misfit);
  writing.reset();
  for (std::size_t k = 0; k < operands_.size() && !misfit.found(); ++k) {
    const std::optional<Array>& whole = whole_copies_[k];
    const Operand& operand = operands_[k];
    if (whole && operand.array && operand.role != Role::read_whole) copy(*whole, *operand.array);
  }
  return misfit;
}

}  // namespace crosscast::detail
