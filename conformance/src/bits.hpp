// One element of any dtype, as a number.
#pragma once

#include <cstdint>
#include <string>

#include "crosscast/dtype.hpp"

namespace crosscast::conformance {

/// The element's bytes are its low ones. Only complex128 and a plugin's dtype need more than the
/// low word.
__extension__ using Bits = unsigned __int128;
static_assert(sizeof(Bits) == XC_MAX_ELEMENT_SIZE);

constexpr std::uint64_t low_word(Bits bits) { return static_cast<std::uint64_t>(bits); }

/// "65520 (0x477ff000)" for a real built-in dtype, and "0x18000" for any other.
std::string describe_bits(DType dtype, Bits bits);

}  // namespace crosscast::conformance
