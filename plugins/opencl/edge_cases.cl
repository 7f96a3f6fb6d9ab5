// Built-ins whose edge cases drivers disagree on, defined for all of them. This comes after a
// driver's own corrections, and so builds on them.

// The sign at a pole is 0.
#define XC_LGAMMA_R(T)                                                      \
  XC_OVERLOAD T xc_lgamma_r(T x, int* sign) {                               \
    *sign = x > 0 ? 1 : !(floor(x) < x) ? 0 : xc_is_odd(floor(x)) ? -1 : 1; \
    return lgamma(x);                                                       \
  }

// OpenCL allows more bits of the quotient than seven, and every backend must give the same.
#define XC_REMQUO_TO(SPACE, T, n)                                    \
  XC_OVERLOAD T##n xc_remquo(T##n x, T##n y, SPACE int##n* second) { \
    int##n quotient;                                                 \
    const T##n rest = remquo(x, y, &quotient);                       \
    *second = quotient % 128;                                        \
    return rest;                                                     \
  }
#define XC_REMQUO(f, T, S, n, a, m, b, k) XC_REMQUO_TO(__private, T, n) XC_REMQUO_TO(__global, T, n)

// A NaN spreads, zeros stay, and beside an infinity nothing finite counts.
#define XC_NORMALIZE(V)                                                        \
  XC_OVERLOAD V xc_normalize(V x) {                                            \
    if (any(isnan(x))) return (V)NAN;                                          \
    if (all(x == (V)0)) return x;                                              \
    return normalize(any(isinf(x)) ? copysign(isinf(x) ? (V)1 : (V)0, x) : x); \
  }

#define XC_EDGE_CASES(T)                                                  \
  XC_LGAMMA_R(T)                                                          \
  XC_WIDTHS(XC_GIVING_TWO, xc_lgamma_r, T, int)                           \
  XC_SCALAR_AND_WIDTHS(XC_TO_GLOBAL, xc_lgamma_r, T, int)                 \
  XC_SCALAR_AND_WIDTHS(XC_REMQUO, xc_remquo, T, int)                      \
  XC_OVERLOAD T xc_normalize(T x) { return isnan(x) ? x : normalize(x); } \
  XC_NORMALIZE(T##2)                                                      \
  XC_NORMALIZE(T##3)                                                      \
  XC_NORMALIZE(T##4)

XC_FOR_FLOATS(XC_EDGE_CASES)

#undef lgamma_r
#define lgamma_r xc_lgamma_r
#undef normalize
#define normalize xc_normalize
#undef remquo
#define remquo xc_remquo
