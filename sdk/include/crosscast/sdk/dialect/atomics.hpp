// OpenCL's atomics in terms of CUDA's, and CUDA's own spellings. Each atomic gives the old value,
// and orders no other access to memory.
#pragma once

#include "crosscast/sdk/dialect/primitives.hpp"

namespace crosscast::dialect::atomics {

#define CROSSCAST_RENAME(name, primitive)           \
  template <class T, class... Values>               \
  inline T name(T* place, Values... values) {       \
    return primitives::primitive(place, values...); \
  }
CROSSCAST_RENAME(atomic_add, atomicAdd)
CROSSCAST_RENAME(atomic_sub, atomicSub)
CROSSCAST_RENAME(atomic_xchg, atomicExch)
CROSSCAST_RENAME(atomic_min, atomicMin)
CROSSCAST_RENAME(atomic_max, atomicMax)
CROSSCAST_RENAME(atomic_cmpxchg, atomicCAS)
CROSSCAST_RENAME(atomic_and, atomicAnd)
CROSSCAST_RENAME(atomic_or, atomicOr)
CROSSCAST_RENAME(atomic_xor, atomicXor)
#undef CROSSCAST_RENAME

template <class T>
inline T atomic_inc(T* place) {
  return atomic_add(place, T{1});
}

template <class T>
inline T atomic_dec(T* place) {
  return atomic_sub(place, T{1});
}

}  // namespace crosscast::dialect::atomics

namespace crosscast::dialect::cuda_spellings {

using namespace primitives;

// NOLINTBEGIN(bugprone-reserved-identifier, readability-identifier-naming)
inline int __popc(uint x) { return popcount(x); }
inline int __popcll(ulong x) { return popcount(x); }
// NOLINTEND(bugprone-reserved-identifier, readability-identifier-naming)

}  // namespace crosscast::dialect::cuda_spellings
