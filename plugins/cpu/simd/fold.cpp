// Loops that reduce a block to one value. Their order of operations goes by cache lines, so it is
// the same for every width of vector.
#include "simd/targets.hpp"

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

namespace hn = hwy::HWY_NAMESPACE;

template <xc_combiner Combiner, class V>
HWY_INLINE V combine(V a, V b) {
  if constexpr (Combiner == XC_COMBINE_ADD) {
    return a + b;
  } else {
    return hn::IfThenElse(hn::Or(Combiner == XC_COMBINE_MIN ? a < b : a > b, hn::IsNaN(a)), a, b);
  }
}

template <class T>
constexpr std::int64_t line = cache_line / sizeof(T);

/// Combines the vectors at one place in several cache lines.
template <xc_combiner Combiner, std::int64_t Lines, class D, class T>
HWY_INLINE hn::Vec<D> combine_lines(D lanes, const T* values) {
  if constexpr (Lines == 1) {
    return hn::LoadU(lanes, values);
  } else {
    const auto first = combine_lines<Combiner, Lines / 2>(lanes, values);
    return combine<Combiner>(
        first, combine_lines<Combiner, Lines / 2>(lanes, values + Lines / 2 * line<T>));
  }
}

template <xc_combiner Combiner, class T>
void fold(const void* input, std::int64_t count, void* scratch) {
  constexpr std::int64_t lines = 8;
  constexpr std::int64_t group = lines * line<T>;
  const hn::ScalableTag<T> lanes;
  const T* values = static_cast<const T*>(input);
  T* partials = static_cast<T*>(scratch);
  do {
    const std::int64_t groups = count / group;
    for (std::int64_t k = 0; k < groups; ++k) {
      for (std::size_t i = 0; i < line<T>; i += hn::MaxLanes(lanes)) {
        hn::StoreU(combine_lines<Combiner, lines>(lanes, values + k * group + i), lanes,
                   partials + k * line<T> + i);
      }
    }
    std::memmove(partials + groups * line<T>, values + groups * group, count % group * sizeof(T));
    count = groups * line<T> + count % group;
    values = partials;
  } while (count >= group);

  const hn::CappedTag<T, 1> one;
  while (count > 1) {
    const std::int64_t half = count / 2;
    count -= half;
    for (std::int64_t i = 0; i < half; ++i) {
      partials[i] = hn::GetLane(
          combine<Combiner>(hn::LoadU(one, partials + i), hn::LoadU(one, partials + count + i)));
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
