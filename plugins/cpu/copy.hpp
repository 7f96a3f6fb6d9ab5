#pragma once

#include <cstdint>

#include "blocks.hpp"
#include "converter.hpp"
#include "crosscast/abi.h"
#include "elements.hpp"
#include "resources.hpp"

namespace crosscast::cpu {

/// One entry of the copy table: a pair of dtypes, a mode and a rounding, over any layout.
struct Copier {
  Copier(const Resources& shared, xc_dtype from, xc_dtype to, xc_mode mode,
         xc_rounding rounding = XC_ROUNDING_DEFAULT);

  /// Returns XC_OK or XC_DOES_NOT_FIT.
  xc_status run(const xc_copy& copy) const;

  const Resources& resources;
  Converter converter;
  Converter identity;  ///< Of the destination's dtype.
  Mover move_source;
  Mover move_destination;
};

/// The bytes that a copy reads and writes.
inline std::int64_t traffic_of(const Converter& converter, const xc_layout& layout) {
  return position_count(layout) * (converter.source_size() + converter.destination_size());
}

}  // namespace crosscast::cpu
