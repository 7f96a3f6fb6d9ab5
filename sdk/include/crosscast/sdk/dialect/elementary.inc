// The one definition of the float32 elementary functions, for every device. docs/numerics.md gives
// their errors. They never divide, and no product is added except by an fma, so there is nothing
// that a device or a compiler may round in its own way. No step's underflow changes a normal
// result, so a device that flushes subnormals gets the same bits too.
//
// The text is both C++ and OpenCL C, and has no branch, so that its types may be SIMD vectors.
// Whoever includes it first defines these, and includes polynomials.inc:
//   XC_MATH                      what comes before a function
//   XcFloat, XcBits              a float and a uint, with their operators
//   xc_as_float, xc_float_bits   the same bits as the other type
//   xc_signed_value(bits)        the float that equals them as an int
//   xc_fma(a, b, c), xc_select(condition, yes, no)
//   xc_at_most(x, limit), xc_at_least(x, limit)    which give a NaN back

// Adding this rounds a float below 2^22 to a whole number, which then stands in the sum's low bits.
#define XC_ROUNDER 0x1.8p23F
#define XC_SIGN 0x80000000U
#define XC_LOG2_E 0x1.715476p0F
#define XC_LOG2_E_LOW 0x1.4ae0cp-26F
#define XC_LN2 0x1.62e43p-1F
#define XC_LN2_LOW (-0x1.05c61p-29F)
// The three parts add up to pi/2, to within 2^-75.
#define XC_HALF_PI 0x1.921fb6p0F
#define XC_HALF_PI_MIDDLE (-0x1.777a5cp-25F)
#define XC_HALF_PI_LOW (-0x1.ee59dap-50F)

XC_MATH XcFloat xc_magnitude(XcFloat x) { return xc_as_float(xc_float_bits(x) & ~XC_SIGN); }

XC_MATH XcFloat xc_with_sign_of(XcFloat value, XcFloat x) {
  return xc_as_float((xc_float_bits(value) & ~XC_SIGN) | (xc_float_bits(x) & XC_SIGN));
}

// The power of two whose biased exponent is in the low bits.
XC_MATH XcFloat xc_power(XcBits exponent) { return xc_as_float(exponent << 23); }

// ---- Exponentials: x is n * log(2) + r, with a whole n, so e^x is 2^n * e^r ----

// The low bits are n + 254. It takes two steps, so that only the result may be subnormal.
XC_MATH XcFloat xc_scale(XcFloat value, XcBits exponent) {
  const XcBits first = exponent >> 1;
  return value * xc_power(first) * xc_power(exponent - first);
}

XC_MATH XcFloat xc_exp(XcFloat x) {
  x = xc_at_least(xc_at_most(x, 89.F), -170.F);
  const XcFloat rounded = xc_fma(x, XC_LOG2_E, XC_ROUNDER + 254.F);
  const XcFloat n = rounded - (XC_ROUNDER + 254.F);
  const XcFloat r = xc_fma(n, -XC_LN2_LOW, xc_fma(n, -XC_LN2, x));
  return xc_scale(xc_fma(xc_fma(xc_exp_polynomial(r), r, 1.F), r, 1.F), xc_float_bits(rounded));
}

XC_MATH XcFloat xc_exp2(XcFloat x) {
  x = xc_at_least(xc_at_most(x, 129.F), -245.F);
  const XcFloat rounded = x + (XC_ROUNDER + 254.F);
  const XcFloat r = x - (rounded - (XC_ROUNDER + 254.F));
  return xc_scale(xc_fma(xc_exp2_polynomial(r), r, 1.F), xc_float_bits(rounded));
}

XC_MATH XcFloat xc_expm1(XcFloat x) {
  const XcFloat bounded = xc_at_least(xc_at_most(x, 89.F), -20.F);
  const XcFloat rounded = xc_fma(bounded, XC_LOG2_E, XC_ROUNDER + 126.F);
  const XcFloat n = rounded - (XC_ROUNDER + 126.F);
  const XcFloat r = xc_fma(n, -XC_LN2_LOW, xc_fma(n, -XC_LN2, bounded));
  const XcFloat excess = xc_fma(xc_expm1_polynomial(r), r * r, r);
  // Half of 2^n is finite for every finite result.
  const XcFloat scale = xc_power(xc_float_bits(rounded));
  return xc_select(xc_magnitude(x) < 0x1p-25F, x, xc_fma(scale, excess, scale - 0.5F) * 2.F);
}

// e^x - 1, from -20 to 0. There the error of XC_LN2 grows more slowly than e^x falls.
XC_MATH XcFloat xc_expm1_of_negative(XcFloat x) {
  const XcFloat rounded = xc_fma(x, XC_LOG2_E, XC_ROUNDER + 127.F);
  const XcFloat r = xc_fma(rounded - (XC_ROUNDER + 127.F), -XC_LN2, x);
  const XcFloat scale = xc_power(xc_float_bits(rounded));
  return xc_fma(scale, xc_fma(xc_short_expm1_polynomial(r), r * r, r), scale - 1.F);
}

// With t = e^(-2|x|) - 1, its magnitude is that of t / (2 + t). A rough reciprocal gives a
// quotient, and one of Newton's steps corrects that.
XC_MATH XcFloat xc_tanh(XcFloat x) {
  const XcFloat t = xc_expm1_of_negative(xc_at_most(xc_magnitude(x), 10.F) * -2.F);
  const XcFloat reciprocal = xc_tanh_polynomial(t);
  const XcFloat quotient = t * reciprocal;
  const XcFloat remainder = xc_fma(-quotient, t, xc_fma(quotient, -2.F, t));
  return xc_with_sign_of(xc_fma(remainder, reciprocal, quotient), x);
}

XC_MATH XcFloat xc_erf(XcFloat x) {
  const XcFloat size = xc_at_most(xc_magnitude(x), 4.F);
  return xc_with_sign_of(xc_expm1_of_negative(-xc_fma(xc_erf_polynomial(size), size, size)), x);
}

// ---- Logarithms: x is 2^n * (1 + f), where 1 + f is within a factor of sqrt(2) of 1 ----

// n, in the place of a float's exponent. Requires a normal x.
XC_MATH XcBits xc_nearest_exponent(XcFloat x) {
  return (xc_float_bits(x) - 0x3F3504F3U) & 0xFF800000U;
}

// `value`, unless x has no finite logarithm.
XC_MATH XcFloat xc_log_or_special(XcFloat x, XcFloat value) {
  const XcFloat special = xc_select(x < 0.F, NAN, xc_select(x == 0.F, -INFINITY, x));
  return xc_select(xc_float_bits(x) - 1U < 0x7F7FFFFFU, value, special);
}

// The two parts of x. `n` is 2^23 times too large.
typedef struct {
  XcFloat n;
  XcFloat f;
} XcLogParts;

XC_MATH XcLogParts xc_log_parts(XcFloat x) {
  const XcBits lift = xc_select(x < 0x1p-126F, 23U << 23, 0U);
  const XcFloat normal = x * xc_as_float(lift + (127U << 23));
  const XcBits exponent = xc_nearest_exponent(normal);
  const XcLogParts parts = {xc_signed_value(exponent - lift),
                            xc_as_float(xc_float_bits(normal) - exponent) - 1.F};
  return parts;
}

XC_MATH XcFloat xc_log_of_parts(XcFloat n, XcFloat f) {
  return xc_fma(n, XC_LN2 * 0x1p-23F, xc_fma(xc_log_polynomial(f), f * f, f));
}

XC_MATH XcFloat xc_log(XcFloat x) {
  const XcLogParts parts = xc_log_parts(x);
  return xc_log_or_special(x, xc_log_of_parts(parts.n, parts.f));
}

XC_MATH XcFloat xc_log2(XcFloat x) {
  const XcLogParts parts = xc_log_parts(x);
  const XcFloat f = parts.f;
  const XcFloat rest = xc_fma(xc_log_polynomial(f), f * XC_LOG2_E, XC_LOG2_E_LOW) * f;
  return xc_log_or_special(x, xc_fma(parts.n, 0x1p-23F, xc_fma(f, XC_LOG2_E, rest)));
}

// The sum 1 + x only chooses n. Then f is x / 2^n + (1 / 2^n - 1), which keeps the digits of x.
XC_MATH XcFloat xc_log1p(XcFloat x) {
  const XcFloat sum = x + 1.F;
  const XcBits exponent = xc_nearest_exponent(sum);
  const XcFloat four_over_power = xc_as_float((129U << 23) - exponent);
  const XcFloat f = xc_as_float(xc_float_bits(x) - exponent) + xc_fma(four_over_power, 0.25F, -1.F);
  const XcFloat value = xc_log_of_parts(xc_signed_value(exponent), f);
  return xc_with_sign_of(xc_log_or_special(sum, value), x);
}

// ---- Sines: |x| is quadrant * pi/2 + rest, where the rest is within about pi/4 of zero ----

// From here on, large_angles.inc must find them.
#define XC_LARGE_ANGLE 0x1p17F

typedef struct {
  XcBits quadrant;  // Only its two lowest bits count.
  XcFloat rest;
} XcAngle;

// If x is not finite, the rest is NaN.
XC_MATH XcAngle xc_reduce_small_angle(XcFloat x) {
  const XcFloat size = xc_magnitude(x);
  const XcFloat rounded = xc_fma(size, 0x1.45f306p-1F, XC_ROUNDER);
  const XcFloat n = rounded - XC_ROUNDER;
  const XcFloat rest = xc_fma(n, -XC_HALF_PI_MIDDLE, xc_fma(n, -XC_HALF_PI, size));
  const XcAngle angle = {xc_float_bits(rounded), xc_fma(n, -XC_HALF_PI_LOW, rest)};
  return angle;
}

XC_MATH XcFloat xc_signed_sine(XcBits quadrant, XcFloat rest, XcBits sign) {
  const XcFloat square = rest * rest;
  const XcFloat sine = xc_fma(xc_sin_polynomial(square) * square, rest, rest);
  const XcFloat cosine = xc_fma(xc_cos_polynomial(square), square, 1.F);
  const XcFloat value = xc_select((quadrant & 1U) == 0U, sine, cosine);
  return xc_as_float(xc_float_bits(value) ^ (((quadrant << 30) ^ sign) & XC_SIGN));
}

XC_MATH XcFloat xc_sin_of_reduced(XcFloat x, XcAngle angle) {
  return xc_signed_sine(angle.quadrant, angle.rest, xc_float_bits(x));
}

XC_MATH XcFloat xc_cos_of_reduced(XcAngle angle) {
  return xc_signed_sine(angle.quadrant + 1U, angle.rest, 0U);
}
