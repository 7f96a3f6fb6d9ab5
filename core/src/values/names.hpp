// Matching the names that people type, and naming things back to them.
#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "crosscast/sdk/detail/text.hpp"

namespace crosscast::detail {

using sdk::detail::lower_case;

/// In double quotes, with control characters escaped and great length cut.
std::string quote(std::string_view text);

std::string join(std::span<const std::string> parts, std::string_view separator = ", ");

/// The known name that `name` is most likely a slip for, if any is close.
std::optional<std::string> nearest_name(std::string_view name, std::span<const std::string> known);

/// `unknown mode "saturat"; did you mean "saturate"?`, or with the list if none is close. It has
/// the list too if a short name is close, since a guess at one is often wrong.
std::string unknown_name(std::string_view what, std::string_view name,
                         std::span<const std::string> known);

/// The place of a name, in any letter case, among the known ones. Throws Error if it has none.
std::size_t index_of_name(std::string_view what, std::string_view name,
                          std::span<const std::string> known);

}  // namespace crosscast::detail
