#pragma once

#include <cstdint>
#include <iosfwd>
#include <string_view>

#include "crosscast/abi.h"
#include "crosscast/detail/export.hpp"

namespace crosscast {

/// Which neighbour a value becomes when the destination lacks it. The Mode then deals with a result
/// that is out of range. See docs/numerics.md.
class Rounding {
 public:
  /// The default: to nearest for a float, and toward zero for an integer.
  constexpr Rounding() = default;

  static const Rounding nearest;      ///< On a tie, the even neighbour.
  static const Rounding toward_zero;  ///< The neighbour with the smaller magnitude.
  static const Rounding up;           ///< The greater neighbour.
  static const Rounding down;         ///< The lesser neighbour.

  /// Either neighbour, by chance, so that the mean is the value itself. The choice depends only on
  /// the seed and the element's row-major index. For a piece of a larger array, `first_index` is
  /// that of the piece's first element.
  static constexpr Rounding stochastic(std::uint64_t seed, std::int64_t first_index = 0) {
    return {XC_ROUNDING_STOCHASTIC, seed, first_index};
  }

  constexpr xc_rounding id() const { return id_; }  ///< The number that the plugin ABI uses.
  /// Whether `stochastic` made it.
  constexpr bool is_stochastic() const { return id_ == XC_ROUNDING_STOCHASTIC; }
  /// Zero unless it is stochastic.
  constexpr std::uint64_t seed() const { return seed_; }
  /// Zero unless it is stochastic.
  constexpr std::int64_t first_index() const { return first_index_; }

  /// Two stochastic ones are equal if they draw alike.
  friend constexpr bool operator==(const Rounding&, const Rounding&) = default;

 private:
  constexpr Rounding(xc_rounding id, std::uint64_t seed, std::int64_t first_index)
      : id_(id), seed_(seed), first_index_(first_index) {}

  xc_rounding id_ = XC_ROUNDING_DEFAULT;
  std::uint64_t seed_ = 0;
  std::int64_t first_index_ = 0;
};

inline constexpr Rounding Rounding::nearest{XC_ROUNDING_NEAREST, 0, 0};
inline constexpr Rounding Rounding::toward_zero{XC_ROUNDING_TOWARD_ZERO, 0, 0};
inline constexpr Rounding Rounding::up{XC_ROUNDING_UP, 0, 0};
inline constexpr Rounding Rounding::down{XC_ROUNDING_DOWN, 0, 0};

/// Takes a rounding's name in any letter case, and throws Error for anything else. Only
/// "stochastic" uses the seed.
CROSSCAST_API Rounding parse_rounding(std::string_view name, std::uint64_t seed = 0);
/// Its name, or "default".
CROSSCAST_API std::string_view to_string(const Rounding& rounding);
/// Prints what `to_string` gives.
CROSSCAST_API std::ostream& operator<<(std::ostream& out, const Rounding& rounding);

}  // namespace crosscast
