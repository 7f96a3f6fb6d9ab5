// Small things about text, none of which depends on the locale.
#pragma once

#include <cstdint>
#include <iterator>
#include <locale>
#include <sstream>
#include <string>
#include <string_view>
#include <vector>

namespace crosscast::sdk::detail {

inline std::string_view text_or_empty(const char* text) { return text != nullptr ? text : ""; }

/// Only the letters of ASCII change.
inline std::string lower_case(std::string_view text) {
  std::string lower(text);
  for (char& c : lower) {
    if (c >= 'A' && c <= 'Z') c = static_cast<char>(c - 'A' + 'a');
  }
  return lower;
}

inline std::vector<std::string> words_of(std::string_view text) {
  std::istringstream stream{std::string(text)};
  stream.imbue(std::locale::classic());
  stream.exceptions(std::ios::badbit);  // It would otherwise swallow std::bad_alloc.
  return {std::istream_iterator<std::string>(stream), {}};
}

/// The hash FNV-1a, by Fowler, Noll and Vo. The seeds of stochastic rounding in files depend on it.
constexpr std::uint64_t fnv1a(std::string_view bytes) {
  std::uint64_t hash = 0xCBF2'9CE4'8422'2325;
  for (const char byte : bytes) hash = (hash ^ static_cast<unsigned char>(byte)) * 0x100'0000'01B3;
  return hash;
}

}  // namespace crosscast::sdk::detail
