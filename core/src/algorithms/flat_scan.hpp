#pragma once

#include "algorithms/operands.hpp"

namespace crosscast::detail {

/// See xc_scan. `initial` is null for an inclusive scan, and else one element in host memory.
void run_scan(const Array& source, const Array& destination, const Combiner& combiner,
              const void* initial);

}  // namespace crosscast::detail
