// Between the bits of the float dtypes. Nothing here checks a range: too large a value gives
// infinity, or NaN where there is none, or else nonsense.

#define XC_FLOAT32_INFINITY 0x7F800000u
#define XC_FLOAT32_NAN 0x7FC00000u
#define XC_FLOAT64_INFINITY 0x7FF0000000000000ul
#define XC_FLOAT64_SIGN 0x8000000000000000ul

XC_FUNCTION int xc_bias(int dtype) { return dtype == XC_FLOAT64 ? 1023 : xc_bias_byte(dtype); }

// The bits of a float dtype's largest finite value.
XC_FUNCTION ulong xc_max_bits(int dtype) {
  const ulong special_magnitudes = xc_has_infinity(dtype)
                                       ? 1ul << xc_mantissa_bits(dtype)
                                       : xc_has_nan(dtype) && xc_has_negative_zero(dtype);
  return (1ul << (xc_bits(dtype) - xc_is_signed(dtype))) - special_magnitudes - 1;
}

// The bits of 2^exponent in a float dtype.
XC_FUNCTION ulong xc_power_of_two(int exponent, int dtype) {
  return (ulong)(exponent + xc_bias(dtype)) << xc_mantissa_bits(dtype);
}

// The bits of the largest value of the dtype `real` that rounds to a finite one of `to`.
XC_FUNCTION ulong xc_largest_fitting(int real, int to) {
  const int dropped = xc_mantissa_bits(real) - xc_mantissa_bits(to);
  const ulong max = (xc_max_bits(to) << dropped) + xc_power_of_two(-xc_bias(to), real);
  const int tie_goes_up = (xc_max_bits(to) & 1) != 0 || !xc_has_zero(to);
  return max + (1ul << (dropped - 1)) - tie_goes_up;
}

// Divides by 2^shift, to nearest even. Requires a shift from 1 to 63.
XC_FUNCTION ulong xc_round_shift(ulong value, int shift) {
  const ulong whole = value >> shift;
  return whole + ((value << (64 - shift) | (whole & 1)) > XC_FLOAT64_SIGN ? 1 : 0);
}

// Any float but float64, to float32.
XC_FUNCTION uint xc_widen_to_float(uint code, int from) {
  if (from == XC_FLOAT32) return code;
  if (from == XC_BFLOAT16) return code << 16;
  // It is only an exponent, and its least value is subnormal as a float32.
  if (!xc_has_zero(from)) return code << 23 | (code == 0 || code == 0xFF ? 0x400000u : 0);
#if XC_HAS_FLOAT16
  if (from == XC_FLOAT16) return xc_float_bits(xc_from_float16(code));
  if (from == XC_FLOAT8_E5M2) return xc_float_bits(xc_from_float16(code << 8));
#endif
#if XC_HAS_FLOAT8_PAIRS
  if (from == XC_FLOAT8_E4M3FN)
    return xc_float_bits(xc_from_float16(xc_float16_pair_of_e4m3(code)));
#endif
  const int mantissa_bits = xc_mantissa_bits(from);
  const uint magnitude = code & ((1u << (xc_bits(from) - 1)) - 1);
  if (!xc_has_negative_zero(from) && code == 1u << (xc_bits(from) - 1)) return XC_FLOAT32_NAN;
  const uint normal =
      (magnitude << (23 - mantissa_bits)) + (uint)xc_power_of_two(-xc_bias(from), XC_FLOAT32);
  const float quantum =
      xc_as_float((uint)xc_power_of_two(1 - xc_bias(from) - mantissa_bits, XC_FLOAT32));
  const uint subnormal = xc_float_bits((float)(int)magnitude * quantum);
  return (magnitude < (1u << mantissa_bits) ? subnormal : normal) |
         (magnitude > (uint)xc_max_bits(from) ? XC_FLOAT32_INFINITY : 0) |
         (code ^ magnitude) << (32 - xc_bits(from));
}

// The bits that a float32 beyond a narrower float's range has there: an infinity or a NaN.
XC_FUNCTION uint xc_overflowed(uint bits, int to) {
  const uint magnitude = bits & 0x7FFFFFFFu;
  const uint is_nan = magnitude > XC_FLOAT32_INFINITY;
  const uint quiet = is_nan && xc_has_infinity(to) ? 1u << (xc_mantissa_bits(to) - 1) : 0;
  return (bits ^ magnitude) >> (32 - xc_bits(to)) | ((uint)xc_max_bits(to) + 1) | quiet;
}

// Whether one instruction takes two float32 values to this dtype.
XC_FUNCTION int xc_has_pair_instruction(int to) {
#if XC_HAS_16_BIT_PAIRS
  if (to == XC_FLOAT16 || to == XC_BFLOAT16) return 1;
#endif
#if XC_HAS_FLOAT8_PAIRS
  if (to == XC_FLOAT8_E4M3FN || to == XC_FLOAT8_E5M2) return 1;
#endif
  return 0;
}

// Gives the two codes side by side, the first in the low bits. Requires xc_has_pair_instruction.
XC_FUNCTION uint xc_narrow_by_instruction(uint first, uint second, int to) {
  uint pair = 0;
#if XC_HAS_16_BIT_PAIRS
  if (to == XC_FLOAT16) return xc_to_float16_pair(xc_as_float(first), xc_as_float(second));
  if (to == XC_BFLOAT16) return xc_to_bfloat16_pair(xc_as_float(first), xc_as_float(second));
#endif
#if XC_HAS_FLOAT8_PAIRS
  pair = to == XC_FLOAT8_E5M2 ? xc_to_e5m2_pair(xc_as_float(first), xc_as_float(second))
                              : xc_to_e4m3_pair(xc_as_float(first), xc_as_float(second));
  // These instructions stop at the largest finite value.
  const uint limit = (uint)xc_largest_fitting(XC_FLOAT32, to);
  if ((first & 0x7FFFFFFFu) > limit) pair = (pair & 0xFF00u) | xc_overflowed(first, to);
  if ((second & 0x7FFFFFFFu) > limit) pair = (pair & 0xFFu) | xc_overflowed(second, to) << 8;
#endif
  return pair;
}

// float32 to any float but float64.
XC_FUNCTION uint xc_narrow_float(uint bits, int to) {
  if (to == XC_FLOAT32) return bits;
#if XC_HAS_FLOAT16
  if (to == XC_FLOAT16) return xc_to_float16(xc_as_float(bits));
#endif
  if (xc_has_pair_instruction(to)) return xc_narrow_by_instruction(bits, 0, to);
  const uint magnitude = bits & 0x7FFFFFFFu;
  const uint is_nan = magnitude > XC_FLOAT32_INFINITY;
  if (to == XC_BFLOAT16) return is_nan ? 0x7FC0u : (bits + 0x7FFFu + (bits >> 16 & 1)) >> 16;

  if (!xc_has_zero(to)) {
    return magnitude < 0x600000u ? 0 : is_nan ? 0xFFu : (magnitude + 0x400000u) >> 23;
  }

  const uint sign = (bits ^ magnitude) >> (32 - xc_bits(to));
  const uint overflow = (uint)xc_max_bits(to) + 1;
  const uint quiet = is_nan && xc_has_infinity(to) ? 1u << (xc_mantissa_bits(to) - 1) : 0;
  const int dropped = 23 - xc_mantissa_bits(to);
  const uint lowest_binade = (uint)xc_power_of_two(1 - xc_bias(to), XC_FLOAT32);
  const uint first_overflow =
      (overflow << dropped) + (uint)xc_power_of_two(-xc_bias(to), XC_FLOAT32);
  const uint clamped = magnitude < first_overflow ? magnitude : first_overflow;
  const uint binade = clamped > lowest_binade ? clamped & XC_FLOAT32_INFINITY : lowest_binade;
  // The last bit of this sum is worth one step of the destination, so the addition rounds. An input
  // that the device flushes would have rounded to zero anyway.
  const float sum = xc_as_float(clamped) + xc_as_float(binade + ((uint)dropped << 23));
  const uint code = (xc_float_bits(sum) & 0xFFFFu) + ((binade - lowest_binade) >> dropped);
  return code == 0 && !xc_has_negative_zero(to) ? 0 : sign | code | quiet;
}

// Two float32 values to a narrower float, side by side, the first in the low bits.
XC_FUNCTION uint xc_narrow_pair(uint first, uint second, int to) {
  if (xc_has_pair_instruction(to)) return xc_narrow_by_instruction(first, second, to);
  return xc_narrow_float(first, to) | xc_narrow_float(second, to) << 8 * xc_size(to);
}

// A 64-bit magnitude to float64.
XC_FUNCTION ulong xc_double_of_magnitude(ulong magnitude) {
#if XC_HAS_DOUBLE
  return xc_double_bits((double)magnitude);
#else
  const int zeros = xc_clz64(magnitude | 1);
  // The significand's leading bit, like a carry from rounding, adds one to the exponent field.
  const ulong bits =
      xc_power_of_two(62 - zeros, XC_FLOAT64) + xc_round_shift(magnitude << zeros, 11);
  return magnitude == 0 ? 0 : bits;
#endif
}

XC_FUNCTION ulong xc_double_of_float(uint bits) {
#if XC_HAS_DOUBLE
  return xc_double_bits((double)xc_as_float(bits));
#else
  const uint magnitude = bits & 0x7FFFFFFFu;
  const ulong normal = ((ulong)magnitude << 29) + xc_power_of_two(-127, XC_FLOAT64);
  // A subnormal's bits count steps of 2^-149, and as an integer they make a normal float.
  const ulong subnormal =
      ((ulong)xc_float_bits((float)(int)magnitude) << 29) + xc_power_of_two(-127 - 149, XC_FLOAT64);
  return (magnitude >= 0x00800000u ? normal
          : magnitude != 0         ? subnormal
                                   : 0) |
         (magnitude >= XC_FLOAT32_INFINITY ? XC_FLOAT64_INFINITY : 0) |
         (ulong)(bits ^ magnitude) << 32;
#endif
}

XC_FUNCTION uint xc_float_of_double(ulong bits) {
#if XC_HAS_DOUBLE
  return xc_float_bits((float)xc_as_double(bits));
#else
  const ulong magnitude = bits & ~XC_FLOAT64_SIGN;
  const ulong significand = (magnitude & ((1ul << 52) - 1)) | 1ul << 52;
  const int binade = (int)(magnitude >> 52) - 1023 + 126;  // Negative for a subnormal result.
  const int shift = binade >= 0 ? 29 : binade > -34 ? 29 - binade : 63;
  const uint finite =
      ((uint)(binade > 0 ? binade : 0) << 23) + (uint)xc_round_shift(significand, shift);
  const uint special = magnitude > XC_FLOAT64_INFINITY ? XC_FLOAT32_NAN : XC_FLOAT32_INFINITY;
  return (binade > 253 ? special : finite) | (uint)((bits ^ magnitude) >> 32);
#endif
}

// The four functions by which the two widths of rules.cl differ.

// Requires a value that truncates into range.
XC_FUNCTION ulong xc_truncate32(uint bits, int to) {
  if (to == XC_UINT64) return (ulong)xc_as_float(bits);
  if (to == XC_INT64) return (ulong)(long)xc_as_float(bits);
  return to == XC_UINT32 ? (uint)xc_as_float(bits) : (uint)(int)xc_as_float(bits);
}

XC_FUNCTION ulong xc_truncate64(ulong bits, int to) {
#if XC_HAS_DOUBLE
  if (xc_digits(to) < 32) return (ulong)(long)(int)xc_as_double(bits);
  return to == XC_UINT64 ? (ulong)xc_as_double(bits) : (ulong)(long)xc_as_double(bits);
#else
  const int exponent = (int)(bits >> 52 & 0x7FF) - 1023;
  const ulong magnitude = exponent < 0 ? 0 : (bits << 11 | XC_FLOAT64_SIGN) >> (63 - exponent);
  return (long)bits < 0 ? -magnitude : magnitude;
#endif
}

// Rounds to nearest even.
XC_FUNCTION uint xc_real_of_integer32(uint value, int from) {
  return xc_float_bits(from == XC_UINT32 ? (float)value : (float)(int)value);
}

XC_FUNCTION ulong xc_real_of_integer64(ulong value, int from) {
#if XC_HAS_DOUBLE
  if (xc_digits(from) < 32) return xc_double_bits((double)(int)value);
#endif
  const ulong sign = xc_is_signed(from) ? value & XC_FLOAT64_SIGN : 0;
  return sign | xc_double_of_magnitude(sign != 0 ? -value : value);
}
