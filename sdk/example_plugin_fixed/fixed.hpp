// The dtype toy.fixed: an int32 that counts steps of 2^-16. Its carrier is float64, which holds
// each of its values with bits to spare, so the host reaches every other dtype with one rounding.
#pragma once

#include <bit>
#include <crosscast/sdk/scalar_cast.hpp>
#include <cstdint>

namespace toy {

inline constexpr xc_dtype_info fixed_info{.name = "toy.fixed",
                                          .range = "-32768 to 32767.99998",
                                          .bits = 32,
                                          .alignment = 4,
                                          .carrier = XC_FLOAT64};

/// Each is a function for sdk::convert_elements: from the bits of one element to those of another.
inline crosscast::sdk::CastResult from_fixed(std::uint64_t bits, xc_mode /*mode*/) {
  return {std::bit_cast<std::uint64_t>(static_cast<std::int32_t>(bits) * 0x1p-16)};
}

/// Rounds to the nearest step, and to the even one on a tie. Out of range, and for NaN, the modes
/// mean what they do for int32.
inline crosscast::sdk::CastResult to_fixed(std::uint64_t bits, xc_mode mode) {
  namespace sdk = crosscast::sdk;
  sdk::ExactValue steps = sdk::decode(sdk::format_of(XC_FLOAT64), bits);
  steps.exponent += 16;
  if (mode != XC_MODE_EXACT) steps = sdk::nearest_integer(steps);
  return sdk::encode(steps, sdk::format_of(XC_INT32), mode);
}

}  // namespace toy
