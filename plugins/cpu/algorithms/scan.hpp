#pragma once

#include <cstddef>
#include <cstdint>

#include "algorithms/combiner.hpp"
#include "resources.hpp"

namespace crosscast::cpu {

/// See xc_scan.
void scan(const Resources& resources, const Combiner& combiner, const std::byte* source,
          std::byte* destination, std::int64_t count, const void* initial);

}  // namespace crosscast::cpu
