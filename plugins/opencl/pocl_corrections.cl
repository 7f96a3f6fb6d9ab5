// Built-ins that PoCL 3.1 gets wrong by OpenCL's own rules, as the conformance suite finds them.

// ---- Scalars ----

#define XC_SCALARS(T)                                                                            \
  XC_OVERLOAD T xc_zero_at_integer(T x, T sign, T otherwise) {                                   \
    return isfinite(x) && x == rint(x) ? copysign((T)0, sign) : otherwise;                       \
  }                                                                                              \
                                                                                                 \
  /* The signs of zeros, and the values at infinity and at NaN. */                               \
  XC_OVERLOAD T xc_atanpi(T x) { return x == 0 ? x : atanpi(x); }                                \
  XC_OVERLOAD T xc_cospi(T x) { return cospi(x) + 0; }                                           \
  XC_OVERLOAD T xc_sinpi(T x) { return xc_zero_at_integer(x, x, sinpi(x)); }                     \
  XC_OVERLOAD T xc_tanpi(T x) { return xc_zero_at_integer(x, xc_is_odd(x) ? -x : x, tanpi(x)); } \
  XC_OVERLOAD T xc_pocl_tanh(T x) { return fabs(x) > 20 ? copysign((T)1, x) : tanh(x); }         \
  XC_OVERLOAD T xc_fract(T x, T* whole) {                                                        \
    const T part = fract(x, whole);                                                              \
    return x == 0 || isinf(x) ? copysign((T)0, x) : part;                                        \
  }                                                                                              \
                                                                                                 \
  /* Results near the largest value overflow on the way. */                                      \
  XC_OVERLOAD T xc_half_exp(T x) { return exp(x / 2) / 2 * exp(x / 2); }                         \
  XC_OVERLOAD T xc_pocl_exp(T x) {                                                               \
    return sizeof(T) == 8 && x > 709 ? exp(x - 1) * exp((T)1) : exp(x);                          \
  }                                                                                              \
  XC_OVERLOAD T xc_cosh(T x) {                                                                   \
    return sizeof(T) == 8 && fabs(x) > 709 ? xc_half_exp(fabs(x)) : cosh(x);                     \
  }                                                                                              \
  XC_OVERLOAD T xc_sinh(T x) {                                                                   \
    return sizeof(T) == 8 && fabs(x) > 709 ? copysign(xc_half_exp(fabs(x)), x) : sinh(x);        \
  }                                                                                              \
  XC_OVERLOAD T xc_lgamma(T x) { return x > 1e30f ? x * (log(x) - 1) : lgamma(x); }              \
                                                                                                 \
  /* These are wrong only on vectors. */                                                         \
  XC_OVERLOAD T xc_pocl_cos(T x) { return cos(x); }                                              \
  XC_OVERLOAD T xc_pocl_sin(T x) { return sin(x); }                                              \
  XC_OVERLOAD T xc_tan(T x) { return tan(x); }                                                   \
  XC_OVERLOAD T xc_sincos(T x, T* cosine) { return sincos(x, cosine); }                          \
  XC_OVERLOAD T xc_fmod(T x, T y) { return fmod(x, y); }                                         \
  XC_OVERLOAD T xc_pow(T x, T y) { return pow(x, y); }                                           \
  XC_OVERLOAD T xc_powr(T x, T y) { return powr(x, y); }                                         \
  XC_OVERLOAD T xc_remainder(T x, T y) { return remainder(x, y); }                               \
  XC_OVERLOAD T xc_ldexp(T x, int n) { return ldexp(x, n); }                                     \
  XC_OVERLOAD T xc_pown(T x, int n) { return pown(x, n); }                                       \
  XC_OVERLOAD T xc_rootn(T x, int n) { return rootn(x, n); }

XC_FOR_FLOATS(XC_SCALARS)

#if XC_HAS_DOUBLE
// Its subnormal results are far off in float32.
XC_OVERLOAD float xc_tgamma(float x) { return x < -30 ? (float)tgamma((double)x) : tgamma(x); }
XC_OVERLOAD double xc_tgamma(double x) { return tgamma(x); }
#else
XC_OVERLOAD float xc_tgamma(float x) { return tgamma(x); }
#endif

// ---- Short vectors ----

#define XC_VECTORS(T)                                \
  XC_WIDTHS(XC_OF_ONE, xc_atanpi, T, T)              \
  XC_WIDTHS(XC_OF_ONE, xc_pocl_cos, T, T)            \
  XC_WIDTHS(XC_OF_ONE, xc_cosh, T, T)                \
  XC_WIDTHS(XC_OF_ONE, xc_cospi, T, T)               \
  XC_WIDTHS(XC_OF_ONE, xc_pocl_exp, T, T)            \
  XC_WIDTHS(XC_OF_ONE, xc_lgamma, T, T)              \
  XC_WIDTHS(XC_OF_ONE, xc_pocl_sin, T, T)            \
  XC_WIDTHS(XC_OF_ONE, xc_sinh, T, T)                \
  XC_WIDTHS(XC_OF_ONE, xc_sinpi, T, T)               \
  XC_WIDTHS(XC_OF_ONE, xc_tan, T, T)                 \
  XC_WIDTHS(XC_OF_ONE, xc_pocl_tanh, T, T)           \
  XC_WIDTHS(XC_OF_ONE, xc_tanpi, T, T)               \
  XC_WIDTHS(XC_OF_ONE, xc_tgamma, T, T)              \
  XC_WIDTHS(XC_OF_TWO, xc_fmod, T, T)                \
  XC_WIDTHS(XC_OF_TWO, xc_pow, T, T)                 \
  XC_WIDTHS(XC_OF_TWO, xc_powr, T, T)                \
  XC_WIDTHS(XC_OF_TWO, xc_remainder, T, T)           \
  XC_WIDTHS(XC_OF_TWO, xc_ldexp, T, int)             \
  XC_WIDTHS(XC_OF_TWO, xc_pown, T, int)              \
  XC_WIDTHS(XC_OF_TWO, xc_rootn, T, int)             \
  XC_WIDTHS(XC_GIVING_TWO, xc_fract, T, T)           \
  XC_WIDTHS(XC_GIVING_TWO, xc_sincos, T, T)          \
  XC_SCALAR_AND_WIDTHS(XC_TO_GLOBAL, xc_fract, T, T) \
  XC_SCALAR_AND_WIDTHS(XC_TO_GLOBAL, xc_sincos, T, T)

XC_FOR_FLOATS(XC_VECTORS)

// ---- The names ----

#undef atanpi
#define atanpi xc_atanpi
#undef cos
#define cos xc_pocl_cos
#undef cosh
#define cosh xc_cosh
#undef cospi
#define cospi xc_cospi
#undef exp
#define exp xc_pocl_exp
#undef fmod
#define fmod xc_fmod
#undef fract
#define fract xc_fract
#undef ldexp
#define ldexp xc_ldexp
#undef lgamma
#define lgamma xc_lgamma
#undef pow
#define pow xc_pow
#undef pown
#define pown xc_pown
#undef powr
#define powr xc_powr
#undef remainder
#define remainder xc_remainder
#undef rootn
#define rootn xc_rootn
#undef sin
#define sin xc_pocl_sin
#undef sincos
#define sincos xc_sincos
#undef sinh
#define sinh xc_sinh
#undef sinpi
#define sinpi xc_sinpi
#undef tan
#define tan xc_tan
#undef tanh
#define tanh xc_pocl_tanh
#undef tanpi
#define tanpi xc_tanpi
#undef tgamma
#define tgamma xc_tgamma
