// Just enough of C's lexical rules to read a signature, and to find the calls in a body.
#pragma once

#include <span>
#include <string_view>
#include <vector>

namespace crosscast::detail {

using Tokens = std::span<const std::string_view>;

/// Words, numbers, literals in quotes, and other characters one by one. Each is a part of `text`.
/// Space and comments are left out. It takes any text.
std::vector<std::string_view> tokens_of(std::string_view text);

bool is_identifier(std::string_view token);

/// The items of a list, which comes without its parentheses. A comma between brackets, as in
/// `Pair<int, 2>`, separates none.
std::vector<Tokens> split_list(Tokens list);

}  // namespace crosscast::detail
