// The float32 functions that give the same bits on every device, on scalars.
#pragma once

#include <cmath>

#include "crosscast/sdk/dialect/primitives.hpp"
#include "crosscast/sdk/operation_rows.hpp"

namespace crosscast::dialect::detail {

#define XC_MATH inline
using XcFloat = float;
using XcBits = uint;

inline float xc_as_float(uint bits) { return primitives::bit_cast<float>(bits); }
inline uint xc_float_bits(float x) { return primitives::bit_cast<uint>(x); }
inline float xc_signed_value(uint bits) { return static_cast<float>(static_cast<int>(bits)); }
inline float xc_fma(float a, float b, float c) { return primitives::fma(a, b, c); }
inline float xc_at_most(float x, float limit) { return limit < x ? limit : x; }
inline float xc_at_least(float x, float limit) { return limit > x ? limit : x; }
template <class T>
inline T xc_select(bool condition, T yes, T no) {
  return condition ? yes : no;
}

// clang-format off
#include "crosscast/sdk/dialect/polynomials.inc"
#include "crosscast/sdk/dialect/elementary.inc"
#include "crosscast/sdk/dialect/large_angles.inc"
// clang-format on
#undef XC_MATH

}  // namespace crosscast::dialect::detail

namespace crosscast::dialect::elementary {

#define CROSSCAST_ELEMENTARY(name) \
  inline float name(float x) { return detail::xc_##name(x); }
CROSSCAST_DETAIL_REPRODUCIBLE(CROSSCAST_ELEMENTARY)
#undef CROSSCAST_ELEMENTARY

#ifdef __CUDA_ARCH__
/// CUDA's own reduces a large angle in double.
inline float tan(float x) {
  const detail::XcAngle angle = detail::xc_reduce_angle(x);
  return detail::xc_sin_of_reduced(x, angle) / detail::xc_cos_of_reduced(angle);
}
#endif

}  // namespace crosscast::dialect::elementary
