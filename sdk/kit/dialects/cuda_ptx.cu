// What only NVIDIA's hardware is sure to have.

#define XC_HAS_WARPS 1
#define xc_ballot(is_set) __ballot_sync(~0u, is_set)
#define xc_warp_barrier() __syncwarp()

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

// The low half of a pair comes from the last operand.
#if __CUDA_ARCH__ >= 800
#define XC_HAS_16_BIT_PAIRS 1
XC_FUNCTION uint xc_to_float16_pair(float low, float high) {
  uint pair;
  asm("cvt.rn.f16x2.f32 %0, %1, %2;" : "=r"(pair) : "f"(high), "f"(low));
  return pair;
}

XC_FUNCTION uint xc_to_bfloat16_pair(float low, float high) {
  uint pair;
  asm("cvt.rn.bf16x2.f32 %0, %1, %2;" : "=r"(pair) : "f"(high), "f"(low));
  return pair;
}
#endif

// sm_89 has these too, but the PTX of CUDA 12.0 allows them only from sm_90.
#if __CUDA_ARCH__ >= 900 || \
    (__CUDA_ARCH__ == 890 && __CUDACC_VER_MAJOR__ * 100 + __CUDACC_VER_MINOR__ > 1200)
#define XC_HAS_FLOAT8_PAIRS 1
XC_FUNCTION uint xc_to_e4m3_pair(float low, float high) {
  ushort pair;
  asm("cvt.rn.satfinite.e4m3x2.f32 %0, %1, %2;" : "=h"(pair) : "f"(high), "f"(low));
  return pair;
}

XC_FUNCTION uint xc_to_e5m2_pair(float low, float high) {
  ushort pair;
  asm("cvt.rn.satfinite.e5m2x2.f32 %0, %1, %2;" : "=h"(pair) : "f"(high), "f"(low));
  return pair;
}

XC_FUNCTION uint xc_float16_pair_of_e4m3(uint codes) {
  uint pair;
  asm("cvt.rn.f16x2.e4m3x2 %0, %1;" : "=r"(pair) : "h"((ushort)codes));
  return pair;
}
#endif
