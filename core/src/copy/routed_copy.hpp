#pragma once

#include "copy/step.hpp"

namespace crosscast::detail {

/// Whether some value of one dtype could fail on its way to another.
inline bool can_fail(DType from, DType to, Mode mode) {
  if (from == to || mode == Mode::saturate || mode == Mode::unchecked) return false;
  return !from.is_builtin() || !to.is_builtin() ||
         sdk::can_fail(sdk::format_of(from.id()), sdk::format_of(to.id()),
                       static_cast<xc_mode>(mode));
}

/// A copy between memory that does not overlap, simplified and resolved to a route.
class RoutedCopy {
 public:
  /// The space has the operands of Side, and is not empty. Throws Error if there is no route.
  RoutedCopy(RuntimeState& runtime, Endpoint source, Endpoint destination,
             const IterationSpace& space, Mode mode, bool allow_staging = true);

  const Route& route() const { return *route_; }

  /// Runs to completion.
  Misfit run(const Memory& source, const Memory& destination) const;
  /// Requires a route that is not staged. It is run_step for that one step.
  bool queue(const Memory& source, const Memory& destination, Misfit& misfit,
             xc_stream* stream) const {
    return run_step(route_->steps.front(), source, destination, space_, misfit, stream);
  }

 private:
  RuntimeState& runtime_;
  IterationSpace space_;
  const Route* route_;
};

/// The space of a copy of one element.
inline IterationSpace one_element() { return {{}, Side::count}; }

}  // namespace crosscast::detail
