/// @file
/// A copy entry for memory that the calling thread can address, from a function on one element.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <cstring>

#include "crosscast/abi.h"
#include "crosscast/sdk/scalar_cast.hpp"

namespace crosscast::sdk {

/// Carries out a copy with any layout, and reports its first misfit. `source` and `destination` are
/// the addresses that the handles stand for. `convert(bits, mode)` gives a CastResult, with
/// elements in the low bits of a word. This is plain and not fast: a start, and something to test
/// against.
template <int SourceSize, int DestinationSize, class Convert>
xc_status convert_elements(const xc_copy& copy, const void* source, void* destination,
                           const Convert& convert) {
  static_assert(SourceSize <= 8 && DestinationSize <= 8);
  const xc_layout& layout = *copy.layout;
  xc_misfit& misfit = *copy.misfit;
  std::int64_t from = copy.source->offset;
  std::int64_t to = copy.destination->offset;
  std::int64_t index = layout.index_origin;
  std::array<std::int64_t, XC_MAX_RANK + 1> position{};

  for (std::int64_t axis = 0; axis >= 0;) {
    std::uint64_t bits = 0;
    std::memcpy(&bits, static_cast<const std::byte*>(source) + from, SourceSize);
    if (const CastResult result = convert(bits, static_cast<xc_mode>(copy.mode)); result.fits) {
      std::memcpy(static_cast<std::byte*>(destination) + to, &result.bits, DestinationSize);
    } else if (misfit.index < 0 || index < misfit.index) {
      misfit.index = index;
      std::memcpy(misfit.value, &bits, SourceSize);
    }

    // Steps along the innermost axis that has not ended, and rewinds those that have.
    for (axis = layout.rank - 1; axis >= 0; --axis) {
      const std::int64_t step = position[axis] + 1 < layout.extents[axis] ? 1 : -position[axis];
      position[axis] += step;
      from += step * copy.source->strides[axis];
      to += step * copy.destination->strides[axis];
      index += step * layout.index_strides[axis];
      if (step == 1) break;
    }
  }
  return misfit.index < 0 ? XC_OK : XC_DOES_NOT_FIT;
}

}  // namespace crosscast::sdk
