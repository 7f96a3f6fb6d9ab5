// Written by scripts/fit_polynomials.py.

// e^x is 1 + x + x * x * this.
// From -0.3466 to 0.3466, the relative error is below 2^-28.2.
XC_MATH XcFloat xc_exp_polynomial(XcFloat x) {
  XcFloat sum = xc_fma(0x1.6a5258p-10F, x, 0x1.12396ep-7F);
  sum = xc_fma(sum, x, 0x1.5558aap-5F);
  sum = xc_fma(sum, x, 0x1.555492p-3F);
  sum = xc_fma(sum, x, 0x1.fffffcp-2F);
  return sum;
}

// 2^x is 1 + x * this.
// From -0.5 to 0.5, the relative error is below 2^-28.3.
XC_MATH XcFloat xc_exp2_polynomial(XcFloat x) {
  XcFloat sum = xc_fma(0x1.416b5p-13F, x, 0x1.5f082ep-10F);
  sum = xc_fma(sum, x, 0x1.3b2dep-7F);
  sum = xc_fma(sum, x, 0x1.c6af7cp-5F);
  sum = xc_fma(sum, x, 0x1.ebfbdcp-3F);
  sum = xc_fma(sum, x, 0x1.62e43p-1F);
  return sum;
}

// e^x - 1 is x + x * x * this.
// From -0.3466 to 0.3466, the relative error is below 2^-31.1.
XC_MATH XcFloat xc_expm1_polynomial(XcFloat x) {
  XcFloat sum = xc_fma(0x1.9e6ad4p-13F, x, 0x1.6d3a2ep-10F);
  sum = xc_fma(sum, x, 0x1.1112dcp-7F);
  sum = xc_fma(sum, x, 0x1.5554f8p-5F);
  sum = xc_fma(sum, x, 0x1.555554p-3F);
  sum = xc_fma(sum, x, 0x1p-1F);
  return sum;
}

// e^x - 1 is x + x * x * this, a little less closely.
// From -0.3466 to 0.3466, the relative error is below 2^-26.1.
XC_MATH XcFloat xc_short_expm1_polynomial(XcFloat x) {
  XcFloat sum = xc_fma(0x1.6b99e6p-10F, x, 0x1.122538p-7F);
  sum = xc_fma(sum, x, 0x1.5556f4p-5F);
  sum = xc_fma(sum, x, 0x1.5554b4p-3F);
  sum = xc_fma(sum, x, 0x1.fffffep-2F);
  return sum;
}

// log(1 + x) is x + x * x * this.
// From -0.2929 to 0.4143, the relative error is below 2^-24.9.
XC_MATH XcFloat xc_log_polynomial(XcFloat x) {
  XcFloat sum = xc_fma(0x1.65e20ap-4F, x, -0x1.250a66p-3F);
  sum = xc_fma(sum, x, 0x1.318132p-3F);
  sum = xc_fma(sum, x, -0x1.535b9cp-3F);
  sum = xc_fma(sum, x, 0x1.98d31cp-3F);
  sum = xc_fma(sum, x, -0x1.0004aap-2F);
  sum = xc_fma(sum, x, 0x1.5556f2p-2F);
  sum = xc_fma(sum, x, -0x1.fffffap-2F);
  return sum;
}

// sin(r) is r + r * x * this, where x is r * r.
// From 0 to 0.625, the relative error is below 2^-27.8.
XC_MATH XcFloat xc_sin_polynomial(XcFloat x) {
  XcFloat sum = xc_fma(-0x1.991bf4p-13F, x, 0x1.1106c6p-7F);
  sum = xc_fma(sum, x, -0x1.555544p-3F);
  return sum;
}

// cos(r) is 1 + x * this, where x is r * r.
// From 0 to 0.625, the relative error is below 2^-32.8.
XC_MATH XcFloat xc_cos_polynomial(XcFloat x) {
  XcFloat sum = xc_fma(0x1.99e244p-16F, x, -0x1.6c0c1cp-10F);
  sum = xc_fma(sum, x, 0x1.55554ap-5F);
  sum = xc_fma(sum, x, -0x1p-1F);
  return sum;
}

// 1 / (2 + x) is this.
// From -1 to 0, the relative error is below 2^-14.1.
XC_MATH XcFloat xc_tanh_polynomial(XcFloat x) {
  XcFloat sum = xc_fma(-0x1.9f2bf2p-4F, x, -0x1.899524p-4F);
  sum = xc_fma(sum, x, -0x1.158b96p-3F);
  sum = xc_fma(sum, x, 0x1.b9f97ep-4F);
  sum = xc_fma(sum, x, -0x1.0147cp-2F);
  sum = xc_fma(sum, x, 0x1p-1F);
  return sum;
}

// erf(x) is 1 - e^-(x + x * this).
// From 0 to 4, the relative error is below 2^-27.8.
XC_MATH XcFloat xc_erf_polynomial(XcFloat x) {
  XcFloat sum = xc_fma(-0x1.3affbcp-17F, x, 0x1.f288bep-14F);
  sum = xc_fma(sum, x, -0x1.4e290cp-11F);
  sum = xc_fma(sum, x, 0x1.b7448ep-10F);
  sum = xc_fma(sum, x, -0x1.637972p-13F);
  sum = xc_fma(sum, x, -0x1.39b7cap-6F);
  sum = xc_fma(sum, x, 0x1.a4f8c4p-4F);
  sum = xc_fma(sum, x, 0x1.45f3p-1F);
  sum = xc_fma(sum, x, 0x1.06eba8p-3F);
  return sum;
}
