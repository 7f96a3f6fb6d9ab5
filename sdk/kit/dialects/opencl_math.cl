// What dialect/elementary.inc needs in OpenCL C, and the overloads that are made of its functions.

#define XC_MATH XC_FUNCTION
typedef float XcFloat;
typedef uint XcBits;
#define xc_signed_value(bits) ((float)as_int(bits))
#define xc_fma fma
#define xc_select(condition, yes, no) ((condition) ? (yes) : (no))
XC_FUNCTION float xc_at_most(float x, float limit) { return limit < x ? limit : x; }
XC_FUNCTION float xc_at_least(float x, float limit) { return limit > x ? limit : x; }

#define XC_OVERLOAD static inline __attribute__((overloadable))
#define XC_WIDTHS(X, ...) \
  X(, __VA_ARGS__)        \
  X(2, __VA_ARGS__) X(3, __VA_ARGS__) X(4, __VA_ARGS__) X(8, __VA_ARGS__) X(16, __VA_ARGS__)

#if XC_HAS_DOUBLE
#define XC_DOUBLES(width, ours, theirs) \
  XC_OVERLOAD double##width ours(double##width x) { return theirs(x); }
#else
#define XC_DOUBLES(width, ours, theirs)
#endif

// `ours` is `scalar` on each lane of floats, and the driver's function on doubles.
#define XC_OVERLOADS(ours, scalar, theirs)                                             \
  XC_OVERLOAD __attribute__((always_inline)) float ours(float x) { return scalar(x); } \
  XC_OVERLOAD float2 ours(float2 x) { return (float2)(ours(x.lo), ours(x.hi)); }       \
  XC_OVERLOAD float3 ours(float3 x) { return (float3)(ours(x.s01), ours(x.s2)); }      \
  XC_OVERLOAD float4 ours(float4 x) { return (float4)(ours(x.lo), ours(x.hi)); }       \
  XC_OVERLOAD float8 ours(float8 x) { return (float8)(ours(x.lo), ours(x.hi)); }       \
  XC_OVERLOAD float16 ours(float16 x) { return (float16)(ours(x.lo), ours(x.hi)); }    \
  XC_WIDTHS(XC_DOUBLES, ours, theirs)

#define XC_SINCOS(width, Lane, space)                                               \
  XC_OVERLOAD Lane##width xc_any_sincos(Lane##width x, space Lane##width* cosine) { \
    *cosine = xc_any_cos(x);                                                        \
    return xc_any_sin(x);                                                           \
  }
