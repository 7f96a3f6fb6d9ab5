// One element from any dtype to any other, by the rules of docs/numerics.md.

XC_FUNCTION ulong xc_convert_float(uint real, int to, int mode, uint* misfit) {
  if (to == XC_FLOAT32) return real;
  if (!xc_is_float(to)) return xc_real_to_integer32(real, to, mode, misfit);
  const uint code = xc_narrow_float(xc_limit32(real, to, mode, misfit), to);
  if (mode == XC_MODE_EXACT) *misfit |= xc_has_changed32(real, xc_widen_to_float(code, to), to);
  return code;
}

XC_FUNCTION ulong xc_convert_double(ulong real, int to, int mode, uint* misfit) {
  if (to == XC_FLOAT64) return real;
  if (!xc_is_float(to)) return xc_real_to_integer64(real, to, mode, misfit);
  ulong limited = xc_limit64(real, to, mode, misfit);
  // 13 bits are two more than float16 has, and few enough that every value which bfloat16 does not
  // round to zero is exact as a float32, subnormal or not.
  if (to != XC_FLOAT32) limited = xc_fold_low_bits64(limited, 53 - 13);
  const uint code = xc_narrow_float(xc_float_of_double(limited), to);
  if (mode == XC_MODE_EXACT) {
    *misfit |= xc_has_changed64(real, xc_double_of_float(xc_widen_to_float(code, to)), to);
  }
  return code;
}

// Takes the element in the low bits of a word that is otherwise zero, and gives it in the low bits
// of one. Sets a bit in `misfit` if the mode refuses the value.
XC_FUNCTION ulong xc_convert(ulong bits, int from, int to, int mode, uint* misfit) {
  if (from == to) return bits;
  const int is_wide = xc_bits(from) == 64 || xc_bits(to) == 64;
  if (to == XC_BOOL) {
    return is_wide ? xc_to_bool64(bits, from, mode, misfit)
                   : xc_to_bool32((uint)bits, from, mode, misfit);
  }

  ulong real = bits;
  if (xc_is_float(from)) {
    if (from != XC_FLOAT64) real = xc_widen_to_float((uint)bits, from);
    if (from != XC_FLOAT64 && is_wide) real = xc_double_of_float((uint)real);
  } else if (is_wide) {
    const ulong value = xc_integer_of_bits64(bits, from);
    if (!xc_is_float(to)) return xc_integer_to_integer64(value, from, to, mode, misfit);
    real = xc_integer_to_real64(value, from, to, mode, misfit);
  } else {
    const uint value = xc_integer_of_bits32((uint)bits, from);
    if (!xc_is_float(to)) return xc_integer_to_integer32(value, from, to, mode, misfit);
    real = xc_integer_to_real32(value, from, to, mode, misfit);
  }
  return is_wide ? xc_convert_double(real, to, mode, misfit)
                 : xc_convert_float((uint)real, to, mode, misfit);
}
