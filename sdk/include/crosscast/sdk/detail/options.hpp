#pragma once

#include <optional>
#include <string>

#include "crosscast/sdk/plugin.hpp"

namespace crosscast::sdk::detail {

/// Throws unless the option is absent, true or false.
inline std::optional<bool> flag_option(const Host& host, const char* name) {
  const std::optional<std::string> text = host.option(name);
  if (!text) return std::nullopt;
  if (text == "true" || text == "false") return text == "true";
  throw Failure(XC_INVALID_ARGUMENT,
                "the option \"" + std::string(name) + "\" must be true or false");
}

}  // namespace crosscast::sdk::detail
