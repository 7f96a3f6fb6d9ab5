// What the prelude's scalar functions take from the device. Each PTX instruction is a function of
// its name, over the host implementation that NVIDIA's headers give for that instruction.
#pragma once

#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <cuda_fp8.h>

#include <bit>

#define __uint_as_float std::bit_cast<float, unsigned>
#define __float_as_uint std::bit_cast<unsigned, float>
#define __longlong_as_double std::bit_cast<double, long long>
#define __double_as_longlong std::bit_cast<long long, double>
#define __clzll std::countl_zero<unsigned long long>
#define atomicAdd(place, value) (*(place) += (value))

inline float cvt_f32_f16(unsigned short code) { return __half2float(__half_raw{code}); }
inline unsigned short cvt_rn_f16_f32(float x) { return __half_raw(__float2half_rn(x)).x; }

inline unsigned cvt_rn_f16x2_f32(float high, float low) {
  const __half2_raw halves = __floats2half2_rn(low, high);
  return unsigned{halves.y} << 16 | halves.x;
}

inline unsigned cvt_rn_bf16x2_f32(float high, float low) {
  const __nv_bfloat162_raw halves = __floats2bfloat162_rn(low, high);
  return unsigned{halves.y} << 16 | halves.x;
}

inline unsigned short cvt_rn_satfinite_e4m3x2_f32(float high, float low) {
  return __nv_cvt_float2_to_fp8x2({low, high}, __NV_SATFINITE, __NV_E4M3);
}

inline unsigned short cvt_rn_satfinite_e5m2x2_f32(float high, float low) {
  return __nv_cvt_float2_to_fp8x2({low, high}, __NV_SATFINITE, __NV_E5M2);
}

inline unsigned cvt_rn_f16x2_e4m3x2(unsigned short pair) {
  const __half2_raw halves = __nv_cvt_fp8x2_to_halfraw2(pair, __NV_E4M3);
  return unsigned{halves.y} << 16 | halves.x;
}
