// More float32 functions, each a few steps from the elementary ones. They are quicker than SLEEF's,
// and divide, so they are not for every device.
//
// Each gives NaN for what is rare and awkward, and its loop then asks the scalar definition.
#include "simd/targets.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "crosscast/sdk/dialect.hpp"
#include "simd/loops.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "simd/composed_loops.cpp"
#include <hwy/foreach_target.h>

#include "simd/turn-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace crosscast::cpu::HWY_NAMESPACE {
namespace {
#if HWY_NATIVE_FMA

HWY_INLINE XcFloat only_below(XcFloat size, float limit, XcFloat value) {
  return xc_select(size < limit, value, NAN);
}

HWY_INLINE XcFloat log10(XcFloat x) {
  constexpr float log10_e = 0x1.bcb7b2p-2F;
  constexpr float log10_e_low = -0x1.5b235ep-27F;
  constexpr float log10_2 = 0x1.344136p-2F;
  constexpr float log10_2_low = -0x1.ec10cp-27F;
  const auto [scaled, f] = xc_log_parts(x);
  const XcFloat n = scaled * 0x1p-23F;
  const XcFloat rest =
      xc_fma(xc_fma(xc_log_polynomial(f), f * log10_e, log10_e_low), f, n * log10_2_low);
  return xc_log_or_special(x, xc_fma(n, log10_2, xc_fma(f, log10_e, rest)));
}

HWY_INLINE XcFloat sinh(XcFloat x) {
  const XcFloat size = xc_magnitude(x);
  const XcFloat t = xc_expm1(size);
  return only_below(size, 88, xc_with_sign_of((t + t / (t + 1.F)) * 0.5F, x));
}

HWY_INLINE XcFloat cosh(XcFloat x) {
  const XcFloat size = xc_magnitude(x);
  const XcFloat power = xc_exp(size);
  return only_below(size, 80, xc_fma(power, 0.5F, 0.5F / power));
}

HWY_INLINE XcFloat asinh(XcFloat x) {
  const XcFloat size = xc_magnitude(x);
  const XcFloat excess = xc_fma(size, size / (1.F + square_root(xc_fma(size, size, 1.F))), size);
  return only_below(size, 0x1p60F, xc_with_sign_of(xc_log1p(excess), x));
}

HWY_INLINE XcFloat atanh(XcFloat x) {
  const XcFloat size = xc_magnitude(x);
  return only_below(size, 1, xc_with_sign_of(xc_log1p((size + size) / (1.F - size)) * 0.5F, x));
}

/// A third of a float's bits, with the bias put back, is within 4% of its cube root. One of
/// Halley's steps and one of Newton's do the rest.
HWY_INLINE XcFloat cbrt(XcFloat x) {
  const XcFloat size = xc_magnitude(x);
  const XcFloat third =
      xc_fma(xc_signed_value(xc_float_bits(size)), 0x1p-8F / 3, 0x1p23F + 0x2A5137);
  XcFloat root = xc_as_float(xc_float_bits(third) << 8);
  const XcFloat cube = root * root * root;
  root = root * (xc_fma(2.F, size, cube) / xc_fma(2.F, cube, size));
  const XcFloat square = root * root;
  root = root - xc_fma(square, root, -size) / (square * 3.F);
  const XcFloat value =
      xc_select(0x1p-100F < size, xc_with_sign_of(root, x), xc_select(size == 0.F, x, NAN));
  return only_below(size, 0x1p120F, value);
}

/// 2^(y * log2|x|). The logarithm needs some 30 bits, so it is the sum of a float and a small rest.
/// With s = f / (2 + f), log(1 + f) is 2 * (s + s^3 / 3 + s^5 / 5 + ...).
HWY_INLINE XcFloat pow(XcFloat x, XcFloat y) {
  const XcFloat size = xc_magnitude(x);
  const auto [scaled, f] = xc_log_parts(size);
  const XcFloat n = scaled * 0x1p-23F;
  const XcFloat reciprocal = 1.F / (f + 2.F);
  const XcFloat s = f * reciprocal;
  const XcFloat s_rest = xc_fma(-s, f, xc_fma(s, -2.F, f)) * reciprocal;
  const XcFloat square = s * s;
  XcFloat series = xc_fma(square, 1.F / 11, 1.F / 9);
  series = xc_fma(xc_fma(xc_fma(series, square, 1.F / 7), square, 1.F / 5), square, 1.F / 3);
  const XcFloat small_terms = xc_fma(xc_fma(series, s, s_rest), square, s_rest);

  const XcFloat logarithm = xc_fma(s, 2 * XC_LOG2_E, n);
  const XcFloat rest =
      xc_fma(small_terms, 2 * XC_LOG2_E,
             xc_fma(s, 2 * XC_LOG2_E_LOW, xc_fma(s, 2 * XC_LOG2_E, n - logarithm)));
  const XcFloat exponent = y * (logarithm + rest);
  const XcFloat rounded = exponent + (XC_ROUNDER + 254.F);
  const XcFloat r = xc_fma(y, rest, xc_fma(y, logarithm, (XC_ROUNDER + 254.F) - rounded));
  const XcFloat power = xc_scale(xc_fma(xc_exp2_polynomial(r), r, 1.F), xc_float_bits(rounded));

  const XcFloat whole = y + XC_ROUNDER;
  const XcFloat with_sign = xc_as_float(xc_float_bits(power) | xc_float_bits(whole) << 31);
  const XcFloat of_negative = xc_select(whole - XC_ROUNDER == y, with_sign, NAN);
  const XcFloat of_zero =
      xc_select(0.F < y, xc_select(xc_float_bits(x) == 0U, 0.F, XcFloat(NAN)), NAN);
  const XcFloat value = xc_select(0.F < x, power, xc_select(x < 0.F, of_negative, NAN));
  const XcFloat largest = xc_at_least(
      xc_at_least(xc_magnitude(exponent), xc_magnitude(y) * 0x1p-14F), size * 0x1p-120F);
  return xc_select(x == 0.F, of_zero, only_below(largest, 240, value));
}

HWY_INLINE XcFloat turn_at(const float* values) {
  XcFloat turn;
  CROSSCAST_FOR_EACH_VECTOR turn.vectors[k] = hn::LoadU(float_lanes, values + k * vector_length);
  return turn;
}

template <class Row, auto Function, class... Floats>
HWY_NOINLINE HWY_FLATTEN void compute_turn(float* results, const Floats*... arguments) {
  const XcFloat values = Function(turn_at(arguments)...);
  auto sum = hn::Zero(float_lanes);
  CROSSCAST_FOR_EACH_VECTOR {
    hn::StoreU(values.vectors[k], float_lanes, results + k * vector_length);
    sum = sum + values.vectors[k];
  }
  if (HWY_LIKELY(hn::AllFalse(float_lanes, hn::IsNaN(sum)))) return;
  for (std::int64_t i = 0; i < turn_length; ++i) {
    if (std::isnan(results[i])) results[i] = Row::define(arguments[i]...);
  }
}

template <class Row, auto Function, std::size_t... Numbers>
void loop(std::int64_t count, void* const* arguments, void* output) {
  const std::array columns{static_cast<const float*>(arguments[Numbers])...};
  auto* results = static_cast<float*>(output);
  std::int64_t done = 0;
  for (; done + turn_length <= count; done += turn_length)
    compute_turn<Row, Function>(results + done, columns[Numbers] + done...);
  if (done == count) return;

  std::array<std::array<float, turn_length>, sizeof...(Numbers)> padded;
  (padded[Numbers].fill(0.5F), ...);
  (std::copy_n(columns[Numbers] + done, count - done, padded[Numbers].data()), ...);
  std::array<float, turn_length> last;
  compute_turn<Row, Function>(last.data(), padded[Numbers].data()...);
  std::copy_n(last.data(), count - done, results + done);
}

xc_host_loop find_composed(std::string_view operation) {
  namespace rows = dialect::rows;
  if (operation == "log10") return &loop<rows::log10, log10, 0>;
  if (operation == "sinh") return &loop<rows::sinh, sinh, 0>;
  if (operation == "cosh") return &loop<rows::cosh, cosh, 0>;
  if (operation == "asinh") return &loop<rows::asinh, asinh, 0>;
  if (operation == "atanh") return &loop<rows::atanh, atanh, 0>;
  if (operation == "cbrt") return &loop<rows::cbrt, cbrt, 0>;
  return operation == "pow" ? &loop<rows::pow, pow, 0, 1> : nullptr;
}

#else
xc_host_loop find_composed(std::string_view /*operation*/) { return nullptr; }
#endif
}  // namespace
}  // namespace crosscast::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace crosscast::cpu {

xc_host_loop find_composed_loop(std::int64_t target, std::string_view operation) {
  return CROSSCAST_FOR_TARGET(target, find_composed)(operation);
}

}  // namespace crosscast::cpu
#endif
