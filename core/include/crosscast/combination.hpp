#pragma once

#include <string_view>
#include <variant>

#include "crosscast/detail/export.hpp"
#include "crosscast/function.hpp"

namespace crosscast {

/// The built-in ways in which two values make one. Integers wrap, and the last two give NaN if
/// either value is.
enum class Fold { sum, prod, min, max };

/// From its name. Throws Error for any other.
CROSSCAST_API Fold parse_fold(std::string_view name);

/// One of those, or an associative `T combine(T, T)`. Values go to T in the mode `checked`.
using Combination = std::variant<Fold, Function>;

}  // namespace crosscast
