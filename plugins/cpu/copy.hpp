#pragma once

#include <cstdint>

#include "converter.hpp"
#include "crosscast/abi.h"
#include "parallel.hpp"
#include "simd/kernels.hpp"

namespace crosscast::cpu {

/// What all of one plugin instance's copies share.
struct Resources {
  Workers workers;
  /// In bytes read and written: where handing work to other threads begins to pay, and where the
  /// output could no longer stay in the caches anyway.
  std::int64_t parallel_threshold;
  std::int64_t streaming_threshold;
};

/// One entry of the copy table: a pair of dtypes and a mode, over any layout.
struct Copier {
  Copier(const Resources& shared, std::int64_t target, xc_dtype from, xc_dtype to, xc_mode mode);

  /// Returns XC_OK or XC_DOES_NOT_FIT.
  xc_status run(const xc_copy& copy) const;

  const Resources& resources;
  Converter converter;
  Converter identity;  ///< Of the destination's dtype.
  MoveKernel move_source;
  MoveKernel move_destination;
};

}  // namespace crosscast::cpu
