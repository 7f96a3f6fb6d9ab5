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

XC_FUNCTION void xc_local_atomic_add(uint* place, uint value) { atomicAdd(place, value); }

#define XC_HAS_DOUBLE 1
XC_FUNCTION double xc_as_double(ulong bits) { return __longlong_as_double((long long)bits); }
XC_FUNCTION ulong xc_double_bits(double x) { return (ulong)__double_as_longlong(x); }
