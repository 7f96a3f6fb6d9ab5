#pragma once

#include <cstdint>

#include "converter.hpp"
#include "crosscast/abi.h"
#include "resources.hpp"
#include "simd/kernels.hpp"

namespace crosscast::cpu {

/// One entry of the copy table: a pair of dtypes and a mode, over any layout.
struct Copier {
  Copier(const Resources& shared, xc_dtype from, xc_dtype to, xc_mode mode);

  /// Returns XC_OK or XC_DOES_NOT_FIT.
  xc_status run(const xc_copy& copy) const;

  const Resources& resources;
  Converter converter;
  Converter identity;  ///< Of the destination's dtype.
  MoveKernel move_source;
  MoveKernel move_destination;
};

}  // namespace crosscast::cpu
