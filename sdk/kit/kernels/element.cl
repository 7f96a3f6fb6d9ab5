// The whole of a conversion: complex elements and chosen roundings, on top of xc_convert. The host
// defines xc_threefry ahead of it.

// An element of any size. All but a complex128 are in `low`.
typedef struct {
  ulong low;
  ulong high;
} XcWide;

XC_FUNCTION XcWide xc_wide(ulong bits) {
  const XcWide element = {bits, 0};
  return element;
}

// See crosscast/sdk/random.hpp.
XC_FUNCTION uint xc_rounding_draw(ulong seed, long number) {
  const ulong both = xc_threefry(XC_FIRST_ROUNDING_COUNTER + ((ulong)number >> 1), seed);
  return (uint)((number & 1) != 0 ? both >> 32 : both);
}

// An integer's neighbour in a float dtype, as the bits of `real`, which holds it exactly.
XC_FUNCTION ulong xc_round_integer(ulong value, int from, int to, int real, int rounding,
                                   uint draw) {
  const ulong sign = xc_is_signed(from) ? (ulong)((long)value >> 63) : 0;
  const ulong magnitude = value - (sign & value << 1);
  const int excess = 64 - xc_clz64(magnitude | 1) - xc_digits(to);
  const int dropped = excess > 0 ? excess : 0;
  const ulong kept = magnitude >> dropped;
  const ulong fraction = magnitude << 1 << (63 - dropped);
  const ulong whole = kept + xc_goes_away64(kept, fraction, sign != 0, rounding, draw);
  const ulong bits =
      real == XC_FLOAT64 ? xc_double_of_magnitude(whole) : xc_float_bits((float)(int)whole);
  return (bits + ((ulong)dropped << xc_mantissa_bits(real))) | (sign & 1) << (xc_bits(real) - 1);
}

// As xc_convert. A rounding other than the default must be one that can matter to the pair.
XC_FUNCTION ulong xc_convert_rounded(ulong bits, int from, int to, int mode, int rounding,
                                     uint draw, uint* misfit) {
  int real = from;
  if (rounding != XC_ROUNDING_DEFAULT) {
    bits = xc_own_bits(bits, from);
    real = from == XC_FLOAT64 || to == XC_FLOAT64 ? XC_FLOAT64 : XC_FLOAT32;
    if (from == XC_FLOAT64) {
      bits = xc_round_real64(bits, to, rounding, draw);
    } else if (xc_is_float(from)) {
      bits = xc_round_real32(xc_widen_to_float((uint)bits, from), to, rounding, draw);
    } else {
      bits = xc_round_integer(xc_integer_of_bits64(bits, from), from, to, real, rounding, draw);
    }
  }
  return xc_convert(bits, real, to, mode, misfit);
}

XC_FUNCTION XcWide xc_convert_any(XcWide element, int from, int to, int mode, int rounding,
                                  uint draw, uint* misfit) {
  const int part = xc_part(from);
  const int is_complex = part != from;
  const ulong real = from == XC_COMPLEX64 ? (uint)element.low : element.low;
  const ulong imaginary = from == XC_COMPLEX64 ? element.low >> 32 : element.high;
  XcWide result =
      xc_wide(xc_convert_rounded(real, part, xc_part(to), mode, rounding, draw, misfit));
  if (to == XC_COMPLEX64) result.low = (uint)result.low;
  if (!is_complex) return result;

  if (xc_part(to) != to) {
    const ulong second =
        xc_convert_rounded(imaginary, part, xc_part(to), mode, rounding, draw, misfit);
    result.low |= to == XC_COMPLEX64 ? second << 32 : 0;
    result.high = second;
    return result;
  }
  const uint has_imaginary = imaginary << (65 - xc_bits(part)) != 0;
  if (to == XC_BOOL) result.low |= has_imaginary;
  if (mode == XC_MODE_EXACT || (mode == XC_MODE_CHECKED && to != XC_BOOL)) *misfit |= has_imaginary;
  return result;
}
