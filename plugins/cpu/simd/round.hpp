// Chosen roundings, as a step of their own ahead of an ordinary conversion.
#pragma once

#include <cstddef>
#include <cstdint>

#include "crosscast/sdk/dtype_table.hpp"
#include "crosscast/sdk/random.hpp"

namespace crosscast::cpu {

/// Which draws some elements take: element k has number `first + k * stride`, or else `listed[k]`.
struct Draws {
  std::uint64_t seed = 0;
  std::int64_t first = 0;
  std::int64_t stride = 1;
  const std::int64_t* listed = nullptr;

  /// Those of the elements from k on.
  Draws from(std::int64_t k) const {
    return {seed, first + k * stride, stride, listed != nullptr ? listed + k : nullptr};
  }
  std::uint32_t of_first() const {
    return sdk::rounding_draw(seed, listed != nullptr ? *listed : first);
  }
};

/// Where a destination's values lie: 2^mantissa_bits in each binade from 2^least_binade up, and as
/// closely below that.
struct Spacing {
  int mantissa_bits;
  int least_binade;
};

/// Moves float32 or float64 values to their neighbours in a narrower dtype, as if that had no upper
/// limit. Converting them then changes none, and leaves only the range to the mode.
class Rounder {
 public:
  static constexpr std::int64_t most_values = 256;
  using Kernel = void (*)(const std::byte* source, std::byte* destination, std::int64_t count,
                          const Spacing& spacing, const Draws& draws);

  /// Requires a rounding that sdk::canonical_rounding gave, other than the default.
  Rounder(std::int64_t target, const sdk::Format& real, const sdk::Format& to,
          xc_rounding rounding);

  /// The destination has room for `most_values`, and more than `count` of them may be written.
  void round(const std::byte* source, std::byte* destination, std::int64_t count,
             const Draws& draws) const {
    kernel_(source, destination, count, spacing_, draws);
  }

 private:
  Spacing spacing_;
  Kernel kernel_;
};

}  // namespace crosscast::cpu
