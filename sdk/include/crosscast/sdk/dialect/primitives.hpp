// All that differs between NVRTC and a host compiler. Under NVRTC each function is one of CUDA's,
// so the host runs every line of the dialect that computes anything.
#pragma once

#include "crosscast/sdk/dialect/types.hpp"
#include "crosscast/sdk/operation_rows.hpp"

#ifdef __CUDACC_RTC__
#define CROSSCAST_C(name) ::name
#else
#define CROSSCAST_C(name) __builtin_##name
#endif

/// Functions of C's library, whose special values and documented errors are within OpenCL's bounds
/// both in glibc and in CUDA. float_math.hpp mends the few that are not.
namespace crosscast::dialect::primitives {

#define CROSSCAST_DOUBLE(name) \
  inline double name(double x) { return CROSSCAST_C(name)(x); }
#define CROSSCAST_UNARY(name)                                    \
  inline float name(float x) { return CROSSCAST_C(name##f)(x); } \
  CROSSCAST_DOUBLE(name)
#define CROSSCAST_BINARY(name)                                               \
  inline float name(float x, float y) { return CROSSCAST_C(name##f)(x, y); } \
  inline double name(double x, double y) { return CROSSCAST_C(name)(x, y); }

// clang-format off
CROSSCAST_UNARY(acos) CROSSCAST_UNARY(acosh) CROSSCAST_UNARY(asin) CROSSCAST_UNARY(asinh)
CROSSCAST_UNARY(atan) CROSSCAST_UNARY(atanh) CROSSCAST_UNARY(cbrt) CROSSCAST_UNARY(ceil)
CROSSCAST_UNARY(cosh) CROSSCAST_UNARY(erfc) CROSSCAST_UNARY(fabs) CROSSCAST_UNARY(floor)
CROSSCAST_UNARY(log10) CROSSCAST_UNARY(logb) CROSSCAST_UNARY(rint) CROSSCAST_UNARY(round)
CROSSCAST_UNARY(sinh) CROSSCAST_UNARY(sqrt) CROSSCAST_UNARY(tgamma) CROSSCAST_UNARY(trunc)
CROSSCAST_BINARY(atan2) CROSSCAST_BINARY(copysign) CROSSCAST_BINARY(fmod) CROSSCAST_BINARY(hypot)
CROSSCAST_BINARY(nextafter) CROSSCAST_BINARY(pow) CROSSCAST_BINARY(remainder)

inline float fma(float a, float b, float c) { return CROSSCAST_C(fmaf)(a, b, c); }
// clang-format on
inline double fma(double a, double b, double c) { return CROSSCAST_C(fma)(a, b, c); }
inline float ldexp(float x, int exponent) { return CROSSCAST_C(ldexpf)(x, exponent); }
inline double ldexp(double x, int exponent) { return CROSSCAST_C(ldexp)(x, exponent); }

// For a float, elementary.hpp has these.
CROSSCAST_DETAIL_REPRODUCIBLE(CROSSCAST_DOUBLE)
#ifdef __CUDA_ARCH__
CROSSCAST_DOUBLE(tan)
#else
CROSSCAST_UNARY(tan)
#endif

/// Whichever of the two types is smaller gives the number of bytes. Any others are zero.
template <class To, class From>
inline To bit_cast(From value) {
  To result{};
  CROSSCAST_C(memcpy)(static_cast<void*>(&result), &value,
                      sizeof(To) < sizeof(From) ? sizeof(To) : sizeof(From));
  return result;
}

#ifdef __CUDACC_RTC__

CROSSCAST_UNARY(exp10)
CROSSCAST_UNARY(lgamma)

inline int clz(uint x) { return ::__clz(static_cast<int>(x)); }
inline int clz(ulong x) { return ::__clzll(static_cast<long long>(x)); }
inline int popcount(uint x) { return ::__popc(x); }
inline int popcount(ulong x) { return ::__popcll(x); }
inline ulong mul_hi(ulong a, ulong b) { return ::__umul64hi(a, b); }

using ::atomicAdd, ::atomicSub, ::atomicExch, ::atomicMin, ::atomicMax, ::atomicInc, ::atomicDec,
    ::atomicCAS, ::atomicAnd, ::atomicOr, ::atomicXor;

#else

template <class T>
inline T exp10(T x) {
  return pow(T{10}, x);
}

// C's lgamma writes to a global variable, and Clang has no builtin for the one that does not.
float reentrant_lgamma(float x, int* sign) noexcept __asm__("lgammaf_r");
double reentrant_lgamma(double x, int* sign) noexcept __asm__("lgamma_r");
template <class T>
inline T lgamma(T x) {
  int sign = 0;
  return reentrant_lgamma(x, &sign);
}

inline int clz(uint x) { return x == 0 ? 32 : __builtin_clz(x); }
inline int clz(ulong x) { return x == 0 ? 64 : __builtin_clzl(x); }
inline int popcount(uint x) { return __builtin_popcount(x); }
inline int popcount(ulong x) { return __builtin_popcountl(x); }
inline ulong mul_hi(ulong a, ulong b) {
  return static_cast<ulong>(static_cast<__uint128_t>(a) * b >> 64);
}

/// Replaces the value at `place` by `change` of it, in one step, and gives the old one.
template <class T, class Change>
inline T update(T* place, Change change) {
  T old;
  __atomic_load(place, &old, __ATOMIC_RELAXED);
  T next = change(old);
  while (!__atomic_compare_exchange(place, &old, &next, true, __ATOMIC_RELAXED, __ATOMIC_RELAXED)) {
    next = change(old);
  }
  return old;
}

// NOLINTBEGIN(readability-identifier-naming): the names are CUDA's.
#define CROSSCAST_FETCH(name, operation)                               \
  template <class T>                                                   \
  inline T name(T* place, T value) {                                   \
    return __atomic_fetch_##operation(place, value, __ATOMIC_RELAXED); \
  }
#define CROSSCAST_UPDATE(name, next)                                        \
  template <class T>                                                        \
  inline T name(T* place, T value) {                                        \
    return update(place, [value]([[maybe_unused]] T old) { return next; }); \
  }
CROSSCAST_FETCH(atomicAdd, add)
CROSSCAST_FETCH(atomicSub, sub)
CROSSCAST_FETCH(atomicAnd, and)
CROSSCAST_FETCH(atomicOr, or)
CROSSCAST_FETCH(atomicXor, xor)
CROSSCAST_UPDATE(atomicExch, value)
CROSSCAST_UPDATE(atomicMin, value < old ? value : old)
CROSSCAST_UPDATE(atomicMax, value > old ? value : old)
CROSSCAST_UPDATE(atomicInc, old >= value ? 0 : old + 1)
CROSSCAST_UPDATE(atomicDec, old == 0 || old > value ? value : old - 1)
#undef CROSSCAST_FETCH
#undef CROSSCAST_UPDATE

inline float atomicAdd(float* place, float value) {
  return update(place, [value](float old) { return old + value; });
}

template <class T>
inline T atomicCAS(T* place, T expected, T value) {
  __atomic_compare_exchange_n(place, &expected, value, false, __ATOMIC_RELAXED, __ATOMIC_RELAXED);
  return expected;
}
// NOLINTEND(readability-identifier-naming)

#endif

}  // namespace crosscast::dialect::primitives

#undef CROSSCAST_C
#undef CROSSCAST_DOUBLE
#undef CROSSCAST_UNARY
#undef CROSSCAST_BINARY
