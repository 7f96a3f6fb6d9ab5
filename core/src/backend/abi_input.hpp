// Reading and checking what a plugin hands to the host.
#pragma once

#include <algorithm>
#include <cstring>
#include <string>
#include <string_view>

#include "crosscast/error.hpp"
#include "values/names.hpp"

namespace crosscast::detail {

/// Copies a struct from a plugin that may have been built with fewer or more fields.
template <class Struct>
Struct read_abi_struct(const Struct* given) {
  Struct copy{};
  if (given != nullptr) std::memcpy(&copy, given, std::min(given->struct_size, sizeof(Struct)));
  return copy;
}

/// Refuses the plugin unless the condition holds.
inline void require(bool condition, std::string_view problem) {
  if (!condition) throw Error(ErrorCode::unavailable, std::string(problem));
}

using sdk::detail::text_or_empty;

inline std::string namespaced_name(const char* given) {
  const std::string name(text_or_empty(given));
  const std::size_t dot = name.find('.');
  require(dot != std::string::npos && dot > 0 && !name.ends_with('.') &&
              name.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789_.") == std::string::npos,
          "the name " + quote(name) + " is not of the form \"vendor.name\", in lower case");
  return name;
}

}  // namespace crosscast::detail
