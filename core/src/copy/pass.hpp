#pragma once

#include "copy/layout.hpp"
#include "copy/route.hpp"
#include "copy/step_runner.hpp"

namespace crosscast::detail {

struct Endpoint {
  Place place;
  DType dtype;
};

/// Whether some value of one dtype could fail on its way to another.
inline bool can_fail(DType from, DType to, Mode mode) {
  if (from == to || mode == Mode::saturate || mode == Mode::unchecked) return false;
  return !from.is_builtin() || !to.is_builtin() ||
         sdk::can_fail(sdk::format_of(from.id()), sdk::format_of(to.id()),
                       static_cast<xc_mode>(mode));
}

/// One pass over memory that does not overlap: a simplified layout, and the route for it.
class Pass {
 public:
  /// Throws Error if there is no route.
  Pass(RuntimeState& runtime, const Endpoint& source, const Endpoint& destination,
       const Layout& layout, Mode mode, bool allow_staging = true);

  const Layout& layout() const { return layout_; }
  const Route& route() const { return *route_; }

  /// Runs to completion.
  Misfit run(const Memory& source, const Memory& destination) const;

 private:
  RuntimeState& runtime_;
  Layout layout_;
  const Route* route_;
};

}  // namespace crosscast::detail
