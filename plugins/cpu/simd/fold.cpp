#include "simd/targets.hpp"

#include <algorithm>
#include <array>
#include <type_traits>

#include "combining.hpp"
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

template <class T>
constexpr std::int64_t line = cache_line / sizeof(T);

template <class T>
HWY_INLINE void look_ahead(const T* values, std::int64_t lines) {
  for (std::int64_t k = 0; k < lines; ++k) {
    __builtin_prefetch(reinterpret_cast<const char*>(values) + prefetch_distance + k * cache_line);
  }
}

template <xc_combiner Combiner, class V>
HWY_INLINE V combine_vectors(V a, V b) {
  if constexpr (Combiner == XC_COMBINE_ADD) {
    return a + b;
  } else if constexpr (Combiner == XC_COMBINE_MULTIPLY) {
    return a * b;
  } else {
    return hn::IfThenElse(hn::Or(Combiner == XC_COMBINE_MIN ? a < b : a > b, hn::IsNaN(a)), a, b);
  }
}

/// Combines the vectors at one place in several cache lines.
template <xc_combiner Combiner, std::int64_t Lines, class D, class T>
HWY_INLINE hn::Vec<D> combine_lines(D lanes, const T* values) {
  if constexpr (Lines == 1) {
    return hn::LoadU(lanes, values);
  } else {
    const auto first = combine_lines<Combiner, Lines / 2>(lanes, values);
    return combine_vectors<Combiner>(
        first, combine_lines<Combiner, Lines / 2>(lanes, values + Lines / 2 * line<T>));
  }
}

/// Combines the two halves of `Count` values, and so on down to one.
template <xc_combiner Combiner, std::size_t Count, class T>
HWY_INLINE T halve(T* values) {
  if constexpr (Count == 1) {
    return values[0];
  } else {
    const hn::CappedTag<T, Count / 2> lanes;
    for (std::size_t i = 0; i < Count / 2; i += hn::MaxLanes(lanes)) {
      const auto low = hn::LoadU(lanes, values + i);
      hn::StoreU(combine_vectors<Combiner>(low, hn::LoadU(lanes, values + Count / 2 + i)), lanes,
                 values + i);
    }
    return halve<Combiner, Count / 2>(values);
  }
}

/// Requires whole cache lines' worth of floats.
template <xc_combiner Combiner, class T>
HWY_INLINE T fold_lines(const T* values, std::int64_t count) {
  constexpr hn::ScalableTag<T> lanes;
  constexpr std::size_t width = hn::MaxLanes(lanes);
  std::array<hn::Vec<hn::ScalableTag<T>>, line<T> / width> totals;
  for (std::size_t k = 0; k < totals.size(); ++k) totals[k] = hn::LoadU(lanes, values + k * width);

  constexpr std::int64_t lines = 8;
  std::int64_t done = line<T>;
  for (; done + lines * line<T> <= count; done += lines * line<T>) {
    look_ahead(values + done, lines);
    for (std::size_t k = 0; k < totals.size(); ++k) {
      totals[k] = combine_vectors<Combiner>(
          totals[k], combine_lines<Combiner, lines>(lanes, values + done + k * width));
    }
  }
  for (; done < count; done += line<T>) {
    look_ahead(values + done, 1);
    for (std::size_t k = 0; k < totals.size(); ++k) {
      totals[k] = combine_vectors<Combiner>(totals[k], hn::LoadU(lanes, values + done + k * width));
    }
  }
  look_ahead(values, 1);

  alignas(cache_line) std::array<T, line<T>> all;
  for (std::size_t k = 0; k < totals.size(); ++k) hn::Store(totals[k], lanes, &all[k * width]);
  return halve<Combiner, line<T>>(all.data());
}

/// The order makes no difference to integers, so the compiler vectorises their plain loop.
template <xc_combiner Combiner, class T, class Count>
HWY_INLINE T fold_run(const T* values, Count count) {
  T total = values[0];
  std::int64_t done = 1;
  if constexpr (std::is_floating_point_v<T>) {
    if (count >= line<T>) {
      done = count & -line<T>;
      total = fold_lines<Combiner>(values, done);
    }
  }
  for (; done < count; ++done) total = combine<Combiner>(total, values[done]);
  return total;
}

/// Calls `body(columns)`, with a constant for the few columns of points and pixels, so that the
/// compiler can vectorise across the rows.
template <class T, class Body>
HWY_INLINE void with_columns(std::int64_t columns, const Body& body) {
  if constexpr (sizeof(T) >= 4) {
    if (columns == 2) return body(std::integral_constant<std::int64_t, 2>());
    if (columns == 3) return body(std::integral_constant<std::int64_t, 3>());
    if (columns == 4) return body(std::integral_constant<std::int64_t, 4>());
  }
  body(columns);
}

template <xc_combiner Combiner, class T>
struct Folds {
  static void pairs(const void* left, const void* right, std::int64_t count, void* results) {
    const auto* earlier = static_cast<const T*>(left);
    const auto* later = static_cast<const T*>(right);
    auto* combined = static_cast<T*>(results);
    std::int64_t done = 0;
    for (; done + line<T> <= count; done += line<T>) {
      look_ahead(later + done, 1);
      // The results may be the earlier values, so a whole line is read first.
      std::array<T, line<T>> held;
      for (std::int64_t i = 0; i < line<T>; ++i)
        held[i] = combine<Combiner>(earlier[done + i], later[done + i]);
      for (std::int64_t i = 0; i < line<T>; ++i) combined[done + i] = held[i];
    }
    for (; done < count; ++done) combined[done] = combine<Combiner>(earlier[done], later[done]);
  }

  struct EachRow {
    template <class Count>
    HWY_INLINE void operator()(Count columns) const {
      run(values, rows, columns, results);
    }
    template <class Count>
    static HWY_INLINE void run(const T* HWY_RESTRICT values, std::int64_t rows, Count columns,
                               T* HWY_RESTRICT results) {
      for (std::int64_t row = 0; row < rows; ++row)
        results[row] = fold_run<Combiner>(values + row * columns, columns);
    }
    const T* values;
    std::int64_t rows;
    T* results;
  };

  static void rows(const void* values, std::int64_t rows, std::int64_t columns, void* results) {
    with_columns<T>(columns,
                    EachRow{static_cast<const T*>(values), rows, static_cast<T*>(results)});
  }

  static void chain(const void* carry, const void* input, std::int64_t count, void* output) {
    const auto* values = static_cast<const T*>(input);
    auto* results = static_cast<T*>(output);
    T total =
        carry != nullptr ? combine<Combiner>(*static_cast<const T*>(carry), values[0]) : values[0];
    results[0] = total;
    for (std::int64_t i = 1; i < count; ++i)
      results[i] = total = combine<Combiner>(total, values[i]);
  }
};

template <xc_combiner Combiner, class T>
struct Searches {
  /// The first value that its run's extreme does not beat.
  static HWY_INLINE std::int64_t find(const T* values, std::int64_t count, T extreme) {
    constexpr int stretch = 128;
    for (std::int64_t start = 0; start < count; start += stretch) {
      const int length = static_cast<int>(std::min<std::int64_t>(stretch, count - start));
      int first = stretch;
      for (int i = 0; i < length; ++i) {
        const int place = beats<Combiner>(extreme, values[start + i]) ? stretch : i;
        first = place < first ? place : first;
      }
      if (first < stretch) return start + first;
    }
    return 0;  // Another thread has changed the values.
  }

  struct EachRow {
    template <class Count>
    HWY_INLINE void operator()(Count columns) const {
      run(values, rows, columns, first, static_cast<T*>(found.values), found.positions);
    }
    template <class Count>
    static HWY_INLINE void run(const T* HWY_RESTRICT values, std::int64_t rows, Count columns,
                               std::int64_t first, T* HWY_RESTRICT extremes,
                               std::int64_t* HWY_RESTRICT positions) {
      for (std::int64_t row = 0; row < rows; ++row) {
        const T* run = values + row * columns;
        T best = run[0];
        int place = 0;
        for (int column = 1; column < columns; ++column) {
          const bool is_better = beats<Combiner>(run[column], best);
          best = is_better ? run[column] : best;
          place = is_better ? column : place;
        }
        extremes[row] = best;
        positions[row] = first + place;
      }
    }
    const T* values;
    std::int64_t rows;
    std::int64_t first;
    Extremes found;
  };

  static void rows(const void* input, std::int64_t rows, std::int64_t columns, std::int64_t first,
                   Extremes found) {
    const auto* values = static_cast<const T*>(input);
    if (columns < 16) return with_columns<T>(columns, EachRow{values, rows, first, found});
    auto* extremes = static_cast<T*>(found.values);
    Folds<Combiner, T>::rows(values, rows, columns, extremes);
    for (std::int64_t row = 0; row < rows; ++row) {
      found.positions[row] = first + find(values + row * columns, columns, extremes[row]);
    }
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

  static void improve(Extremes found, const void* input, std::int64_t position,
                      std::int64_t count) {
    auto* best = static_cast<T*>(found.values);
    const auto* values = static_cast<const T*>(input);
    constexpr std::int64_t stretch = 2 * line<T>;
    std::int64_t done = 0;
    for (; done + stretch <= count; done += stretch) {
      look_ahead(values + done, 2);
      // After the first few positions, a new extreme is rare.
      int better = 0;
      HWY_UNROLL(1)
      for (std::int64_t i = done; i < done + stretch; ++i)
        better |= beats<Combiner>(values[i], best[i]) ? 1 : 0;
      if (better != 0)
        take_better(best + done, found.positions + done, values + done, position, stretch);
    }
    take_better(best + done, found.positions + done, values + done, position, count - done);
  }

  static void merge(Extremes found, Extremes later, std::int64_t count) {
    auto* best = static_cast<T*>(found.values);
    const auto* values = static_cast<const T*>(later.values);
    for (std::int64_t i = 0; i < count; ++i) {
      if (!beats<Combiner>(values[i], best[i])) continue;
      best[i] = values[i];
      found.positions[i] = later.positions[i];
    }
  }

  static void improve_columns(Extremes found, const void* known, const void* input,
                              std::int64_t rows, std::int64_t columns, std::int64_t first) {
    auto* best = static_cast<T*>(found.values);
    const auto* extremes = static_cast<const T*>(known);
    const auto* values = static_cast<const T*>(input);
    for (std::int64_t column = 0; column < columns; ++column) {
      if (!beats<Combiner>(extremes[column], best[column])) continue;
      std::int64_t row = 0;
      while (row + 1 < rows && beats<Combiner>(extremes[column], values[row * columns + column]))
        ++row;
      best[column] = extremes[column];
      found.positions[column] = first + row;
    }
  }
};

FoldKernels find_folds(std::uint64_t combiner, xc_dtype dtype) {
  return for_combiner<FoldKernels>(
      combiner, dtype, []<xc_combiner Combiner, class T>(CombinerTag<Combiner>, T) {
        using Kernels = Folds<Combiner, T>;
        return FoldKernels{&Kernels::pairs, &Kernels::rows, &Kernels::chain};
      });
}

SearchKernels find_searches(std::uint64_t combiner, xc_dtype dtype) {
  return for_extreme<SearchKernels>(
      combiner, dtype, []<xc_combiner Combiner, class T>(CombinerTag<Combiner>, T) {
        using Kernels = Searches<Combiner, T>;
        return SearchKernels{&Kernels::rows, &Kernels::improve, &Kernels::merge,
                             &Kernels::improve_columns};
      });
}

}  // namespace
}  // namespace crosscast::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace crosscast::cpu {

FoldKernels fold_kernels(std::int64_t target, std::uint64_t combiner, xc_dtype dtype) {
  return CROSSCAST_FOR_TARGET(target, find_folds)(combiner, dtype);
}

SearchKernels search_kernels(std::int64_t target, std::uint64_t combiner, xc_dtype dtype) {
  return CROSSCAST_FOR_TARGET(target, find_searches)(combiner, dtype);
}

}  // namespace crosscast::cpu
#endif
