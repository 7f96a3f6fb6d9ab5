#pragma once

#include <locale>
#include <sstream>
#include <string_view>

namespace crosscast::kit {

/// Source text, whose numbers do not depend on the program's locale.
class Text : public std::ostringstream {
 public:
  Text() { imbue(std::locale::classic()); }

  /// "rank" defines XC_RANK.
  template <class Value>
  void define(std::string_view name, const Value& value) {
    *this << "#define XC_";
    for (const char c : name) *this << static_cast<char>(c >= 'a' ? c - 'a' + 'A' : c);
    *this << ' ' << value << '\n';
  }
};

}  // namespace crosscast::kit
