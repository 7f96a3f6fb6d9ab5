#include "crosscast/formats/printable.hpp"

#include <array>
#include <bit>
#include <cstddef>
#include <optional>

namespace crosscast::formats {
namespace {

struct Character {
  char32_t code;
  std::size_t length;  ///< In bytes.
};

/// The character that `text` starts with, if it is well-formed UTF-8.
std::optional<Character> first_character(std::string_view text) {
  const auto lead = static_cast<unsigned char>(text.front());
  const auto length = static_cast<std::size_t>(std::countl_one(lead));
  if (length == 0) return Character{lead, 1};
  if (length == 1 || length > 4 || length > text.size()) return std::nullopt;

  char32_t code = lead & (0x7FU >> length);
  for (const char byte : text.substr(1, length - 1)) {
    if ((byte & 0xC0) != 0x80) return std::nullopt;
    code = code << 6 | (byte & 0x3F);
  }
  constexpr std::array<char32_t, 5> lowest_for_length{0, 0, 0x80, 0x800, 0x10000};
  const bool is_surrogate = code >= 0xD800 && code <= 0xDFFF;
  if (code < lowest_for_length[length] || code > 0x10FFFF || is_surrogate) return std::nullopt;
  return Character{code, length};
}

bool steers_terminal(char32_t code) {
  const bool is_control = code < 0x20 || (code >= 0x7F && code <= 0x9F);
  const bool moves_text = (code >= 0x2028 && code <= 0x202E) || (code >= 0x2066 && code <= 0x2069);
  return is_control || moves_text;
}

std::string hexadecimal(char32_t value, int digits) {
  std::string text;
  while (digits-- > 0) text += "0123456789abcdef"[(value >> (4 * digits)) & 0xF];
  return text;
}

}  // namespace

std::string printable(std::string_view text) {
  std::string result;
  while (!text.empty()) {
    const std::optional<Character> character = first_character(text);
    const std::size_t length = character ? character->length : 1;
    if (character && !steers_terminal(character->code)) {
      result += text.substr(0, length);
    } else if (character && length > 1) {
      result += "\\u" + hexadecimal(character->code, 4);
    } else {
      result += "\\x" + hexadecimal(static_cast<unsigned char>(text.front()), 2);
    }
    text.remove_prefix(length);
  }
  return result;
}

std::string in_quotes(std::string_view text) {
  constexpr std::size_t longest = 200;
  std::string escaped;
  for (const char byte : text.substr(0, longest)) {
    if (byte == '"' || byte == '\\') escaped += '\\';
    escaped += byte;
  }
  return '"' + printable(escaped) + (text.size() > longest ? "\"..." : "\"");
}

}  // namespace crosscast::formats
