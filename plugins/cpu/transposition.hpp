#pragma once

#include "copy.hpp"

namespace crosscast::cpu {

/// A few columns of a matrix that is transposed. In the source they are contiguous, and in the
/// destination its rows are.
struct Band {
  SourceGrid source;
  DestinationGrid destination;
  std::int64_t rows;
  std::int64_t columns;  ///< At most `band_width`.
  bool is_first;
  std::int64_t columns_left;  ///< Of the matrix, from its first on.
};

std::int64_t band_width(const Converter& converter);

/// All the bands of a matrix write each element once. Returns whether those of this one fit.
bool transpose_band(const Copier& copier, const Band& band, Stores stores);

/// Whether it transposes matrices that are too large for a core's cache, between dense layouts.
bool is_large_transposition(const Copier& copier, const xc_copy& copy);

/// Returns whether every element fit.
bool transpose(const Copier& copier, const xc_copy& copy);

}  // namespace crosscast::cpu
