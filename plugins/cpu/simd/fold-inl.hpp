// Combining runs of values. The order of operations goes by cache lines, so it is the same for
// every width of vector.
#if defined(CROSSCAST_CPU_FOLD_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef CROSSCAST_CPU_FOLD_INL
#undef CROSSCAST_CPU_FOLD_INL
#else
#define CROSSCAST_CPU_FOLD_INL
#endif

#include <hwy/highway.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <type_traits>

#include "combining.hpp"
#include "simd/fold.hpp"
#include "simd/kernels.hpp"
#include "simd/lanes-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace crosscast::cpu::HWY_NAMESPACE {

template <class T>
inline constexpr std::int64_t line = cache_line / sizeof(T);

/// Not every target multiplies integers of every size.
template <xc_combiner Combiner, class T>
inline constexpr bool has_vectors = std::is_floating_point_v<T> || Combiner != XC_COMBINE_MULTIPLY;

/// `beats`, for each lane.
template <xc_combiner Combiner, class V>
HWY_INLINE auto lanes_beat(V later, V earlier) {
  const auto is_better = Combiner == XC_COMBINE_MIN ? later < earlier : later > earlier;
  if constexpr (std::is_floating_point_v<hn::TFromV<V>>) {
    return hn::Or(is_better, hn::AndNot(hn::IsNaN(earlier), hn::IsNaN(later)));
  } else {
    return is_better;
  }
}

/// Of two values, or two vectors.
template <xc_combiner Combiner, class V>
HWY_INLINE V combine_lanes(V a, V b) {
  if constexpr (std::is_arithmetic_v<V>) {
    return combine<Combiner>(a, b);
  } else if constexpr (Combiner == XC_COMBINE_ADD) {
    return a + b;
  } else if constexpr (Combiner == XC_COMBINE_MULTIPLY) {
    return a * b;
  } else if constexpr (std::is_floating_point_v<hn::TFromV<V>>) {
    return hn::IfThenElse(hn::Or(Combiner == XC_COMBINE_MIN ? a <= b : a >= b, hn::IsNaN(a)), a, b);
  } else {
    return Combiner == XC_COMBINE_MIN ? hn::Min(a, b) : hn::Max(a, b);
  }
}

/// Combines `term(first)` and those after it, `Count` in all, pairwise.
template <xc_combiner Combiner, std::int64_t Count, class Term>
HWY_INLINE auto combine_terms(const Term& term, std::int64_t first = 0) {
  if constexpr (Count == 1) {
    return term(first);
  } else {
    const auto earlier = combine_terms<Combiner, Count / 2>(term, first);
    return combine_lanes<Combiner>(
        earlier, combine_terms<Combiner, Count - Count / 2>(term, first + Count / 2));
  }
}

/// Combines the two halves of a vector, and so on down to one value.
template <xc_combiner Combiner, class D>
HWY_INLINE hn::TFromD<D> fold_vector([[maybe_unused]] D lanes, hn::Vec<D> values) {
#if HWY_TARGET != HWY_SCALAR
  if constexpr (hn::MaxLanes(D()) > 1) {
    const hn::Half<D> half;
    return fold_vector<Combiner>(
        half, combine_lanes<Combiner>(hn::LowerHalf(half, values), hn::UpperHalf(half, values)));
  }
#endif
  return hn::GetLane(values);
}

/// A total for each place in a cache line.
template <xc_combiner Combiner, class T>
struct LineTotals {
  static constexpr std::int64_t count = line<T> / width<T>;

  // Neither a defaulted constructor nor std::array's is compiled for the target, as NEON needs.
  HWY_INLINE LineTotals() {}  // NOLINT(modernize-use-equals-default)

  /// `term(at)` is the vector for the places from `at` on.
  template <class Term>
  HWY_INLINE void start(const Term& term) {
    for (std::int64_t k = 0; k < count; ++k) vectors[k] = term(k * width<T>);
  }
  template <class Term>
  HWY_INLINE void add(const Term& term) {
    for (std::int64_t k = 0; k < count; ++k)
      vectors[k] = combine_lanes<Combiner>(vectors[k], term(k * width<T>));
  }
  HWY_INLINE T fold() {
    for (std::int64_t half = count / 2; half > 0; half /= 2) {
      for (std::int64_t k = 0; k < half; ++k)
        vectors[k] = combine_lanes<Combiner>(vectors[k], vectors[k + half]);
    }
    return fold_vector<Combiner>(hn::ScalableTag<T>(), vectors[0]);
  }

  hn::Vec<hn::ScalableTag<T>> vectors[count];
};

/// What `fold_run` takes of each value or vector.
struct Unchanged {
  template <class V>
  HWY_INLINE V operator()(V value) const {
    return value;
  }
};

/// Requires whole cache lines' worth of values.
template <xc_combiner Combiner, class T, class Map>
HWY_INLINE T fold_lines(const T* values, std::int64_t count, const Map& map) {
  const auto lines_at = [&](const T* first) HWY_ATTR {
    return [&map, first](std::int64_t at)
               HWY_ATTR { return map(hn::LoadU(hn::ScalableTag<T>(), first + at)); };
  };
  LineTotals<Combiner, T> totals;
  totals.start(lines_at(values + count - line<T>));
  count -= line<T>;

  // The values are cut into runs, and each step takes a line of every run.
  const std::int64_t run = count / runs_at_once & -line<T>;
  const auto step_at = [&](std::int64_t done) HWY_ATTR {
    return [&, done](std::int64_t at) HWY_ATTR {
      return combine_terms<Combiner, runs_at_once>(
          [&](std::int64_t k) HWY_ATTR { return lines_at(values + k * run + done)(at); });
    };
  };
  // Subtotals keep a long sum nearly pairwise.
  constexpr std::int64_t chunk = 16 * line<T>;
  for (std::int64_t start = 0; start < run; start += chunk) {
    LineTotals<Combiner, T> subtotals;
    subtotals.start(step_at(start));
    for (std::int64_t done = start + line<T>; done < std::min(start + chunk, run);
         done += line<T>) {
      subtotals.add(step_at(done));
    }
    totals.add([&](std::int64_t at) HWY_ATTR { return subtotals.vectors[at / width<T>]; });
  }
  for (std::int64_t done = runs_at_once * run; done < count; done += line<T>)
    totals.add(lines_at(values + done));
  return totals.fold();
}

/// Combines `map` of each value. There must be one.
template <xc_combiner Combiner, class T, class Map = Unchanged>
HWY_INLINE T fold_run(const T* values, std::int64_t count, const Map& map = {}) {
  T total = map(values[0]);
  std::int64_t done = 1;
  if constexpr (has_vectors<Combiner, T>) {
    if (count >= line<T>) {
      done = count & -line<T>;
      total = fold_lines<Combiner>(values, done, map);
    }
  }
  for (; done < count; ++done) total = combine<Combiner>(total, map(values[done]));
  return total;
}

template <std::size_t Columns, class T, class Body>
HWY_INLINE std::int64_t for_packed_columns(const T* values, std::int64_t rows, const Body& body) {
  const hn::ScalableTag<T> lanes;
  std::int64_t row = 0;
  for (; row + width<T> <= rows; row += width<T>) {
    const T* first = values + row * Columns;
    prefetch(reinterpret_cast<const std::byte*>(first) + prefetch_distance,
             Columns * width<T> * sizeof(T));
    hn::Vec<hn::ScalableTag<T>> v[Columns];
    if constexpr (Columns == 2) hn::LoadInterleaved2(lanes, first, v[0], v[1]);
    if constexpr (Columns == 3) hn::LoadInterleaved3(lanes, first, v[0], v[1], v[2]);
    if constexpr (Columns == 4) hn::LoadInterleaved4(lanes, first, v[0], v[1], v[2], v[3]);
    body(row, v);
  }
  return row;
}

/// For the few columns of points and pixels: calls `body(row, vectors)` with a vector of each
/// column, from that row on. Gives how many rows that took, which is none for other matrices.
template <class T, class Body>
HWY_INLINE std::int64_t for_few_columns(const T* values, std::int64_t rows, std::int64_t columns,
                                        const Body& body) {
  if constexpr (sizeof(T) >= 4) {
    if (columns == 2) return for_packed_columns<2>(values, rows, body);
    if (columns == 3) return for_packed_columns<3>(values, rows, body);
    if (columns == 4) return for_packed_columns<4>(values, rows, body);
  }
  return 0;
}

/// Gives one value for each row.
template <xc_combiner Combiner, class T>
HWY_NOINLINE void fold_rows(const void* input, std::int64_t rows, std::int64_t columns,
                            void* output) {
  const auto* values = static_cast<const T*>(input);
  auto* results = static_cast<T*>(output);
  std::int64_t row = 0;
  if constexpr (has_vectors<Combiner, T>) {
    row = for_few_columns(values, rows, columns, [&](std::int64_t at, const auto& each) HWY_ATTR {
      auto totals = each[0];
      for (std::size_t k = 1; k < std::size(each); ++k)
        totals = combine_lanes<Combiner>(totals, each[k]);
      hn::StoreU(totals, hn::ScalableTag<T>(), results + at);
    });
  }
  for (; row < rows; ++row) results[row] = fold_run<Combiner>(values + row * columns, columns);
}

}  // namespace crosscast::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
