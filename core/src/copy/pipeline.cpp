#include "copy/pipeline.hpp"

#include <algorithm>
#include <limits>
#include <vector>

#include "copy/executor.hpp"
#include "copy/windows.hpp"

namespace crosscast::detail {
namespace {

/// The most elements that every staging chunk of the route can hold.
std::int64_t chunk_capacity(RuntimeState& runtime, const Route& route) {
  std::int64_t capacity = std::numeric_limits<std::int64_t>::max();
  for (std::size_t k = 1; k < route.steps.size(); ++k) {
    const Endpoint& chunk = route.steps[k].from;
    capacity = std::min(capacity, chunk_size(runtime, chunk.memory_space) / chunk.dtype.size());
  }
  return capacity;
}

/// Chunks hold each source element once, and only the last step broadcasts them.
IterationSpace as_step_sees(IterationSpace tile, const RouteStep& step, bool is_first,
                            bool is_last) {
  if (!is_first) tile.pack_like(Side::source, step.from.dtype.size(), Side::source);
  if (!is_last) {
    tile.visit_once(Side::source);
    tile.pack(Side::destination, step.to.dtype.size());
  }
  if (step.from.dtype == step.to.dtype) tile.clear_operand(Side::index);
  tile.simplify(Side::destination);
  return tile;
}

}  // namespace

const Entry* run_pipeline(RuntimeState& runtime, const Route& route, const Memory& source,
                          const Memory& destination, const IterationSpace& space,
                          const Rounding& rounding, Misfit& misfit) {
  const Entry* declined = nullptr;
  std::vector<Stage> stages;
  for (std::size_t k = 0; k < route.steps.size(); ++k) {
    const auto run = [&, k](BufferSlot& slot, Misfit& found, xc_stream* stream) {
      const RouteStep& step = route.steps[k];
      const bool is_first = k == 0;
      const bool is_last = k + 1 == route.steps.size();
      const Memory from = is_first ? source : slot.chunk(k - 1, step.from.memory_space);
      const Memory to = is_last ? destination : slot.chunk(k, step.to.memory_space);
      const IterationSpace tile = as_step_sees(slot.tile(), step, is_first, is_last);
      const bool is_taken = step.is_windowed()
                                ? run_windowed_step(step, from, to, tile)
                                : run_step(step, from, to, tile, found, stream, rounding);
      if (!is_taken) declined = step.entry;
      return is_taken;
    };
    stages.push_back({route.steps[k].is_windowed() ? nullptr : route.steps[k].device(), run});
  }
  const sdk::detail::AxisValues tile_shape = sdk::detail::innermost_tile_shape(
      space.extents(), chunk_capacity(runtime, route), space.strides(Side::source).data());
  return run_stages(runtime, space, tile_shape, stages, misfit) ? nullptr : declined;
}

}  // namespace crosscast::detail
