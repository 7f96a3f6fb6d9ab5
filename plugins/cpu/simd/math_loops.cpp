// Transcendental functions from SLEEF. They are its deterministic variants, since the others choose
// their range reduction by the largest value in a vector.
#include "simd/targets.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <utility>

#include "crosscast/sdk/dialect.hpp"
#include "crosscast/sdk/operation_table.hpp"
#include "simd/loops.hpp"
#include "simd/vector_calls.hpp"

/// X(name, SLEEF's suffix for the loosest accuracy that OpenCL allows, Trust).
#define CROSSCAST_SLEEF_FUNCTIONS(X) \
  X(acos, u35, full)                 \
  X(acosh, u10, moderate)            \
  X(asin, u35, full)                 \
  X(asinh, u10, moderate)            \
  X(atan, u35, full)                 \
  X(atan2, u35, moderate)            \
  X(atanh, u10, moderate)            \
  X(cbrt, u10, moderate)             \
  X(cos, u35, full)                  \
  X(cosh, u35, moderate)             \
  X(cospi, u05, moderate)            \
  X(erf, u10, full)                  \
  X(erfc, u15, moderate)             \
  X(exp, u10, finite)                \
  X(exp10, u10, full)                \
  X(exp2, u10, full)                 \
  X(expm1, u10, moderate)            \
  X(fmod, , moderate)                \
  X(hypot, u35, moderate)            \
  X(log, u10, full)                  \
  X(log10, u10, full)                \
  X(log1p, u10, moderate)            \
  X(log2, u10, full)                 \
  X(pow, u10, moderate)              \
  X(sin, u35, full)                  \
  X(sinh, u35, moderate)             \
  X(sinpi, u05, moderate)            \
  X(tan, u35, full)                  \
  X(tanh, u35, full)

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "simd/math_loops.cpp"
#include <hwy/foreach_target.h>

#include "simd/lanes-inl.hpp"

// sleef.h declares only what the whole file is compiled for, so the names are spelled out here.
#undef CROSSCAST_SLEEF_NAME
#if HWY_TARGET == HWY_AVX3
#define CROSSCAST_SLEEF_NAME(name, accuracy, which) \
  which("finz_" name "f16_" accuracy "avx512f", "finz_" name "d8_" accuracy "avx512f")
#elif HWY_TARGET == HWY_AVX2
#define CROSSCAST_SLEEF_NAME(name, accuracy, which) \
  which("finz_" name "f8_" accuracy "avx2", "finz_" name "d4_" accuracy "avx2")
#elif HWY_TARGET == HWY_SSE4
#define CROSSCAST_SLEEF_NAME(name, accuracy, which) \
  which("cinz_" name "f4_" accuracy "sse4", "cinz_" name "d2_" accuracy "sse4")
#elif HWY_TARGET == HWY_NEON
#define CROSSCAST_SLEEF_NAME(name, accuracy, which) \
  which("finz_" name "f4_" accuracy "advsimd", "finz_" name "d2_" accuracy "advsimd")
#endif

HWY_BEFORE_NAMESPACE();
namespace crosscast::cpu::HWY_NAMESPACE {
#ifdef CROSSCAST_SLEEF_NAME

// Only their addresses are taken here.
#define CROSSCAST_FIRST(first, second) first
#define CROSSCAST_SECOND(first, second) second
#define CROSSCAST_DECLARE(name, accuracy, trust)                                          \
  namespace singles {                                                                     \
  void name() __asm__("Sleef_" CROSSCAST_SLEEF_NAME(#name, #accuracy, CROSSCAST_FIRST));  \
  }                                                                                       \
  namespace doubles {                                                                     \
  void name() __asm__("Sleef_" CROSSCAST_SLEEF_NAME(#name, #accuracy, CROSSCAST_SECOND)); \
  }
CROSSCAST_SLEEF_FUNCTIONS(CROSSCAST_DECLARE)
#undef CROSSCAST_DECLARE
#undef CROSSCAST_FIRST
#undef CROSSCAST_SECOND

namespace {

enum class Trust {
  full,
  /// In float64 it overflows a little early, so an infinite result is computed again.
  finite,
  /// Its domain is narrower than OpenCL's, or its special values differ. So a lane is computed
  /// again in scalar code, unless its first argument is moderate and its result is a normal number.
  moderate
};

/// Computes again what is not to be trusted in one vector of results.
template <class Row, Trust How, class T, class... Pointers>
HWY_INLINE void fix_up(T* results, const T* x, Pointers... others) {
  const hn::ScalableTag<T> lanes;
  const auto y = hn::LoadU(lanes, results);
  if constexpr (How == Trust::finite && sizeof(T) == 8) {
    if (HWY_LIKELY(hn::AllFalse(lanes, hn::IsInf(y)))) return;
    for (std::size_t k = 0; k < hn::MaxLanes(lanes); ++k) {
      if (std::isinf(results[k])) results[k] = Row::define(x[k], others[k]...);
    }
  } else if constexpr (How == Trust::moderate) {
    constexpr T largest_argument = 0x1p22;
    const auto is_good =
        hn::And(hn::Abs(hn::LoadU(lanes, x)) <= hn::Set(lanes, largest_argument),
                hn::And(hn::Abs(y) >= hn::Set(lanes, std::numeric_limits<T>::min()),
                        hn::Abs(y) <= hn::Set(lanes, std::numeric_limits<T>::max())));
    if (HWY_LIKELY(hn::AllTrue(lanes, is_good))) return;
    std::array<T, hn::MaxLanes(lanes)> keeps;
    hn::StoreU(hn::IfThenElseZero(is_good, hn::Set(lanes, 1)), lanes, keeps.data());
    for (std::size_t k = 0; k < keeps.size(); ++k) {
      if (keeps[k] == 0) results[k] = Row::define(x[k], others[k]...);
    }
  }
}

template <class Row, Trust How, class T, class... Pointers>
void compute_vectors(VectorFunction function, std::int64_t count, T* results, Pointers... columns) {
  call_on_vectors<width<T> * sizeof(T)>(function, count, results, columns...);
  for (std::int64_t at = 0; How != Trust::full && at < count * width<T>; at += width<T>) {
    fix_up<Row, How>(results + at, columns + at...);
  }
}

template <class Row, Trust How, class T, VectorFunction Function, std::size_t... Numbers>
HWY_INLINE void compute(std::int64_t count, void* const* arguments, T* results,
                        std::index_sequence<Numbers...> /*numbers*/) {
  constexpr std::int64_t lanes = width<T>;
  const std::array columns{static_cast<const T*>(arguments[Numbers])...};
  compute_vectors<Row, How>(Function, count / lanes, results, columns[Numbers]...);
  const std::int64_t done = count - count % lanes;
  if (done == count) return;

  std::array<std::array<T, lanes>, sizeof...(Numbers)> padded{};
  (std::copy_n(columns[Numbers] + done, count - done, padded[Numbers].data()), ...);
  std::array<T, lanes> last;
  compute_vectors<Row, How>(Function, 1, last.data(), std::as_const(padded[Numbers]).data()...);
  std::copy_n(last.data(), count - done, results + done);
}

template <class Row, Trust How, class T, VectorFunction Function>
void loop(std::int64_t count, void* const* arguments, void* results) {
  compute<Row, How, T, Function>(count, arguments, static_cast<T*>(results),
                                 std::make_index_sequence<Row::arity>());
}

/// In float32, a function that gives the same bits on every device is not SLEEF's.
template <class Row, Trust How, bool IsReproducible, VectorFunction Single, VectorFunction Double>
xc_host_loop loop_for(xc_dtype element) {
  if (element != XC_FLOAT32) return &loop<Row, How, double, Double>;
  if constexpr (IsReproducible) {
    return nullptr;
  } else {
    return &loop<Row, How, float, Single>;
  }
}

xc_host_loop find_math(std::string_view operation, xc_dtype element) {
#define CROSSCAST_ENTRY(name, accuracy, trust)                                              \
  if (operation == #name) {                                                                 \
    return loop_for<dialect::rows::name, Trust::trust, sdk::detail::is_reproducible(#name), \
                    singles::name, doubles::name>(element);                                 \
  }
  CROSSCAST_SLEEF_FUNCTIONS(CROSSCAST_ENTRY)
#undef CROSSCAST_ENTRY
  return nullptr;
}

}  // namespace
#else
namespace {
xc_host_loop find_math(std::string_view /*operation*/, xc_dtype /*element*/) { return nullptr; }
}  // namespace
#endif
}  // namespace crosscast::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace crosscast::cpu {

xc_host_loop find_math_loop(std::int64_t target, std::string_view operation, xc_dtype element) {
  return CROSSCAST_FOR_TARGET(target, find_math)(operation, element);
}

}  // namespace crosscast::cpu
#endif
