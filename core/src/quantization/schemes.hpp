#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "crosscast/dims.hpp"
#include "crosscast/dtype.hpp"

namespace crosscast::detail {

/// One row of the table of schemes.
struct Scheme {
  enum class Blocks {
    tensor,
    rows,
    groups,  ///< Of `side` elements of a row, which they must divide.
    squares  ///< Over the last two axes. Those at the edges may be smaller.
  };

  std::string_view name;
  DType code;
  Blocks blocks;
  std::int64_t side;  ///< Of a group or a square.
  DType scale;
  /// A block's scale is its largest magnitude over this.
  float divisor;

  /// Its scales may have a 16-bit float's dtype too, and its groups any size.
  bool is_flexible() const { return scale == float32; }
  bool has_tensor_scale() const { return scale == float8_e4m3fn; }

  /// Throws Error, with what would fit, if the scheme cannot take the shape.
  Dims block_shape(const Dims& shape, std::optional<std::int64_t> group_size = std::nullopt) const;
};

/// One for each block.
Dims scales_shape(const Dims& shape, const Dims& block);

/// Null if there is none.
const Scheme* find_scheme(std::string_view name);
/// Throws Error, with the nearest name, if there is none.
const Scheme& scheme_named(std::string_view name);

}  // namespace crosscast::detail
