#pragma once

#include <cstddef>

#include "algorithms/combiner.hpp"
#include "expressions/pass.hpp"

namespace crosscast::cpu {

/// Combines the values of a pass's last node. Returns XC_OK or XC_DOES_NOT_FIT.
xc_status reduce(Pass& pass, const Combiner& combiner, std::byte* result);

}  // namespace crosscast::cpu
