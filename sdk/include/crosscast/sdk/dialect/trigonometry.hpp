// The sine, cosine and tangent of a float, with no double and no array.
#pragma once

#include "crosscast/sdk/dialect/primitives.hpp"

namespace crosscast::dialect::trigonometry {

using primitives::bit_cast, primitives::fabs, primitives::fma, primitives::rint;

// The three parts add up to pi/2, to within 2^-75.
inline constexpr float half_pi_high = 0x1.921fb6p0F;
inline constexpr float half_pi_middle = -0x1.777a5cp-25F;
inline constexpr float half_pi_low = -0x1.ee59dap-50F;

/// An angle of `quadrant * pi/2 + rest`, where the rest is within about pi/4 of zero.
struct ReducedAngle {
  int quadrant;
  float rest;
};

/// The 64 bits of floor(2^224 * 2/pi) that start `first` bits above its lowest.
inline ulong bits_of_two_over_pi(int first) {
  const auto word = [](int number) -> ulong {
    return number == 0   ? 0x3C43'9041'FE51'63AB
           : number == 1 ? 0xF534'DDC0'DB62'9599
           : number == 2 ? 0x4E44'1529'FC27'57D1
                         : 0xA2F9'836E;
  };
  return word(first / 64) >> first % 64 | word(first / 64 + 1) << 1 << (63 - first % 64);
}

/// Payne and Hanek's method, for a finite angle of 2^15 or more. The angle is a whole number times
/// a power of two, so only 96 bits of 2/pi count: higher ones add whole turns, and lower ones too
/// little to matter.
inline ReducedAngle reduce_large(float angle) {
  const auto bits = bit_cast<uint>(angle);
  const ulong significand = (bits & 0x7F'FFFFU) | 0x80'0000U;
  const int first = 280 - static_cast<int>(bits >> 23);
  // Quadrants modulo 4, with 62 bits after the point.
  const ulong quadrants = significand * bits_of_two_over_pi(first + 32) +
                          (significand * static_cast<uint>(bits_of_two_over_pi(first)) >> 32);
  const ulong nearest = (quadrants + (1UL << 61)) >> 62;
  const auto rest = static_cast<long>(quadrants - (nearest << 62));
  const auto high = static_cast<float>(rest);
  const auto low = static_cast<float>(rest - static_cast<long>(high));
  return {static_cast<int>(nearest),
          fma(high, half_pi_high, fma(low, half_pi_high, high * half_pi_middle)) * 0x1p-62F};
}

/// For an angle that is not negative. If it is not finite, the rest is NaN.
inline ReducedAngle reduce(float angle) {
  if (!(angle <= FLT_MAX)) return {0, NAN};
  if (angle >= 0x1p15F) return reduce_large(angle);
  const float nearest = rint(angle * (1 / half_pi_high));
  const float rest = fma(-nearest, half_pi_middle, fma(-nearest, half_pi_high, angle));
  return {static_cast<int>(nearest), fma(-nearest, half_pi_low, rest)};
}

// Taylor's series, which up to pi/4 leave out less than a twentieth of an ULP.

inline float small_sine(float x) {
  const float square = x * x;
  const float tail = fma(fma(1.F / 362'880, square, -1.F / 5040), square, 1.F / 120);
  return fma(fma(tail, square, -1.F / 6) * square, x, x);
}

inline float small_cosine(float x) {
  const float square = x * x;
  const float tail = fma(fma(-1.F / 3'628'800, square, 1.F / 40'320), square, -1.F / 720);
  return fma(fma(fma(tail, square, 1.F / 24), square, -0.5F), square, 1.F);
}

inline float sine_of(int quadrant, float rest) {
  const float value = (quadrant & 1) != 0 ? small_cosine(rest) : small_sine(rest);
  return (quadrant & 2) != 0 ? -value : value;
}

/// An odd function's value at x, from that at |x|.
inline float odd_extension(float x, float value) { return bit_cast<int>(x) < 0 ? -value : value; }

inline float sin(float x) {
  const ReducedAngle angle = reduce(fabs(x));
  return odd_extension(x, sine_of(angle.quadrant, angle.rest));
}

inline float cos(float x) {
  const ReducedAngle angle = reduce(fabs(x));
  return sine_of(angle.quadrant + 1, angle.rest);
}

inline float tan(float x) {
  const ReducedAngle angle = reduce(fabs(x));
  return odd_extension(
      x, sine_of(angle.quadrant, angle.rest) / sine_of(angle.quadrant + 1, angle.rest));
}

}  // namespace crosscast::dialect::trigonometry
