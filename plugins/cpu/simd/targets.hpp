// The SIMD targets that the kernels are built for. Include this before any Highway header.
#pragma once

// One target for each vector width. Highway's others would add build time and no speed, and the
// kernels need vectors whose size is known when they are compiled.
#define HWY_DISABLED_TARGETS (~(HWY_AVX3 | HWY_AVX2 | HWY_SSE4 | HWY_NEON | HWY_SCALAR))
// The last resort is scalar code: emulated vectors take several times as long to compile as all the
// real ones do.
#define HWY_BROKEN_EMU128 1

/// One target's build of a function. Highway's own dispatch makes one choice for a whole process,
/// whereas each runtime may have its own.
#define CROSSCAST_FOR_TARGET(target, function)                            \
  ::crosscast::cpu::choose_target(target, &HWY_STATIC_DISPATCH(function), \
                                  {{HWY_AVX3, HWY_CHOOSE_AVX3(function)}, \
                                   {HWY_AVX2, HWY_CHOOSE_AVX2(function)}, \
                                   {HWY_SSE4, HWY_CHOOSE_SSE4(function)}, \
                                   {HWY_NEON, HWY_CHOOSE_NEON(function)}})

#include <hwy/base.h>

#include <cstdint>
#include <initializer_list>
#include <type_traits>
#include <utility>

// With a sanitizer's checks in every inlined copy, one file takes many minutes to compile.
#if HWY_IS_ASAN || HWY_IS_TSAN
#undef HWY_INLINE
#undef HWY_FLATTEN
#define HWY_INLINE inline
#define HWY_FLATTEN
#endif

namespace crosscast::cpu {

template <class Function>
Function choose_target(
    std::int64_t target, Function baseline,
    std::initializer_list<std::pair<std::int64_t, std::type_identity_t<Function>>> builds) {
  for (const auto& [candidate, function] : builds) {
    if (candidate == target && function != nullptr) return function;
  }
  return baseline;
}

}  // namespace crosscast::cpu
