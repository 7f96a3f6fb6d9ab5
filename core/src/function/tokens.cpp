#include "function/tokens.hpp"

#include <algorithm>

namespace crosscast::detail {
namespace {

bool is_digit(char c) { return c >= '0' && c <= '9'; }

bool is_word_character(char c) {
  return is_digit(c) || c == '_' || (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z');
}

/// The length up to and with `ending`, or of all the text if that never comes.
std::size_t through(std::string_view text, std::string_view ending, std::size_t from) {
  const std::size_t found = text.find(ending, from);
  return found == std::string_view::npos ? text.size() : found + ending.size();
}

std::size_t length_of_space(std::string_view text) {
  if (text.starts_with("//")) return through(text, "\n", 2);
  if (text.starts_with("/*")) return through(text, "*/", 2);
  return std::min(text.find_first_not_of(" \t\n\v\f\r"), text.size());
}

std::size_t length_of_token(std::string_view text) {
  const char first = text.front();
  if (is_word_character(first))
    return std::ranges::find_if_not(text, is_word_character) - text.begin();
  if (first != '"' && first != '\'') return 1;
  std::size_t end = 1;
  while (end < text.size() && text[end] != first && text[end] != '\n')
    end += text[end] == '\\' ? 2 : 1;
  return std::min(end + 1, text.size());
}

}  // namespace

std::vector<std::string_view> tokens_of(std::string_view text) {
  std::vector<std::string_view> tokens;
  while (!text.empty()) {
    std::size_t length = length_of_space(text);
    if (length == 0) {
      length = length_of_token(text);
      tokens.push_back(text.substr(0, length));
    }
    text.remove_prefix(length);
  }
  return tokens;
}

bool is_identifier(std::string_view token) {
  return !token.empty() && !is_digit(token.front()) &&
         std::ranges::all_of(token, is_word_character);
}

std::vector<Tokens> split_list(Tokens list) {
  std::vector<Tokens> items;
  if (list.empty()) return items;
  auto item = list.begin();
  int depth = 0;
  for (auto token = list.begin(); token != list.end(); ++token) {
    if (*token == "<" || *token == "(") ++depth;
    if ((*token == ">" || *token == ")") && depth > 0) --depth;
    if (*token == "," && depth == 0) {
      items.emplace_back(item, token);
      item = token + 1;
    }
  }
  items.emplace_back(item, list.end());
  return items;
}

}  // namespace crosscast::detail
