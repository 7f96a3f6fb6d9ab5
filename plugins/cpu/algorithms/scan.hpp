#pragma once

#include <cstddef>
#include <cstdint>

#include "algorithms/combiner.hpp"
#include "resources.hpp"

namespace crosscast::cpu {

/// See xc_scan. An inclusive scan may have `heads`, as in xc_segments.
void scan(const Resources& resources, const Combiner& combiner, const std::byte* source,
          std::byte* destination, std::int64_t count, const void* initial,
          const std::byte* heads = nullptr);

/// See xc_segments.
void reduce_segments(const Resources& resources, const Combiner& combiner,
                     const xc_segments& request);

}  // namespace crosscast::cpu
