// NumPy's longdouble is no dtype, so no device converts it. It is narrowed here, by the same rules.
#pragma once

#include <cstddef>
#include <optional>
#include <span>

#include "crosscast/dtype.hpp"
#include "crosscast/mode.hpp"
#include "misfit.hpp"

namespace crosscast::formats {

/// Rounds each long double in `values` once, to a built-in dtype, and packs the results at the
/// front of the same bytes. Stops at the first value that does not fit, and returns it.
std::optional<Misfit> narrow_long_doubles(std::span<std::byte> values, DType dtype, Mode mode);

/// The same, to float64s that convert to any narrower type as the long doubles would. It never
/// fails.
void round_long_doubles_to_odd(std::span<std::byte> values);

}  // namespace crosscast::formats
