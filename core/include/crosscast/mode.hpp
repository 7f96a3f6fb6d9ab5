#pragma once

#include <array>
#include <iosfwd>
#include <string_view>

#include "crosscast/abi.h"
#include "crosscast/detail/export.hpp"

namespace crosscast {

/// What a conversion does with a value that the destination cannot hold. See docs/numerics.md.
enum class Mode : xc_mode {
  checked = XC_MODE_CHECKED,     ///< Rounds, and fails if the result is out of range.
  exact = XC_MODE_EXACT,         ///< Fails if the value would change.
  saturate = XC_MODE_SATURATE,   ///< Rounds, and stops at the nearest finite value.
  unchecked = XC_MODE_UNCHECKED  ///< Integers wrap, and floats overflow to infinity.
};

/// From the strictest to the most lenient.
inline constexpr std::array<Mode, 4> all_modes{Mode::exact, Mode::checked, Mode::saturate,
                                               Mode::unchecked};

/// Takes a mode's name in any letter case. Throws Error for anything else.
CROSSCAST_API Mode parse_mode(std::string_view name);
/// Its name, such as "checked".
CROSSCAST_API std::string_view to_string(Mode mode);
/// Prints its name.
CROSSCAST_API std::ostream& operator<<(std::ostream& out, Mode mode);

}  // namespace crosscast
