// Ways to combine two uint32 values, each with its reference.
#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

#include "crosscast/combination.hpp"
#include "crosscast/dual_function.hpp"
#include "placed_array.hpp"

namespace crosscast::conformance {

struct KnownFold {
  Real operator()(Real a, Real b) const {
    return reference(static_cast<std::uint32_t>(a), static_cast<std::uint32_t>(b));
  }

  const char* name;
  Combination combine;
  std::uint32_t (*reference)(std::uint32_t a, std::uint32_t b);
};

/// The sum comes first.
inline std::vector<KnownFold> builtin_folds() {
  return {{"sum", Fold::sum, [](std::uint32_t a, std::uint32_t b) { return a + b; }},
          {"prod", Fold::prod, [](std::uint32_t a, std::uint32_t b) { return a * b; }},
          {"min", Fold::min, [](std::uint32_t a, std::uint32_t b) { return std::min(a, b); }},
          {"max", Fold::max, [](std::uint32_t a, std::uint32_t b) { return std::max(a, b); }}};
}

/// Of two maps x → low half * x + high half, the first and then the second. It does not commute.
inline KnownFold composition() {
  CROSSCAST_FUNCTION(uint, compose_halves, (uint f, uint g),
                     { return ((f >> 16) * g + (g >> 16)) << 16 | ((f * g) & 0xFFFF); });
  return {"keeps-order", compose_halves, [](std::uint32_t f, std::uint32_t g) {
            const std::uint32_t factor = g % 65'536;
            return (f / 65'536 * factor + g / 65'536) * 65'536 + f % 65'536 * factor % 65'536;
          }};
}

/// For scans: the composition, and beyond the depth `quick` the built-in ones too.
inline std::vector<KnownFold> scan_folds(Depth depth) {
  std::vector<KnownFold> folds;
  if (depth != Depth::quick) folds = builtin_folds();
  folds.push_back(composition());
  return folds;
}

/// No product of these loses an earlier factor.
inline Draw odd_numbers(Random& random) {
  return [&random] { return static_cast<Real>(random.bits() >> 32 | 1); };
}

}  // namespace crosscast::conformance
