#pragma once

#include "copy/step.hpp"

namespace crosscast::detail {

/// Runs a windowed transfer: it moves whole ranges of the device's memory, gaps and all, through a
/// host buffer where the CPU picks out or puts in the elements. Only elements far apart get a
/// transfer each. Returns false if the step's entry declined.
[[nodiscard]] bool run_windowed_step(const RouteStep& step, const Memory& source,
                                     const Memory& destination, const IterationSpace& space);

}  // namespace crosscast::detail
