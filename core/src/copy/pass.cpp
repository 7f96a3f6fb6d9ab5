#include "copy/pass.hpp"

#include <shared_mutex>

#include "copy/pipeline.hpp"
#include "runtime/runtime_state.hpp"
#include "values/names.hpp"

namespace crosscast::detail {
namespace {

/// Keeps other threads from writing stale bytes back over the destination. A step may only queue
/// its writes, so this must last until the whole route has run. Windows take the lock themselves.
std::shared_lock<std::shared_mutex> hold_off_windows(const Step& last) {
  const Place& place = last.to.place;
  if (last.is_windowed() || place.container->host_view() != nullptr) return {};
  return std::shared_lock(place.device->write_mutex());
}

}  // namespace

Pass::Pass(RuntimeState& runtime, const Endpoint& source, const Endpoint& destination,
           const Layout& layout, Mode mode, bool allow_staging)
    : runtime_(runtime), layout_(layout) {
  // An index that no error will report need not keep axes from merging.
  const bool reports = can_fail(source.dtype, destination.dtype, mode);
  for (Axis& axis : layout_.axes) {
    if (!reports || axis.source_stride == 0) axis.index_stride = 0;
  }
  layout_.simplify();

  const auto station = [this](const Endpoint& end, Side side) {
    return Station{end.place, end.dtype, layout_.is_dense(side, end.dtype.size())};
  };
  route_ = &runtime.route({station(source, Side::source), station(destination, Side::destination),
                           mode, allow_staging});
}

Misfit Pass::run(const Memory& source, const Memory& destination) const {
  for (const Route* route = route_;;) {
    const auto writing = hold_off_windows(route->steps.back());
    Misfit misfit;
    const Step& step = route->steps.front();
    const Entry* declined = nullptr;
    if (route->is_staged()) {
      runtime_.note_staging([route] { return join(route->describe(), "; "); });
      declined = run_pipeline(runtime_, *route, source, destination, layout_, misfit);
    } else if (!run_step(step, source, destination, layout_, misfit)) {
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
