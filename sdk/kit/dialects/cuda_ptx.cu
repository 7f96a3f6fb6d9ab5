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
