// Loops that reduce a block to one value. They are plain C++, which the compiler vectorises without
// changing the order of the operations.
#include "simd/targets.hpp"

#include <algorithm>
#include <array>
#include <cstring>

#include "simd/fold.hpp"
#include "simd/kernels.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "simd/fold.cpp"
#include <hwy/foreach_target.h>

#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace crosscast::cpu::HWY_NAMESPACE {
namespace {

template <xc_combiner Combiner, class T>
HWY_INLINE T combine(T a, T b) {
  if constexpr (Combiner == XC_COMBINE_ADD) {
    return a + b;
  } else {
    const T chosen = (Combiner == XC_COMBINE_MIN ? a < b : a > b) ? a : b;
    return __builtin_isnan(a) ? a : chosen;
  }
}

template <class T>
constexpr std::int64_t line = cache_line / sizeof(T);

/// Combines the values at one place in several cache lines.
template <xc_combiner Combiner, std::int64_t Lines, class T>
HWY_INLINE T combine_lines(const T* values) {
  if constexpr (Lines == 1) {
    return *values;
  } else {
    return combine<Combiner>(combine_lines<Combiner, Lines / 2>(values),
                             combine_lines<Combiner, Lines / 2>(values + Lines / 2 * line<T>));
  }
}

template <xc_combiner Combiner, class T>
void fold(const void* input, std::int64_t count, void* scratch) {
  constexpr std::int64_t lines = 8;
  constexpr std::int64_t group = lines * line<T>;
  const T* values = static_cast<const T*>(input);
  T* partials = static_cast<T*>(scratch);
  do {
    const std::int64_t groups = count / group;
    for (std::int64_t k = 0; k < groups; ++k) {
      std::array<T, line<T>> combined;
      // Unrolled, the choices of min and max would stay branches.
#pragma GCC unroll 1
      for (std::int64_t i = 0; i < line<T>; ++i) {
        combined[i] = combine_lines<Combiner, lines>(values + k * group + i);
      }
      std::memcpy(partials + k * line<T>, combined.data(), cache_line);
    }
    std::memmove(partials + groups * line<T>, values + groups * group, count % group * sizeof(T));
    count = groups * line<T> + count % group;
    values = partials;
  } while (count >= group);

  while (count > 1) {
    const std::int64_t half = count / 2;
    count -= half;
    for (std::int64_t i = 0; i < half; ++i) {
      partials[i] = combine<Combiner>(partials[i], partials[count + i]);
    }
  }
}

template <class T>
FoldKernel fold_of_floats(xc_combiner combiner) {
  if (combiner == XC_COMBINE_ADD) return &fold<XC_COMBINE_ADD, T>;
  if (combiner == XC_COMBINE_MIN) return &fold<XC_COMBINE_MIN, T>;
  return combiner == XC_COMBINE_MAX ? &fold<XC_COMBINE_MAX, T> : nullptr;
}

FoldKernel find_fold(xc_combiner combiner, xc_dtype dtype) {
  if (dtype == XC_FLOAT32) return fold_of_floats<float>(combiner);
  if (dtype == XC_FLOAT64) return fold_of_floats<double>(combiner);
  const bool adds_words = combiner == XC_COMBINE_ADD && (dtype == XC_INT64 || dtype == XC_UINT64);
  return adds_words ? &fold<XC_COMBINE_ADD, std::uint64_t> : nullptr;
}

}  // namespace
}  // namespace crosscast::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace crosscast::cpu {

FoldKernel fold_kernel(std::int64_t target, xc_combiner combiner, xc_dtype dtype) {
  return CROSSCAST_FOR_TARGET(target, find_fold)(combiner, dtype);
}

}  // namespace crosscast::cpu
#endif
