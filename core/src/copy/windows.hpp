#pragma once

#include "copy/step_runner.hpp"

namespace crosscast::detail {

/// Runs a windowed transfer: it moves whole stretches of the device's memory, gaps and all, through
/// a host buffer where the CPU picks out or puts in the elements. Only elements far apart get a
/// transfer each.
void run_windowed_step(const Step& step, const Memory& source, const Memory& destination,
                       const Layout& layout);

}  // namespace crosscast::detail
