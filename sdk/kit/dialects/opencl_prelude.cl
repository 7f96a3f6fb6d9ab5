// The kernel dialect in OpenCL C 1.2. The host defines XC_HAS_DOUBLE ahead of it, and
// XC_BYPASSES_CACHES, for whether a CPU should write large outputs past its caches.

#pragma OPENCL FP_CONTRACT OFF

#define XC_FUNCTION static inline __attribute__((always_inline))
#define XC_KERNEL(size) __kernel __attribute__((reqd_work_group_size(size, 1, 1)))
#define XC_GLOBAL __global
#define XC_LOCAL __local
#define XC_RESTRICT restrict
#define XC_UNROLL _Pragma("unroll")

#define xc_group_id() ((uint)get_group_id(0))
#define xc_group_count() ((uint)get_num_groups(0))
#define xc_local_id() ((uint)get_local_id(0))
#define xc_barrier() barrier(CLK_LOCAL_MEM_FENCE)
#define xc_atomic_min atomic_min
#define xc_local_atomic_add atomic_add
#define xc_mul_hi mul_hi
#define xc_clz64(x) ((int)clz((ulong)(x)))
#define xc_as_float as_float
#define xc_float_bits as_uint

#if XC_HAS_DOUBLE
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#define xc_as_double as_double
#define xc_double_bits as_ulong
#endif

// OpenCL C has no way to ask an x86 CPU for these, but the drivers for one are built on Clang.
#if defined(__clang__) && defined(__x86_64__)

#define XC_HAS_STREAMING 1
#define xc_prefetch __builtin_prefetch
#define xc_finish_streaming __builtin_ia32_sfence
XC_FUNCTION void xc_stream_line(const uchar* line, __global uchar* destination) {
#if XC_BYPASSES_CACHES
  __builtin_nontemporal_store(*(const uint16*)line, (__global uint16*)destination);
#else
  __builtin_prefetch((const void*)((ulong)destination + 2048));
  *(__global uint16*)destination = *(const uint16*)line;
#endif
}

#if defined(__F16C__) && XC_HAS_DOUBLE
#define XC_HAS_FLOAT16 1
XC_FUNCTION float xc_from_float16(uint code) {
  const ushort bits = (ushort)code;
  return __builtin_load_halff((const half*)&bits);
}
XC_FUNCTION uint xc_to_float16(float value) {
  ushort bits;
  __builtin_store_halff(value, (half*)&bits);
  return bits;
}
#endif

#endif
