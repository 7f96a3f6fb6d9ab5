// NumPy's longdouble is no dtype, so no device converts it. It is narrowed here, by the same rules.
#pragma once

#include <cstddef>
#include <functional>
#include <optional>
#include <span>

#include "crosscast/dtype.hpp"
#include "crosscast/mode.hpp"
#include "crosscast/rounding.hpp"
#include "work/misfit.hpp"

namespace crosscast::formats {

/// Rounds each long double in `values` once, to a built-in dtype, and packs the results at the
/// front of the same bytes. Stops at the first value that does not fit, and returns it. A
/// stochastic rounding needs `index_of`, which gives each value's index in its tensor.
std::optional<Misfit> narrow_long_doubles(
    std::span<std::byte> values, DType dtype, Mode mode, const Rounding& rounding = {},
    const std::function<std::int64_t(std::int64_t)>& index_of = {});

/// The same, to float64s that convert to any narrower type as the long doubles would. It never
/// fails.
void round_long_doubles_to_odd(std::span<std::byte> values);

}  // namespace crosscast::formats
