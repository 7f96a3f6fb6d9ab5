#pragma once

#include <string>

#include "json/json.hpp"

namespace crosscast::detail {

/// The text may have comments. Throws Error if it is not valid, is nested too deeply, or has a key
/// twice in one object, in any letter case.
json::Sorted parse_config_json(const std::string& text);

}  // namespace crosscast::detail
