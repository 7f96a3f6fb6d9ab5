// Just enough of C's lexical rules to read a signature, and to find the calls in a body.
#pragma once

#include <string_view>
#include <vector>

namespace crosscast::detail {

/// Words, numbers, literals in quotes, and other characters one by one. Each is a part of `text`.
/// Space and comments are left out. It takes any text.
std::vector<std::string_view> tokens_of(std::string_view text);

bool is_identifier(std::string_view token);

}  // namespace crosscast::detail
