// Names come from files that anyone may have written, so they never reach a terminal as they are.
#pragma once

#include <string>
#include <string_view>

namespace crosscast::formats {

/// Valid UTF-8 on one line: control characters, marks that reorder text and stray bytes become
/// escapes such as \x1b and \u202e.
std::string printable(std::string_view text);

/// As `printable`, in double quotes, and cut short if it is too long for a message.
std::string in_quotes(std::string_view text);

}  // namespace crosscast::formats
