// The built-in combiners, on single values.
#pragma once

#include <cstdint>
#include <type_traits>

#include "crosscast/abi_algorithms.h"

namespace crosscast::cpu {

template <xc_combiner Combiner>
using CombinerTag = std::integral_constant<xc_combiner, Combiner>;

/// Whether MIN or MAX prefers a later value. It is without branches, so that loops are vectorised.
template <xc_combiner Combiner, class T>
[[gnu::always_inline]] inline bool beats(T later, T earlier) {
  const bool is_no_better = Combiner == XC_COMBINE_MIN ? later >= earlier : later <= earlier;
  // NOLINTNEXTLINE(misc-redundant-expression, readability-implicit-bool-conversion)
  return !is_no_better & (earlier == earlier);
}

/// Integers that are added or multiplied must be unsigned.
template <xc_combiner Combiner, class T>
[[gnu::always_inline]] inline T combine(T earlier, T later) {
  using Wrapping = std::common_type_t<T, unsigned>;
  if constexpr (Combiner == XC_COMBINE_ADD) {
    return static_cast<T>(earlier + later);
  } else if constexpr (Combiner == XC_COMBINE_MULTIPLY) {
    return static_cast<T>(Wrapping{earlier} * later);
  } else {
    return beats<Combiner>(later, earlier) ? later : earlier;
  }
}

/// Gives `pick(CombinerTag<Combiner>(), T())` for the T that holds a dtype, or else nothing.
template <class Result, xc_combiner Combiner, class Pick>
Result for_dtype(xc_dtype dtype, const Pick& pick) {
  constexpr bool wraps = Combiner == XC_COMBINE_ADD || Combiner == XC_COMBINE_MULTIPLY;
  const auto integer = [&]<class T>(T zero) {
    return pick(CombinerTag<Combiner>(),
                std::conditional_t<wraps, std::make_unsigned_t<T>, T>(zero));
  };
  switch (dtype) {
      // clang-format off
    // NOLINTNEXTLINE(bugprone-branch-clone): the types differ.
    case XC_INT8:    return integer(std::int8_t());
    case XC_INT16:   return integer(std::int16_t());
    case XC_INT32:   return integer(std::int32_t());
    case XC_INT64:   return integer(std::int64_t());
    case XC_UINT8:   return integer(std::uint8_t());
    case XC_UINT16:  return integer(std::uint16_t());
    case XC_UINT32:  return integer(std::uint32_t());
    case XC_UINT64:  return integer(std::uint64_t());
    case XC_FLOAT32: return pick(CombinerTag<Combiner>(), 0.0F);
    case XC_FLOAT64: return pick(CombinerTag<Combiner>(), 0.0);
    default:         return {};
      // clang-format on
  }
}

/// Gives `pick(T())` for the T that holds an integer dtype, or else nothing.
template <class Result, class Pick>
Result for_integer(xc_dtype dtype, const Pick& pick) {
  // A maximum is one of the combiners that tell the signed integers from the unsigned.
  return for_dtype<Result, XC_COMBINE_MAX>(dtype,
                                           [&]<class T>(auto /*combiner*/, T zero) -> Result {
                                             if constexpr (std::is_integral_v<T>) return pick(zero);
                                             return {};
                                           });
}

/// As `for_dtype`, for MIN or MAX.
template <class Result, class Pick>
Result for_extreme(std::uint64_t combiner, xc_dtype dtype, const Pick& pick) {
  if (combiner == XC_COMBINE_MIN) return for_dtype<Result, XC_COMBINE_MIN>(dtype, pick);
  return combiner == XC_COMBINE_MAX ? for_dtype<Result, XC_COMBINE_MAX>(dtype, pick) : Result{};
}

/// The same for any of the four.
template <class Result, class Pick>
Result for_combiner(std::uint64_t combiner, xc_dtype dtype, const Pick& pick) {
  if (combiner == XC_COMBINE_ADD) return for_dtype<Result, XC_COMBINE_ADD>(dtype, pick);
  if (combiner == XC_COMBINE_MULTIPLY) return for_dtype<Result, XC_COMBINE_MULTIPLY>(dtype, pick);
  return for_extreme<Result>(combiner, dtype, pick);
}

}  // namespace crosscast::cpu
