// What the language of user functions has beyond OpenCL C 1.2.

#define XC_DIALECT_OPENCL 1
typedef char XcChar;

// CUDA's spellings. Those that differ from OpenCL's in more than name are written out.
#define __popc(x) ((int)popcount((uint)(x)))
#define __popcll(x) ((int)popcount((ulong)(x)))
#define atomicSub atomic_sub
#define atomicExch atomic_xchg
#define atomicMin atomic_min
#define atomicMax atomic_max
#define atomicCAS atomic_cmpxchg
#define atomicAnd atomic_and
#define atomicOr atomic_or
#define atomicXor atomic_xor

// Replaces the word at `place` by `next`, an expression in `old`, which it leaves as the last word.
#define XC_UPDATE(place, next) \
  uint old = 0;                \
  for (uint seen; (seen = atomic_cmpxchg((place), old, (next))) != old;) old = seen

XC_OVERLOAD int atomicAdd(volatile __global int* place, int value) {
  return atomic_add(place, value);
}
XC_OVERLOAD uint atomicAdd(volatile __global uint* place, uint value) {
  return atomic_add(place, value);
}
XC_OVERLOAD float atomicAdd(volatile __global float* place, float value) {
  XC_UPDATE((volatile __global uint*)place, as_uint(as_float(old) + value));
  return as_float(old);
}

static inline uint atomicInc(volatile __global uint* place, uint limit) {
  XC_UPDATE(place, old >= limit ? 0 : old + 1);
  return old;
}

static inline uint atomicDec(volatile __global uint* place, uint limit) {
  XC_UPDATE(place, old == 0 || old > limit ? limit : old - 1);
  return old;
}
