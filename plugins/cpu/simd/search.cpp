#include "simd/targets.hpp"

#include <algorithm>
#include <array>

#include "combining.hpp"
#include "simd/search.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "simd/search.cpp"
#include <hwy/foreach_target.h>

#include "simd/fold-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace crosscast::cpu::HWY_NAMESPACE {
namespace {

template <xc_combiner Combiner, class T>
struct Searches {
  static constexpr hn::ScalableTag<T> lanes{};

  /// The first value that its run's extreme does not beat.
  static HWY_INLINE std::int64_t find(const T* values, std::int64_t count, T extreme) {
    const auto extremes = hn::Set(lanes, extreme);
    std::int64_t at = 0;
    for (; at + width<T> <= count; at += width<T>) {
      if (!hn::AllTrue(lanes, lanes_beat<Combiner>(extremes, hn::LoadU(lanes, values + at)))) break;
    }
    // There is none if another thread has changed the values.
    while (at + 1 < count && beats<Combiner>(extreme, values[at])) ++at;
    return at;
  }

  static void rows(const void* input, std::int64_t rows, std::int64_t columns, std::int64_t first,
                   Extremes found) {
    const auto* values = static_cast<const T*>(input);
    auto* extremes = static_cast<T*>(found.values);
    std::int64_t row =
        for_few_columns(values, rows, columns, [&](std::int64_t at, const auto& each) HWY_ATTR {
          const hn::RebindToSigned<hn::ScalableTag<T>> numbers;
          auto best = each[0];
          auto places = hn::Zero(numbers);
          for (int k = 1; k < std::ssize(each); ++k) {
            const auto is_better = lanes_beat<Combiner>(each[k], best);
            best = hn::IfThenElse(is_better, each[k], best);
            places =
                hn::IfThenElse(hn::RebindMask(numbers, is_better), hn::Set(numbers, k), places);
          }
          hn::StoreU(best, lanes, extremes + at);
          std::array<hwy::MakeSigned<T>, width<T>> narrow;
          hn::StoreU(places, numbers, narrow.data());
          for (std::int64_t i = 0; i < width<T>; ++i) found.positions[at + i] = first + narrow[i];
        });
    fold_rows<Combiner, T>(values + row * columns, rows - row, columns, extremes + row);
    for (; row < rows; ++row)
      found.positions[row] = first + find(values + row * columns, columns, extremes[row]);
  }

  /// Calls `take(i)` wherever a later value beats the best so far, which soon becomes rare.
  template <class Take>
  static HWY_INLINE void improve(Extremes found, const void* input, std::int64_t count,
                                 const Take& take) {
    auto* best = static_cast<T*>(found.values);
    const auto* later = static_cast<const T*>(input);
    for (std::int64_t start = 0; start < count; start += width<T>) {
      if (start + width<T> <= count &&
          hn::AllFalse(lanes, lanes_beat<Combiner>(hn::LoadU(lanes, later + start),
                                                   hn::LoadU(lanes, best + start)))) {
        continue;
      }
      for (std::int64_t i = start; i < std::min(start + width<T>, count); ++i) {
        if (!beats<Combiner>(later[i], best[i])) continue;
        best[i] = later[i];
        found.positions[i] = take(i);
      }
    }
  }

  static void merge(Extremes found, Extremes later, std::int64_t count) {
    improve(found, later.values, count,
            [&](std::int64_t i) HWY_ATTR { return later.positions[i]; });
  }

  static HWY_INLINE void take_better(T* HWY_RESTRICT best, std::int64_t* HWY_RESTRICT positions,
                                     const T* HWY_RESTRICT values, std::int64_t position,
                                     std::int64_t count) {
    for (std::int64_t i = 0; i < count; ++i) {
      const T value = values[i];
      const T so_far = best[i];
      const std::int64_t place = positions[i];
      const bool is_better = beats<Combiner>(value, so_far);
      best[i] = is_better ? value : so_far;
      positions[i] = is_better ? position : place;
    }
  }

  static void improve_by_row(Extremes found, const void* input, std::int64_t position,
                             std::int64_t count) {
    auto* best = static_cast<T*>(found.values);
    const auto* values = static_cast<const T*>(input);
    constexpr std::int64_t chunk = 2 * line<T>;
    std::int64_t done = 0;
    for (; done + chunk <= count; done += chunk) {
      prefetch(reinterpret_cast<const std::byte*>(values + done) + prefetch_distance,
               2 * cache_line);
      auto is_better = hn::FirstN(lanes, 0);
      for (std::int64_t i = done; i < done + chunk; i += width<T>) {
        is_better = hn::Or(is_better, lanes_beat<Combiner>(hn::LoadU(lanes, values + i),
                                                           hn::LoadU(lanes, best + i)));
      }
      if (!hn::AllFalse(lanes, is_better))
        take_better(best + done, found.positions + done, values + done, position, chunk);
    }
    take_better(best + done, found.positions + done, values + done, position, count - done);
  }

  static void improve_columns(Extremes found, const void* known, const void* input,
                              std::int64_t rows, std::int64_t columns, std::int64_t first) {
    const auto* extremes = static_cast<const T*>(known);
    const auto* values = static_cast<const T*>(input);
    improve(found, known, columns, [&](std::int64_t column) HWY_ATTR {
      std::int64_t row = 0;
      while (row + 1 < rows && beats<Combiner>(extremes[column], values[row * columns + column]))
        ++row;
      return first + row;
    });
  }
};

SearchKernels find_searches(std::uint64_t combiner, xc_dtype dtype) {
  return for_extreme<SearchKernels>(
      combiner, dtype, []<xc_combiner Combiner, class T>(CombinerTag<Combiner>, T) {
        using Kernels = Searches<Combiner, T>;
        return SearchKernels{&Kernels::rows, &Kernels::improve_by_row, &Kernels::merge,
                             &Kernels::improve_columns};
      });
}

}  // namespace
}  // namespace crosscast::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace crosscast::cpu {

SearchKernels search_kernels(std::int64_t target, std::uint64_t combiner, xc_dtype dtype) {
  return CROSSCAST_FOR_TARGET(target, find_searches)(combiner, dtype);
}

}  // namespace crosscast::cpu
#endif
