// One element from any real dtype to any other, by the rules of docs/numerics.md. Only a conversion
// from or to float64 computes in double, which most GPUs do at 1/64 of their speed.

// Clears the bits of a byte that a narrower element leaves.
XC_FUNCTION ulong xc_own_bits(ulong bits, int dtype) {
  return xc_bits(dtype) < 8 ? bits & ((1u << xc_bits(dtype)) - 1) : bits;
}

// Rounds to nearest if `to` is float32, and else to odd.
XC_FUNCTION uint xc_float_of_integer64(ulong value, int from, int to, int mode, uint* misfit) {
  const ulong sign = xc_is_signed(from) ? (ulong)((long)value >> 63) : 0;
  const ulong magnitude = value - (sign & value << 1);
  // Of more than 48 bits, the lowest 16 only leave a mark. The rest are two floats that are exact.
  const int is_long = magnitude >> 48 != 0;
  const ulong kept = is_long ? magnitude >> 16 | (((uint)magnitude & 0xFFFFu) != 0) : magnitude;
  const float high = (float)(int)(kept >> 24) * 16777216.0f;
  const float low = (float)((int)kept & 0xFFFFFF);
  const float nearest = high + low;
  const float rest = low - (nearest - high);  // Exactly what that has rounded away.
  if (mode == XC_MODE_EXACT) *misfit |= rest != 0;
  const uint bits = xc_float_bits(nearest * (is_long ? 65536.0f : 1.0f));
  const uint odd = (bits - (rest < 0)) | (rest != 0);
  return (to == XC_FLOAT32 ? bits : odd) | ((uint)sign & 0x80000000u);
}

// The first half of a conversion to float32 or a narrower float. It applies the mode, and gives a
// float32 that xc_narrow_float rounds as it would the element itself.
XC_FUNCTION uint xc_ready_to_narrow(ulong bits, int from, int to, int mode, uint* misfit) {
  if (from == XC_FLOAT64) {
    const ulong limited = xc_limit64(bits, to, mode, misfit);
    // 13 bits are two more than float16 has, and few enough that every value which bfloat16 does
    // not round to zero is exact as a float32, subnormal or not.
    return xc_float_of_double(to == XC_FLOAT32 ? limited : xc_fold_low_bits64(limited, 53 - 13));
  }
  uint real;
  bits = xc_own_bits(bits, from);
  if (xc_is_float(from)) {
    real = xc_widen_to_float((uint)bits, from);
  } else if (xc_bits(from) == 64) {
    real = xc_float_of_integer64(bits, from, to, mode, misfit);
  } else {
    real = xc_integer_to_real32(xc_integer_of_bits32((uint)bits, from), from, to, mode, misfit);
  }
  return to == XC_FLOAT32 ? real : xc_limit32(real, to, mode, misfit);
}

// Whether an element became another value, on its way through `ready` to `code`.
XC_FUNCTION uint xc_has_rounded(ulong bits, uint ready, uint code, int from, int to) {
  const uint result = xc_widen_to_float(code, to);
  if (from == XC_FLOAT64) return xc_has_changed64(bits, xc_double_of_float(result), to);
  return xc_has_changed32(ready, result, to);
}

XC_FUNCTION ulong xc_to_integer(ulong bits, int from, int to, int mode, uint* misfit) {
  if (from == XC_FLOAT64) return xc_real_to_integer64(bits, to, mode, misfit);
  if (xc_is_float(from)) {
    return xc_real_to_integer32(xc_widen_to_float((uint)bits, from), to, mode, misfit);
  }
  if (xc_bits(from) == 64 || xc_bits(to) == 64) {
    return xc_integer_to_integer64(xc_integer_of_bits64(bits, from), from, to, mode, misfit);
  }
  return xc_integer_to_integer32(xc_integer_of_bits32((uint)bits, from), from, to, mode, misfit);
}

// Takes the element in the low bits of a word that is otherwise zero, and gives it in the low bits
// of one. Sets a bit in `misfit` if the mode refuses the value.
XC_FUNCTION ulong xc_convert(ulong bits, int from, int to, int mode, uint* misfit) {
  if (from == to) return bits;
  bits = xc_own_bits(bits, from);
  if (to == XC_BOOL) {
    return xc_bits(from) == 64 ? xc_to_bool64(bits, from, mode, misfit)
                               : xc_to_bool32((uint)bits, from, mode, misfit);
  }
  if (to == XC_FLOAT64) {
    if (xc_is_float(from)) return xc_double_of_float(xc_widen_to_float((uint)bits, from));
    return xc_integer_to_real64(xc_integer_of_bits64(bits, from), from, to, mode, misfit);
  }
  if (xc_is_float(to)) {
    const uint ready = xc_ready_to_narrow(bits, from, to, mode, misfit);
    const uint code = xc_narrow_float(ready, to);
    if (mode == XC_MODE_EXACT) *misfit |= xc_has_rounded(bits, ready, code, from, to);
    return code;
  }

  return xc_own_bits(xc_to_integer(bits, from, to, mode, misfit), to);
}

// As xc_convert, in place, for two elements that may share an instruction.
XC_FUNCTION void xc_convert_pair(ulong* first, ulong* second, int from, int to, int mode,
                                 uint* misfit) {
#if XC_HAS_FLOAT8_PAIRS
  if (from == XC_FLOAT8_E4M3FN && to != from && to != XC_BOOL) {
    const uint halves = xc_float16_pair_of_e4m3((uint)(*first | *second << 8));
    *first = halves & 0xFFFFu;
    *second = halves >> 16;
    from = XC_FLOAT16;
  }
#endif
  if (from == to || !xc_has_pair_instruction(to)) {
    *first = xc_convert(*first, from, to, mode, misfit);
    *second = xc_convert(*second, from, to, mode, misfit);
    return;
  }
  const uint first_ready = xc_ready_to_narrow(*first, from, to, mode, misfit);
  const uint second_ready = xc_ready_to_narrow(*second, from, to, mode, misfit);
  const uint pair = xc_narrow_by_instruction(first_ready, second_ready, to);
  const uint first_code = pair & ((1u << xc_bits(to)) - 1);
  const uint second_code = pair >> xc_bits(to);
  if (mode == XC_MODE_EXACT) {
    *misfit |= xc_has_rounded(*first, first_ready, first_code, from, to) |
               xc_has_rounded(*second, second_ready, second_code, from, to);
  }
  *first = first_code;
  *second = second_code;
}

// By 1 to 31 places. Oclgrind cannot run the instruction that LLVM makes of the two shifts.
XC_FUNCTION uint xc_rotate(uint bits, uint turn) {
#ifdef __OPENCL_VERSION__
  return rotate(bits, turn);
#else
  return bits << turn | bits >> (32 - turn);
#endif
}
