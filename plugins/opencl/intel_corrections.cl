// Built-ins that Intel's CPU runtime 2026.2 gets wrong by OpenCL's own rules, as the conformance
// suite finds them. Which calls go wrong depends on the processor, and on what gets vectorised.

// ---- Floats ----

// Both mistreat NaN. B is the type of the bounds, which may be scalars beside a vector.
#define XC_COMPARISONS(V, B)                                                      \
  XC_OVERLOAD V xc_clamp(V x, B low, B high) { return fmin(fmax(x, low), high); } \
  XC_OVERLOAD V xc_step(B edge, V x) { return x < edge ? (V)0 : (V)1; }

#define XC_FLOATS(f, T, S, n, a, m, b, k)                       \
  XC_COMPARISONS(T##n, T##n)                                    \
  /* A subnormal divided by itself leaves itself. */            \
  XC_OVERLOAD T##n xc_fmod(T##n x, T##n y) {                    \
    const T##n rest = fmod(x, y);                               \
    return fabs(rest) == fabs(y) ? copysign((T##n)0, x) : rest; \
  }
#define XC_FLOATS_WITH_SCALARS(f, T, S, n, a, m, b, k) XC_COMPARISONS(T##n, T)

#define XC_FLOAT_CORRECTIONS(T)                                         \
  XC_SCALAR_AND_WIDTHS(XC_FLOATS, , T, T)                               \
  XC_WIDTHS(XC_FLOATS_WITH_SCALARS, , T, T)                             \
  /* With AVX2, a power of 0 is not quite 1. */                         \
  XC_OVERLOAD T xc_pown(T x, int n) { return n == 0 ? 1 : pown(x, n); } \
  XC_WIDTHS(XC_OF_TWO, xc_pown, T, int)

XC_FOR_FLOATS(XC_FLOAT_CORRECTIONS)

// ---- Integers ----

// It is right on integers, but the name must still take them.
#define XC_CLAMP(V, B) \
  XC_OVERLOAD V xc_clamp(V x, B low, B high) { return clamp(x, low, high); }
#define XC_INTEGERS(f, T, S, n, a, m, b, k) XC_CLAMP(T##n, T##n) XC_CLAMP(T##n, T)

// The sum in twice the width fits if its high half only extends the sign of the low one.
#define XC_INTEGER_CORRECTIONS(T, U, least, most)                         \
  XC_CLAMP(T, T)                                                          \
  XC_WIDTHS(XC_INTEGERS, , T, T)                                          \
  XC_OVERLOAD T xc_mad_sat(T x, T y, T z) {                               \
    const T low = (T)((ulong)x * (ulong)y + (ulong)z);                    \
    const T high = (T)((ulong)mul_hi(x, y) - (z < 0) + ((U)low < (U)z));  \
    return high == (T)(low < 0 ? -1 : 0) ? low : high < 0 ? least : most; \
  }                                                                       \
  XC_WIDTHS(XC_OF_THREE, xc_mad_sat, T, T)

XC_INTEGER_CORRECTIONS(char, uchar, CHAR_MIN, CHAR_MAX)
XC_INTEGER_CORRECTIONS(short, ushort, SHRT_MIN, SHRT_MAX)
XC_INTEGER_CORRECTIONS(int, uint, INT_MIN, INT_MAX)
XC_INTEGER_CORRECTIONS(long, ulong, LONG_MIN, LONG_MAX)
XC_INTEGER_CORRECTIONS(uchar, uchar, 0, UCHAR_MAX)
XC_INTEGER_CORRECTIONS(ushort, ushort, 0, USHRT_MAX)
XC_INTEGER_CORRECTIONS(uint, uint, 0, UINT_MAX)
XC_INTEGER_CORRECTIONS(ulong, ulong, 0, ULONG_MAX)

// ---- The compiler ----

// It crashes on some kernels while it recomputes, after a barrier, values that derive from a work
// item's number. So it is not shown where they come from.
XC_FUNCTION uint xc_opaque_local_id(void) {
  const volatile uint number = xc_local_id();
  return number;
}
#undef xc_local_id
#define xc_local_id xc_opaque_local_id

// ---- The names ----

#undef clamp
#define clamp xc_clamp
#undef fmod
#define fmod xc_fmod
#undef mad_sat
#define mad_sat xc_mad_sat
#undef pown
#define pown xc_pown
#undef step
#define step(edge, x) xc_step(edge, x)
