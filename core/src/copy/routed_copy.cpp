#include "copy/routed_copy.hpp"

#include <algorithm>
#include <optional>

#include "copy/pipeline.hpp"
#include "runtime/runtime_state.hpp"
#include "values/names.hpp"

namespace crosscast::detail {
namespace {

/// Keeps other threads from writing stale bytes back over the destination. A step may only queue
/// its writes, so this must last until the whole route has run. Windows take the lock themselves.
std::optional<DeviceState::SharedWrite> hold_off_windows(const RouteStep& last) {
  const MemorySpace& target = last.to.memory_space;
  if (last.is_windowed() || target.container->host_view() != nullptr) return std::nullopt;
  return std::optional<DeviceState::SharedWrite>(std::in_place, *target.device);
}

/// A single element, or a fill that the device's own kernel makes from one, is no slow path.
bool sends_one_value(const Route& route, const IterationSpace& space) {
  if (space.size() == 1) return true;
  const RouteStep& last = route.steps.back();
  return std::ranges::count(space.strides(Side::source), 0) == space.rank() &&
         last.kind == RouteStep::Kind::entry && last.device() != nullptr;
}

}  // namespace

void simplify_for_copy(IterationSpace& space, bool needs_index) {
  for (int axis = 0; axis < space.rank(); ++axis) {
    if (!needs_index || space.stride(Side::source, axis) == 0) space.stride(Side::index, axis) = 0;
  }
  space.simplify(Side::destination);
}

RoutedCopy::RoutedCopy(RuntimeState& runtime, Endpoint source, Endpoint destination,
                       const IterationSpace& space, Mode mode, bool allow_staging,
                       const Rounding& rounding)
    : runtime_(runtime), space_(space), rounding_(rounding) {
  simplify_for_copy(space_,
                    can_fail(source.dtype, destination.dtype, mode) || rounding.is_stochastic());

  source.dense = space_.is_dense(Side::source, source.dtype.size());
  destination.dense = space_.is_dense(Side::destination, destination.dtype.size()) &&
                      !space_.revisits(Side::source);
  route_ = &runtime.route({source, destination, mode, allow_staging, rounding != Rounding()});
}

Misfit RoutedCopy::run(const Memory& source, const Memory& destination) const {
  for (const Route* route = route_;;) {
    const auto writing = hold_off_windows(route->steps.back());
    Misfit misfit;
    const RouteStep& step = route->steps.front();
    const Entry* declined = nullptr;
    if (route->is_staged()) {
      if (!sends_one_value(*route, space_))
        runtime_.note_staging([route] { return join(route->describe(), "; "); });
      declined = run_pipeline(runtime_, *route, source, destination, space_, rounding_, misfit);
    } else if (!run_step(step, source, destination, space_, misfit, nullptr, rounding_)) {
      declined = step.entry;
    }
    if (declined == nullptr) return misfit;

    RouteKey next = route->key;
    next.declined = declined;
    next.previous = route;
    route = &runtime_.route(next);
  }
}

}  // namespace crosscast::detail
