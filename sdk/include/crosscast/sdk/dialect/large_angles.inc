// The sine and cosine of any float, with no double and no array. This continues elementary.inc,
// but only for scalars.

// 64 of the bits of floor(2^224 * 2/pi), which are numbered from the lowest.
XC_MATH ulong xc_word_of_two_over_pi(int number) {
  if (number == 0) return 0x3C439041FE5163ABUL;
  if (number == 1) return 0xF534DDC0DB629599UL;
  return number == 2 ? 0x4E441529FC2757D1UL : 0xA2F9836EUL;
}

XC_MATH ulong xc_bits_of_two_over_pi(int first) {
  return xc_word_of_two_over_pi(first / 64) >> first % 64 | xc_word_of_two_over_pi(first / 64 + 1)
                                                                << 1 << (63 - first % 64);
}

// Payne and Hanek's method, for the bits of a finite angle of 2^15 or more. The angle is a whole
// number times a power of two, so only 96 bits of 2/pi count: higher ones add whole turns, and
// lower ones too little to matter.
XC_MATH XcAngle xc_reduce_large_angle(uint bits) {
  const ulong significand = (bits & 0x7FFFFFU) | 0x800000U;
  const int first = 280 - (int)(bits >> 23);
  // Quadrants modulo 4, with 62 bits after the point.
  const ulong quadrants = significand * xc_bits_of_two_over_pi(first + 32) +
                          (significand * (uint)xc_bits_of_two_over_pi(first) >> 32);
  const ulong nearest = (quadrants + (1UL << 61)) >> 62;
  const long rest = (long)(quadrants - (nearest << 62));
  const float high = (float)rest;
  const float low = (float)(rest - (long)high);
  const XcAngle angle = {
      (uint)nearest,
      xc_fma(high, XC_HALF_PI, xc_fma(low, XC_HALF_PI, high * XC_HALF_PI_MIDDLE)) * 0x1p-62F};
  return angle;
}

XC_MATH XcAngle xc_reduce_angle(float x) {
  const float size = xc_magnitude(x);
  if (size >= XC_LARGE_ANGLE && size < INFINITY) return xc_reduce_large_angle(xc_float_bits(size));
  return xc_reduce_small_angle(x);
}

XC_MATH float xc_sin(float x) { return xc_sin_of_reduced(x, xc_reduce_angle(x)); }
XC_MATH float xc_cos(float x) { return xc_cos_of_reduced(xc_reduce_angle(x)); }
