#pragma once

#include <string>
#include <string_view>

#include "crosscast/detail/wording.hpp"

namespace crosscast::detail {

/// Throws Error: "cannot `action`: `reason`".
[[noreturn]] inline void refuse(std::string_view action, const Wording& reason) {
  throw Worded<>(ErrorCode::invalid_argument, "cannot " + std::string(action) + ": " + reason);
}

}  // namespace crosscast::detail
