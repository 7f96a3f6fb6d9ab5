// The one table of what expressions and user functions compute with. The C++ API, the plugins'
// lookups, the conformance suite and docs/builtins.md all derive from it.
//
// A row is X(name, group, types, results, parameters, ulps). `types` is the set that T ranges over.
// `ulps` is OpenCL C's bound on the error: 0 if the result is exact or correctly rounded, and -1 if
// the bound is not a number of ULPs. Each result and each parameter is a letter:
//
//   T  the element type                  b  bool              V  a whole short vector of T
//   U  the unsigned integer of T's size  i  int32             M  a short vector of U
//   I  any integer of T's size           P  a pointer to T    S  a vector of T with M's lanes
//   W  the integer of twice T's size
//
// A row without V or P works lane by lane, and may be an XC_NODE_APPLY. The host writes rows with V
// in terms of those, as it does `select`, so only the bodies of user functions call them.
#pragma once

/// X(name, members). Whoever expands it first defines the members, which are named as dtypes are.
#define CROSSCAST_TYPE_SETS(X)                        \
  X(singles, float32)                                 \
  X(floats, float32 | float64)                        \
  X(only_uint32, uint32)                              \
  X(only_uint64, uint64)                              \
  X(words, int32 | uint32)                            \
  X(words_and_singles, words | singles)               \
  X(widenable, words | int8 | int16 | uint8 | uint16) \
  X(signed_integers, int8 | int16 | int32 | int64)    \
  X(integers, widenable | int64 | uint64)             \
  X(numbers, integers | floats)                       \
  X(bit_patterns, integers | bool_)                   \
  X(computable, numbers | bool_)

/// They have OpenCL C's meanings, and the last group CUDA's.
#define CROSSCAST_BUILTINS(X)                                    \
  X(acos, float_math, floats, "T", "T", 4)                       \
  X(acosh, float_math, floats, "T", "T", 4)                      \
  X(acospi, float_math, floats, "T", "T", 5)                     \
  X(asin, float_math, floats, "T", "T", 4)                       \
  X(asinh, float_math, floats, "T", "T", 4)                      \
  X(asinpi, float_math, floats, "T", "T", 5)                     \
  X(atan, float_math, floats, "T", "T", 5)                       \
  X(atan2, float_math, floats, "T", "TT", 6)                     \
  X(atan2pi, float_math, floats, "T", "TT", 6)                   \
  X(atanh, float_math, floats, "T", "T", 5)                      \
  X(atanpi, float_math, floats, "T", "T", 5)                     \
  X(cbrt, float_math, floats, "T", "T", 2)                       \
  X(ceil, float_math, floats, "T", "T", 0)                       \
  X(copysign, float_math, floats, "T", "TT", 0)                  \
  X(cos, float_math, floats, "T", "T", 4)                        \
  X(cosh, float_math, floats, "T", "T", 4)                       \
  X(cospi, float_math, floats, "T", "T", 4)                      \
  X(erf, float_math, floats, "T", "T", 16)                       \
  X(erfc, float_math, floats, "T", "T", 16)                      \
  X(exp, float_math, floats, "T", "T", 3)                        \
  X(exp10, float_math, floats, "T", "T", 3)                      \
  X(exp2, float_math, floats, "T", "T", 3)                       \
  X(expm1, float_math, floats, "T", "T", 3)                      \
  X(fabs, float_math, floats, "T", "T", 0)                       \
  X(fdim, float_math, floats, "T", "TT", 0)                      \
  X(floor, float_math, floats, "T", "T", 0)                      \
  X(fma, float_math, floats, "T", "TTT", 0)                      \
  X(fmax, float_math, floats, "T", "TT", 0)                      \
  X(fmin, float_math, floats, "T", "TT", 0)                      \
  X(fmod, float_math, floats, "T", "TT", 0)                      \
  X(hypot, float_math, floats, "T", "TT", 4)                     \
  X(ilogb, float_math, floats, "i", "T", 0)                      \
  X(ldexp, float_math, floats, "T", "Ti", 0)                     \
  X(lgamma, float_math, floats, "T", "T", -1)                    \
  X(log, float_math, floats, "T", "T", 3)                        \
  X(log10, float_math, floats, "T", "T", 3)                      \
  X(log1p, float_math, floats, "T", "T", 2)                      \
  X(log2, float_math, floats, "T", "T", 3)                       \
  X(logb, float_math, floats, "T", "T", 0)                       \
  X(mad, float_math, floats, "T", "TTT", -1)                     \
  X(maxmag, float_math, floats, "T", "TT", 0)                    \
  X(minmag, float_math, floats, "T", "TT", 0)                    \
  X(nan, float_math, floats, "T", "U", 0)                        \
  X(nextafter, float_math, floats, "T", "TT", 0)                 \
  X(pow, float_math, floats, "T", "TT", 16)                      \
  X(pown, float_math, floats, "T", "Ti", 16)                     \
  X(powr, float_math, floats, "T", "TT", 16)                     \
  X(remainder, float_math, floats, "T", "TT", 0)                 \
  X(rint, float_math, floats, "T", "T", 0)                       \
  X(rootn, float_math, floats, "T", "Ti", 16)                    \
  X(round, float_math, floats, "T", "T", 0)                      \
  X(rsqrt, float_math, floats, "T", "T", 2)                      \
  X(sin, float_math, floats, "T", "T", 4)                        \
  X(sinh, float_math, floats, "T", "T", 4)                       \
  X(sinpi, float_math, floats, "T", "T", 4)                      \
  X(sqrt, float_math, floats, "T", "T", 3)                       \
  X(tan, float_math, floats, "T", "T", 5)                        \
  X(tanh, float_math, floats, "T", "T", 5)                       \
  X(tanpi, float_math, floats, "T", "T", 6)                      \
  X(tgamma, float_math, floats, "T", "T", 16)                    \
  X(trunc, float_math, floats, "T", "T", 0)                      \
  X(abs, integer, integers, "U", "T", 0)                         \
  X(abs_diff, integer, integers, "U", "TT", 0)                   \
  X(add_sat, integer, integers, "T", "TT", 0)                    \
  X(sub_sat, integer, integers, "T", "TT", 0)                    \
  X(clz, integer, integers, "T", "T", 0)                         \
  X(hadd, integer, integers, "T", "TT", 0)                       \
  X(rhadd, integer, integers, "T", "TT", 0)                      \
  X(mad24, integer, words, "T", "TTT", 0)                        \
  X(mad_hi, integer, integers, "T", "TTT", 0)                    \
  X(mad_sat, integer, integers, "T", "TTT", 0)                   \
  X(mul_hi, integer, integers, "T", "TT", 0)                     \
  X(popcount, integer, integers, "T", "T", 0)                    \
  X(rotate, integer, integers, "T", "TT", 0)                     \
  X(upsample, integer, widenable, "W", "TU", 0)                  \
  X(all, relational, signed_integers, "b", "V", 0)               \
  X(any, relational, signed_integers, "b", "V", 0)               \
  X(bitselect, relational, numbers, "T", "TTT", 0)               \
  X(select, relational, numbers, "T", "TTI", 0)                  \
  X(signbit, relational, floats, "b", "T", 0)                    \
  X(isequal, relational, floats, "b", "TT", 0)                   \
  X(isnotequal, relational, floats, "b", "TT", 0)                \
  X(isgreater, relational, floats, "b", "TT", 0)                 \
  X(isgreaterequal, relational, floats, "b", "TT", 0)            \
  X(isless, relational, floats, "b", "TT", 0)                    \
  X(islessequal, relational, floats, "b", "TT", 0)               \
  X(islessgreater, relational, floats, "b", "TT", 0)             \
  X(isfinite, relational, floats, "b", "T", 0)                   \
  X(isinf, relational, floats, "b", "T", 0)                      \
  X(isnan, relational, floats, "b", "T", 0)                      \
  X(isnormal, relational, floats, "b", "T", 0)                   \
  X(isordered, relational, floats, "b", "TT", 0)                 \
  X(isunordered, relational, floats, "b", "TT", 0)               \
  X(clamp, common, numbers, "T", "TTT", 0)                       \
  X(degrees, common, floats, "T", "T", 2)                        \
  X(radians, common, floats, "T", "T", 2)                        \
  X(max, common, numbers, "T", "TT", 0)                          \
  X(min, common, numbers, "T", "TT", 0)                          \
  X(mix, common, floats, "T", "TTT", -1)                         \
  X(sign, common, floats, "T", "T", 0)                           \
  X(smoothstep, common, floats, "T", "TTT", -1)                  \
  X(step, common, floats, "T", "TT", 0)                          \
  X(cross, short_vectors, floats, "V", "VV", -1)                 \
  X(dot, short_vectors, floats, "T", "VV", -1)                   \
  X(distance, short_vectors, floats, "T", "VV", -1)              \
  X(length, short_vectors, floats, "T", "V", -1)                 \
  X(normalize, short_vectors, floats, "V", "V", -1)              \
  X(fast_distance, short_vectors, singles, "T", "VV", -1)        \
  X(fast_length, short_vectors, singles, "T", "V", -1)           \
  X(fast_normalize, short_vectors, singles, "V", "V", -1)        \
  X(shuffle, short_vectors, numbers, "S", "VM", 0)               \
  X(shuffle2, short_vectors, numbers, "S", "VVM", 0)             \
  X(fract, two_results, floats, "TT", "T", 0)                    \
  X(frexp, two_results, floats, "Ti", "T", 0)                    \
  X(lgamma_r, two_results, floats, "Ti", "T", -1)                \
  X(modf, two_results, floats, "TT", "T", 0)                     \
  X(remquo, two_results, floats, "Ti", "TT", 0)                  \
  X(sincos, two_results, floats, "TT", "T", 4)                   \
  X(atomic_add, atomics, words, "T", "PT", 0)                    \
  X(atomic_sub, atomics, words, "T", "PT", 0)                    \
  X(atomic_xchg, atomics, words_and_singles, "T", "PT", 0)       \
  X(atomic_min, atomics, words, "T", "PT", 0)                    \
  X(atomic_max, atomics, words, "T", "PT", 0)                    \
  X(atomic_inc, atomics, words, "T", "P", 0)                     \
  X(atomic_dec, atomics, words, "T", "P", 0)                     \
  X(atomic_cmpxchg, atomics, words, "T", "PTT", 0)               \
  X(atomic_and, atomics, words, "T", "PT", 0)                    \
  X(atomic_or, atomics, words, "T", "PT", 0)                     \
  X(atomic_xor, atomics, words, "T", "PT", 0)                    \
  X(__popc, cuda_spellings, only_uint32, "i", "T", 0)            \
  X(__popcll, cuda_spellings, only_uint64, "i", "T", 0)          \
  X(atomicAdd, cuda_spellings, words_and_singles, "T", "PT", 0)  \
  X(atomicSub, cuda_spellings, words, "T", "PT", 0)              \
  X(atomicExch, cuda_spellings, words_and_singles, "T", "PT", 0) \
  X(atomicMin, cuda_spellings, words, "T", "PT", 0)              \
  X(atomicMax, cuda_spellings, words, "T", "PT", 0)              \
  X(atomicInc, cuda_spellings, only_uint32, "T", "PT", 0)        \
  X(atomicDec, cuda_spellings, only_uint32, "T", "PT", 0)        \
  X(atomicCAS, cuda_spellings, words, "T", "PTT", 0)             \
  X(atomicAnd, cuda_spellings, words, "T", "PT", 0)              \
  X(atomicOr, cuda_spellings, words, "T", "PT", 0)               \
  X(atomicXor, cuda_spellings, words, "T", "PT", 0)

/// X(name) for each built-in that dialect/elementary.inc defines for float32.
#define CROSSCAST_DETAIL_REPRODUCIBLE(X) \
  X(cos) X(erf) X(exp) X(exp2) X(expm1) X(log) X(log1p) X(log2) X(sin) X(tanh)

/// They follow docs/numerics.md: integers wrap, dividing one by zero gives 0 and leaves 0, and a
/// shift count is taken modulo the width.
#define CROSSCAST_OPERATORS(X)                       \
  X(add, operators, numbers, "T", "TT", 0)           \
  X(subtract, operators, numbers, "T", "TT", 0)      \
  X(multiply, operators, numbers, "T", "TT", 0)      \
  X(divide, operators, numbers, "T", "TT", 0)        \
  X(modulo, operators, integers, "T", "TT", 0)       \
  X(negate, operators, numbers, "T", "T", 0)         \
  X(equal, operators, computable, "b", "TT", 0)      \
  X(not_equal, operators, computable, "b", "TT", 0)  \
  X(less, operators, computable, "b", "TT", 0)       \
  X(less_equal, operators, computable, "b", "TT", 0) \
  X(bit_and, operators, bit_patterns, "T", "TT", 0)  \
  X(bit_or, operators, bit_patterns, "T", "TT", 0)   \
  X(bit_xor, operators, bit_patterns, "T", "TT", 0)  \
  X(bit_not, operators, integers, "T", "T", 0)       \
  X(shift_left, operators, integers, "T", "TT", 0)   \
  X(shift_right, operators, integers, "T", "TT", 0)  \
  X(where, operators, computable, "T", "bTT", 0)
