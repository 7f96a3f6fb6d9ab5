/// @file
/// Names come from files that anyone may have written, so they never reach a terminal as they are.
#pragma once

#include <functional>
#include <string>
#include <string_view>

#include "crosscast/detail/export.hpp"

namespace crosscast::formats {

/// Valid UTF-8 on one line: control characters, marks that reorder text and stray bytes become
/// escapes such as `\x1b` and `\u202e`.
CROSSCAST_API std::string printable(std::string_view text);

/// As `printable`, in double quotes, and cut short if it is too long for a message.
CROSSCAST_API std::string in_quotes(std::string_view text);

}  // namespace crosscast::formats

namespace crosscast::detail {

/// `"a", "b", "c" and 7 more`, for the names that `name_of` gives for some items.
template <class Items, class NameOf = std::identity>
std::string some_names(const Items& items, const NameOf& name_of = {}) {
  constexpr std::size_t shown = 3;
  std::string names;
  for (std::size_t k = 0; k < shown && k < items.size(); ++k)
    names.append(k > 0 ? ", " : "").append(formats::in_quotes(std::invoke(name_of, items[k])));
  return items.size() > shown ? names + " and " + std::to_string(items.size() - shown) + " more"
                              : names;
}

}  // namespace crosscast::detail
