#pragma once

#include <string>
#include <string_view>

namespace crosscast::detail {

/// Decodes a text file that starts with an ASCII character, as editors save one: UTF-8, UTF-16 or
/// UTF-32, with or without a byte-order mark. Throws Error if it is none of them.
std::string to_utf8(std::string_view bytes);

}  // namespace crosscast::detail
