// What corrections are written with. A correction defines a built-in again as xc_NAME, for every
// type that it takes, and then gives that the built-in's name, which a driver may have as a macro.

XC_OVERLOAD bool xc_is_odd(float whole) { return whole != 2 * rint(whole / 2); }
#if XC_HAS_DOUBLE
XC_OVERLOAD bool xc_is_odd(double whole) { return whole != 2 * rint(whole / 2); }
#define XC_FOR_FLOATS(DEFINITIONS) DEFINITIONS(float) DEFINITIONS(double)
#else
#define XC_FOR_FLOATS(DEFINITIONS) DEFINITIONS(float)
#endif

// A form defines `f` on `n` lanes of T, where S is the type of the last parameter's lanes. Such a
// vector is the parts `a` and `b`, of `m` and `k` lanes. For a scalar, all five are empty.
#define XC_WIDTHS(FORM, f, T, S) \
  FORM(f, T, S, 2, x, , y, )     \
  FORM(f, T, S, 3, xy, 2, z, )   \
  FORM(f, T, S, 4, lo, 2, hi, 2) \
  FORM(f, T, S, 8, lo, 4, hi, 4) \
  FORM(f, T, S, 16, lo, 8, hi, 8)
#define XC_SCALAR_AND_WIDTHS(FORM, f, T, S) FORM(f, T, S, , , , , ) XC_WIDTHS(FORM, f, T, S)

// These define a function on vectors in terms of their parts.
#define XC_OF_ONE(f, T, S, n, a, m, b, k) \
  XC_OVERLOAD T##n f(T##n x) { return (T##n)(f(x.a), f(x.b)); }
#define XC_OF_TWO(f, T, S, n, a, m, b, k) \
  XC_OVERLOAD T##n f(T##n x, S##n y) { return (T##n)(f(x.a, y.a), f(x.b, y.b)); }
#define XC_OF_THREE(f, T, S, n, a, m, b, k) \
  XC_OVERLOAD T##n f(T##n x, T##n y, S##n z) { return (T##n)(f(x.a, y.a, z.a), f(x.b, y.b, z.b)); }
#define XC_GIVING_TWO(f, T, S, n, a, m, b, k)               \
  XC_OVERLOAD T##n f(T##n x, S##n* second) {                \
    S##m low;                                               \
    S##k high;                                              \
    const T##n first = (T##n)(f(x.a, &low), f(x.b, &high)); \
    *second = (S##n)(low, high);                            \
    return first;                                           \
  }

// This lets the second result go to device memory.
#define XC_TO_GLOBAL(f, T, S, n, a, m, b, k)          \
  XC_OVERLOAD T##n f(T##n x, __global S##n* second) { \
    S##n value;                                       \
    const T##n first = f(x, &value);                  \
    *second = value;                                  \
    return first;                                     \
  }
