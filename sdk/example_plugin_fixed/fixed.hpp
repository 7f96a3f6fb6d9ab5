// The dtype toy.fixed: an int32 that counts steps of 2^-16. Its carrier is float64, which holds
// each of its values with bits to spare, so the host reaches every other dtype with one rounding.
#pragma once

#include <crosscast/abi_conformance.h>

#include <array>
#include <bit>
#include <crosscast/sdk/scalar_cast.hpp>
#include <cstdint>
#include <limits>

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

constexpr xc_known_value known(double value, std::uint32_t bits, xc_fit fit) {
  return {sizeof(xc_known_value), fixed_info.name, value, {bits, 0}, fit};
}

/// What the conformance suite cannot work out by itself: the meaning of the bits, the way of
/// rounding, and where exactly the range ends.
inline constexpr std::array known_values{
    known(1, 0x0001'0000, XC_FIT_EXACT),
    known(-1.5, 0xFFFE'8000, XC_FIT_EXACT),
    known(-32768, 0x8000'0000, XC_FIT_EXACT),
    known(0x1.8p-16, 2, XC_FIT_ROUNDED),  // A tie goes to the even step, up or down.
    known(0x2.8p-16, 2, XC_FIT_ROUNDED),
    known(32768, 0x7FFF'FFFF, XC_FIT_OUT_OF_RANGE),
    known(std::numeric_limits<double>::quiet_NaN(), 0, XC_FIT_OUT_OF_RANGE)};

}  // namespace toy
