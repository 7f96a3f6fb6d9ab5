#include "simd/targets.hpp"

#include <array>

#include "combining.hpp"
#include "simd/fold.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "simd/fold.cpp"
#include <hwy/foreach_target.h>

#include "simd/fold-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace crosscast::cpu::HWY_NAMESPACE {
namespace {

template <xc_combiner Combiner, class T>
struct Folds {
  /// Combines several runs, place by place.
  template <std::int64_t Runs, class RunAt>
  static HWY_INLINE void across(const RunAt& run_at, std::int64_t count, T* results) {
    std::int64_t done = 0;
    if constexpr (has_vectors<Combiner, T>) {
      const hn::ScalableTag<T> lanes;
      const auto vector_of = [&](std::int64_t k)
                                 HWY_ATTR { return hn::LoadU(lanes, run_at(k) + done); };
      for (; done + width<T> <= count; done += width<T>)
        hn::StoreU(combine_terms<Combiner, Runs>(vector_of), lanes, results + done);
    }
    const auto value_of = [&](std::int64_t k) HWY_ATTR { return run_at(k)[done]; };
    for (; done < count; ++done) results[done] = combine_terms<Combiner, Runs>(value_of);
  }

  static void pairs(const void* left, const void* right, std::int64_t count, void* results) {
    across<2>([=](std::int64_t k) HWY_ATTR { return static_cast<const T*>(k == 0 ? left : right); },
              count, static_cast<T*>(results));
  }

  static void runs(const void* values, std::int64_t count, void* results) {
    across<runs_at_once>([=](std::int64_t k)
                             HWY_ATTR { return static_cast<const T*>(values) + k * count; },
                         count, static_cast<T*>(results));
  }

  static void scan(const void* carry, const void* input, std::int64_t count, void* output) {
    const auto* values = static_cast<const T*>(input);
    auto* results = static_cast<T*>(output);
    T total =
        carry != nullptr ? combine<Combiner>(*static_cast<const T*>(carry), values[0]) : values[0];
    results[0] = total;
    for (std::int64_t i = 1; i < count; ++i)
      results[i] = total = combine<Combiner>(total, values[i]);
  }
};

/// A value or a vector, with `number` in every lane.
template <class V, class T>
HWY_INLINE V like(V /*model*/, T number) {
  if constexpr (std::is_arithmetic_v<V>) {
    return number;
  } else {
    return hn::Set(hn::DFromV<V>(), number);
  }
}

template <class T>
void measure_rows(const void* input, std::int64_t rows, std::int64_t columns, Variance* variances) {
  const auto* values = static_cast<const T*>(input);
  const auto count = static_cast<T>(columns);
  for (std::int64_t row = 0; row < rows; ++row, values += columns) {
    const T origin = values[0];
    const auto distance = [=](auto value) HWY_ATTR { return value - like(value, origin); };
    const T offset = fold_run<XC_COMBINE_ADD>(values, columns, distance) / count;
    const T squares = fold_run<XC_COMBINE_ADD>(values, columns, [&](auto value) HWY_ATTR {
      const auto deviation = distance(value) - like(value, offset);
      return deviation * deviation;
    });
    variances[row] = {static_cast<double>(columns), origin, offset, squares};
  }
}

template <std::int64_t Rows>
HWY_INLINE void add_moments_of(const float* HWY_RESTRICT values, std::int64_t columns,
                               const double* HWY_RESTRICT origins, double* HWY_RESTRICT distances,
                               double* HWY_RESTRICT squares) {
  for (std::int64_t column = 0; column < columns; ++column) {
    const auto distance = [&](std::int64_t row)
                              HWY_ATTR { return values[row * columns + column] - origins[column]; };
    const auto square = [&](std::int64_t row) HWY_ATTR { return distance(row) * distance(row); };
    distances[column] += combine_terms<XC_COMBINE_ADD, Rows>(distance);
    squares[column] += combine_terms<XC_COMBINE_ADD, Rows>(square);
  }
}

void add_moments(const float* values, std::int64_t rows, std::int64_t columns, Moments moments) {
  const auto [origins, distances, squares] = moments;
  std::int64_t row = 0;
  for (; row + runs_at_once <= rows; row += runs_at_once)
    add_moments_of<runs_at_once>(values + row * columns, columns, origins, distances, squares);
  for (; row < rows; ++row)
    add_moments_of<1>(values + row * columns, columns, origins, distances, squares);
}

MomentKernel find_moments() { return &add_moments; }

FoldKernels find_folds(std::uint64_t combiner, xc_dtype dtype) {
  return for_combiner<FoldKernels>(combiner, dtype,
                                   []<xc_combiner Combiner, class T>(CombinerTag<Combiner>, T) {
                                     using Kernels = Folds<Combiner, T>;
                                     return FoldKernels{&Kernels::pairs, &Kernels::runs,
                                                        &fold_rows<Combiner, T>, &Kernels::scan};
                                   });
}

VarianceKernel find_variances(xc_dtype dtype) {
  if (dtype == XC_FLOAT32) return &measure_rows<float>;
  return dtype == XC_FLOAT64 ? &measure_rows<double> : nullptr;
}

}  // namespace
}  // namespace crosscast::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace crosscast::cpu {

FoldKernels fold_kernels(std::int64_t target, std::uint64_t combiner, xc_dtype dtype) {
  return CROSSCAST_FOR_TARGET(target, find_folds)(combiner, dtype);
}

VarianceKernel variance_kernel(std::int64_t target, xc_dtype dtype) {
  return CROSSCAST_FOR_TARGET(target, find_variances)(dtype);
}

MomentKernel moment_kernel(std::int64_t target) {
  return CROSSCAST_FOR_TARGET(target, find_moments)();
}

}  // namespace crosscast::cpu
#endif
