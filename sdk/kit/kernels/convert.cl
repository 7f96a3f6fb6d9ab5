// One element from any dtype to any other, by the rules of docs/numerics.md.

XC_FUNCTION ulong xc_convert_float(uint real, int to, int mode, uint* misfit) {
  if (to == XC_FLOAT32) return real;
  if (to == XC_FLOAT64) return xc_double_of_float(real);
  if (!xc_is_float(to)) {
    if (xc_bits(to) == 64) return xc_real_to_integer64(xc_double_of_float(real), to, mode, misfit);
    return xc_real_to_integer32(real, to, mode, misfit);
  }
  const uint code = xc_narrow_float(xc_limit32(real, to, mode, misfit), to);
  if (mode == XC_MODE_EXACT) *misfit |= xc_has_changed32(real, xc_widen_to_float(code, to));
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
    *misfit |= xc_has_changed64(real, xc_double_of_float(xc_widen_to_float(code, to)));
  }
  return code;
}

// Takes the element in the low bits of a word that is otherwise zero, and gives it in the low bits
// of one. Sets a bit in `misfit` if the mode refuses the value.
XC_FUNCTION ulong xc_convert(ulong bits, int from, int to, int mode, uint* misfit) {
  if (from == to) return bits;
  if (to == XC_BOOL) {
    if (xc_bits(from) == 64) return xc_to_bool64(bits, from, mode, misfit);
    return xc_to_bool32((uint)bits, from, mode, misfit);
  }
  if (from == XC_FLOAT64) return xc_convert_double(bits, to, mode, misfit);
  if (xc_is_float(from)) {
    return xc_convert_float(xc_widen_to_float((uint)bits, from), to, mode, misfit);
  }
  if (xc_bits(from) == 64 || xc_bits(to) == 64) {
    const ulong value = xc_integer_of_bits64(bits, from);
    if (!xc_is_float(to)) return xc_integer_to_integer64(value, from, to, mode, misfit);
    return xc_convert_double(xc_integer_to_real64(value, from, to, mode, misfit), to, mode, misfit);
  }
  const uint value = xc_integer_of_bits32((uint)bits, from);
  if (!xc_is_float(to)) return xc_integer_to_integer32(value, from, to, mode, misfit);
  return xc_convert_float(xc_integer_to_real32(value, from, to, mode, misfit), to, mode, misfit);
}
