// The checks and limits of each mode, on words of one width. This file stands twice in a program,
// with XC_WIDTH as 32 and as 64, since 64-bit arithmetic costs a GPU twice as much.
//
// An integer comes extended to the word by its sign. A "real" is the bits of the float of the
// word's width. Each function sets a bit in `misfit` if the mode refuses the value.

#if XC_WIDTH == 32
#define XC_WORD uint
#define XC_SIGNED_WORD int
#define XC_REAL XC_FLOAT32
#define XC_SIZED(name) name##32
#else
#define XC_WORD ulong
#define XC_SIGNED_WORD long
#define XC_REAL XC_FLOAT64
#define XC_SIZED(name) name##64
#endif
#define XC_SIGN ((XC_WORD)1 << (XC_WIDTH - 1))
#define XC_HIGHEST(integer_dtype) (~(XC_WORD)0 >> (XC_WIDTH - xc_digits(integer_dtype)))
#define XC_INFINITY ((XC_WORD)xc_max_bits(XC_REAL) + 1)

// Clears the low bits, and sets the next one if that lost anything. The result is rounded to odd,
// so rounding it again to at least two bits fewer is as good as rounding once.
XC_FUNCTION XC_WORD XC_SIZED(xc_fold_low_bits)(XC_WORD value, int count) {
  const XC_WORD low = ((XC_WORD)1 << count) - 1;
  return (value | ((value & low) + low)) & ~low;
}

XC_FUNCTION XC_WORD XC_SIZED(xc_integer_of_bits)(XC_WORD bits, int from) {
  if (from == XC_BOOL) return bits != 0;
  const int unused = XC_WIDTH - xc_bits(from);
  return xc_is_signed(from) ? (XC_WORD)((XC_SIGNED_WORD)(bits << unused) >> unused) : bits;
}

XC_FUNCTION XC_WORD XC_SIZED(xc_to_bool)(XC_WORD bits, int from, int mode, uint* misfit) {
  const int has_two_zeros = xc_is_float(from) && xc_has_negative_zero(from);
  if (!xc_has_zero(from)) {
    if (mode == XC_MODE_EXACT) *misfit |= bits != (XC_WORD)xc_bias(from);
    return 1;
  }
  const XC_WORD magnitude = has_two_zeros ? bits & ~((XC_WORD)1 << (xc_bits(from) - 1)) : bits;
  const XC_WORD one = xc_is_float(from) ? (XC_WORD)xc_power_of_two(0, from) : 1;
  if (mode == XC_MODE_EXACT) *misfit |= (magnitude != 0) & (bits != one);
  return magnitude != 0;
}

XC_FUNCTION XC_WORD XC_SIZED(xc_integer_to_integer)(XC_WORD value, int from, int to, int mode,
                                                    uint* misfit) {
  if (mode == XC_MODE_UNCHECKED) return value;
  const XC_WORD highest = XC_HIGHEST(xc_digits(from) < xc_digits(to) ? from : to);
  const XC_WORD lowest = xc_is_signed(from) && xc_is_signed(to) ? ~highest : 0;
  const uint outside = value - lowest > highest - lowest;
  if (mode != XC_MODE_SATURATE) {
    *misfit |= outside;
    return value;
  }
  return !outside ? value : xc_is_signed(from) && (XC_SIGNED_WORD)value < 0 ? lowest : highest;
}

XC_FUNCTION ulong XC_SIZED(xc_real_to_integer)(XC_WORD real, int to, int mode, uint* misfit) {
  const int mantissa_bits = xc_mantissa_bits(XC_REAL);
  const int spare_bits = (mantissa_bits > xc_digits(to)) * (mantissa_bits - xc_digits(to));
  const XC_WORD one = (XC_WORD)xc_power_of_two(0, XC_REAL);
  // The smallest magnitudes that are out of range, on each side of zero.
  const XC_WORD too_high = (XC_WORD)xc_power_of_two(xc_digits(to), XC_REAL);
  const XC_WORD too_low = xc_is_signed(to) ? too_high + ((XC_WORD)1 << spare_bits) : one;

  const XC_WORD magnitude = real & ~XC_SIGN;
  const uint negative = real != magnitude;
  const uint outside = magnitude >= (negative ? too_low : too_high);
  const ulong value = XC_SIZED(xc_truncate)(outside ? 0 : real, to);

  if (mode == XC_MODE_EXACT) {
    const int exponent = (int)(magnitude >> mantissa_bits) - xc_bias(XC_REAL);
    const XC_WORD fraction = exponent < 0 ? magnitude
                             : exponent >= mantissa_bits
                                 ? 0
                                 : magnitude << (XC_WIDTH - mantissa_bits + exponent);
    *misfit |= fraction != 0;
  }
  if (mode == XC_MODE_EXACT || mode == XC_MODE_CHECKED) {
    *misfit |= outside;
    return value;
  }
  const ulong highest = ~0ul >> (64 - xc_digits(to));
  const ulong nearest = !negative ? highest : xc_is_signed(to) ? ~highest : 0;
  return outside && magnitude <= XC_INFINITY ? nearest : value;
}

// Rounds to nearest if `to` is the real's own dtype, and else to odd.
XC_FUNCTION XC_WORD XC_SIZED(xc_integer_to_real)(XC_WORD value, int from, int to, int mode,
                                                 uint* misfit) {
  const int precision = xc_digits(XC_REAL);
  if (xc_digits(from) > precision) {
    // Written as a choice, this becomes an LLVM intrinsic that Oclgrind cannot run.
    const XC_WORD sign =
        xc_is_signed(from) ? (XC_WORD)((XC_SIGNED_WORD)value >> (XC_WIDTH - 1)) : 0;
    const XC_WORD magnitude = value - (sign & value << 1);
    const XC_WORD excess = magnitude >> precision;
    if (to != XC_REAL) {
      value = excess != 0 ? XC_SIZED(xc_fold_low_bits)(value, XC_WIDTH - precision) : value;
    } else if (mode == XC_MODE_EXACT) {
      // Exact unless the bits from the lowest set one up are more than the significand has.
      *misfit |= (excess & (magnitude | -magnitude)) != 0;
    }
  }
  return XC_SIZED(xc_real_of_integer)(value, from);
}

// Applies the range of a narrower float, ahead of rounding to it.
XC_FUNCTION XC_WORD XC_SIZED(xc_limit)(XC_WORD real, int to, int mode, uint* misfit) {
  const XC_WORD limit = (XC_WORD)xc_largest_fitting(XC_REAL, to);
  const XC_WORD magnitude = real & ~XC_SIGN;
  const uint overflows = magnitude - (limit + 1) < XC_INFINITY - limit - xc_has_infinity(to);
  if (!xc_has_nan(to)) {
    if (mode == XC_MODE_CHECKED || mode == XC_MODE_EXACT) *misfit |= magnitude > limit;
    return magnitude > XC_INFINITY ? 0 : overflows ? (real & XC_SIGN) | limit : real;
  }
  if (!xc_has_zero(to)) {
    // Zero and negative values are out of range too. A zero narrows to the least value.
    const uint is_too_low = (XC_SIGNED_WORD)real <= 0 && magnitude <= XC_INFINITY;
    if (mode == XC_MODE_CHECKED || mode == XC_MODE_EXACT) *misfit |= overflows | is_too_low;
    if (mode == XC_MODE_SATURATE) return is_too_low ? 0 : overflows ? limit : real;
    return is_too_low ? XC_INFINITY : real;
  }
  if (mode == XC_MODE_CHECKED) *misfit |= overflows;
  return mode == XC_MODE_SATURATE && overflows ? (real & XC_SIGN) | limit : real;
}

// Whether a real is another value after its way to the dtype `to` and back.
XC_FUNCTION uint XC_SIZED(xc_has_changed)(XC_WORD before, XC_WORD after, int to) {
  if (!xc_has_negative_zero(to) && before == XC_SIGN) return 0;
  return (before != after) & ((before & ~XC_SIGN) <= XC_INFINITY);
}

// Whether a chosen rounding takes a magnitude up to `whole + 1`. The fraction fills its word, and
// has its last bit set if any later one is.
XC_FUNCTION uint XC_SIZED(xc_goes_away)(XC_WORD whole, XC_WORD fraction, uint negative,
                                        int rounding, uint draw) {
  if (rounding == XC_ROUNDING_NEAREST) return (fraction | (whole & 1)) > XC_SIGN;
  if (rounding == XC_ROUNDING_STOCHASTIC) return (uint)(fraction >> (XC_WIDTH - 32)) > ~draw;
  return fraction != 0 && rounding == (negative ? XC_ROUNDING_DOWN : XC_ROUNDING_UP);
}

// Moves a real to its neighbour in `to`, as if that had no upper limit. A finite one stays finite,
// so that the mode sees it overflow.
XC_FUNCTION XC_WORD XC_SIZED(xc_round_real)(XC_WORD real, int to, int rounding, uint draw) {
  const int mantissa_bits = xc_mantissa_bits(XC_REAL);
  const XC_WORD magnitude = real & ~XC_SIGN;
  const int field = (int)(magnitude >> mantissa_bits);
  const int exponent = field > 0 ? field : 1;
  const int least_step = xc_is_float(to) ? xc_has_zero(to) - xc_bias(to) - xc_mantissa_bits(to) : 0;
  const int at_least = xc_is_float(to) ? mantissa_bits - xc_mantissa_bits(to) - (field == 0) : 0;
  const int for_step = least_step + xc_bias(XC_REAL) + mantissa_bits - exponent;
  const int dropped = for_step > at_least ? for_step : at_least;
  const int is_below_step = dropped > mantissa_bits;
  if (dropped <= 0 || magnitude >= XC_INFINITY) return real;

  const XC_WORD significand = magnitude - ((XC_WORD)(exponent - 1) << mantissa_bits);
  const XC_WORD whole = is_below_step ? 0 : significand >> dropped;
  // Below the least value of a dtype without a zero, every positive value gives that one.
  if (!xc_has_zero(to) && whole == 0) return real;
  XC_WORD fraction = significand << (dropped < XC_WIDTH ? XC_WIDTH - dropped : 0);
  if (dropped > XC_WIDTH) fraction = dropped < 2 * XC_WIDTH ? fraction >> (dropped - XC_WIDTH) : 0;
  if (rounding != XC_ROUNDING_STOCHASTIC && dropped > XC_WIDTH) fraction |= significand != 0;
  const XC_WORD away = XC_SIZED(xc_goes_away)(whole, fraction, real != magnitude, rounding, draw);
  const XC_WORD rounded = is_below_step ? away * (XC_WORD)xc_power_of_two(least_step, XC_REAL)
                                        : ((magnitude >> dropped) + away) << dropped;
  return (real & XC_SIGN) | (rounded < XC_INFINITY ? rounded : XC_INFINITY - 1);
}

#undef XC_INFINITY
#undef XC_HIGHEST
#undef XC_SIGN
#undef XC_SIZED
#undef XC_REAL
#undef XC_SIGNED_WORD
#undef XC_WORD
#undef XC_WIDTH
