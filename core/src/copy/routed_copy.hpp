#pragma once

#include "copy/step.hpp"
#include "values/conversions.hpp"

namespace crosscast::detail {

/// Gives a space with the operands of Side the layout that an entry gets. An index that serves
/// neither an error nor a draw is dropped, so that it does not keep axes from merging.
void simplify_for_copy(IterationSpace& space, bool needs_index);

/// A copy between memory that does not overlap, simplified and resolved to a route.
class RoutedCopy {
 public:
  /// The space has the operands of Side, and is not empty. Throws Error if there is no route.
  /// The rounding is canonical, and if it is stochastic, the source is not broadcast.
  RoutedCopy(RuntimeState& runtime, Endpoint source, Endpoint destination,
             const IterationSpace& space, Mode mode, bool allow_staging = true,
             const Rounding& rounding = {});

  const Route& route() const { return *route_; }

  /// Runs to completion.
  Misfit run(const Memory& source, const Memory& destination) const;
  /// Requires a route that is not staged. It is run_step for that one step.
  bool queue(const Memory& source, const Memory& destination, Misfit& misfit,
             xc_stream* stream) const {
    return run_step(route_->steps.front(), source, destination, space_, misfit, stream, rounding_);
  }

 private:
  RuntimeState& runtime_;
  IterationSpace space_;
  Rounding rounding_;
  const Route* route_;
};

/// The space of a copy of one element.
inline IterationSpace one_element() { return {{}, Side::count}; }

}  // namespace crosscast::detail
