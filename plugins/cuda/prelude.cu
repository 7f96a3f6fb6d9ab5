// The kit's kernel dialect, in CUDA. It includes no header, so NVRTC needs no toolkit beside it.

typedef unsigned char uchar;
typedef unsigned short ushort;
typedef unsigned int uint;
typedef unsigned long ulong;
static_assert(sizeof(long) == 8, "the dialect's long has 64 bits");

#define XC_FUNCTION __device__ __forceinline__
#define XC_KERNEL(size) extern "C" __global__ __launch_bounds__(size)
#define XC_GLOBAL
#define XC_LOCAL __shared__
#define XC_RESTRICT __restrict__
#define XC_UNROLL _Pragma("unroll")

#define xc_group_id() blockIdx.x
#define xc_group_count() gridDim.x
#define xc_local_id() threadIdx.x
#define xc_barrier() __syncthreads()
#define xc_atomic_min(pointer, value) atomicMin(pointer, value)
#define xc_mul_hi(a, b) __umulhi(a, b)
#define xc_clz64(x) __clzll((long long)(x))

XC_FUNCTION float xc_as_float(uint bits) { return __uint_as_float(bits); }
XC_FUNCTION uint xc_float_bits(float x) { return __float_as_uint(x); }

#define XC_HAS_DOUBLE 1
XC_FUNCTION double xc_as_double(ulong bits) { return __longlong_as_double((long long)bits); }
XC_FUNCTION ulong xc_double_bits(double x) { return (ulong)__double_as_longlong(x); }

// Without .ftz, each instruction below keeps subnormals on both sides.

#define XC_HAS_FLOAT16 1
XC_FUNCTION float xc_from_float16(uint code) {
  float x;
  asm("cvt.f32.f16 %0, %1;" : "=f"(x) : "h"((ushort)code));
  return x;
}

XC_FUNCTION uint xc_to_float16(float x) {
  ushort code;
  asm("cvt.rn.f16.f32 %0, %1;" : "=h"(code) : "f"(x));
  return code;
}

#if __CUDA_ARCH__ >= 800
#define XC_HAS_BFLOAT16 1
XC_FUNCTION uint xc_to_bfloat16(float x) {
  ushort code;
  asm("cvt.rn.bf16.f32 %0, %1;" : "=h"(code) : "f"(x));
  return code;
}
#endif

// The float8 instructions work on pairs, whose low half comes from the last operand.
#if __CUDA_ARCH__ >= 890
#define XC_HAS_FLOAT8 1
XC_FUNCTION uint xc_to_e4m3(float x) {
  ushort pair;
  asm("cvt.rn.satfinite.e4m3x2.f32 %0, %1, %2;" : "=h"(pair) : "f"(0.0f), "f"(x));
  return pair;
}

XC_FUNCTION uint xc_to_e5m2(float x) {
  ushort pair;
  asm("cvt.rn.satfinite.e5m2x2.f32 %0, %1, %2;" : "=h"(pair) : "f"(0.0f), "f"(x));
  return pair;
}

XC_FUNCTION float xc_from_e4m3(uint code) {
  uint pair;
  asm("cvt.rn.f16x2.e4m3x2 %0, %1;" : "=r"(pair) : "h"((ushort)code));
  return xc_from_float16(pair);
}
#endif
