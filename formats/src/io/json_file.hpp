// The JSON that lies beside a model's weights, or inside their metadata, as Python writes it.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>

#include "json/json.hpp"

namespace crosscast::formats {

using Json = json::Sorted;

/// Throws Error, about `file`, unless the text is an object within the limits. It may have Python's
/// Infinity and NaN, which become strings that `print_json` turns back.
Json parse_json(std::string_view text, const std::filesystem::path& file);
Json read_json(const std::filesystem::path& file);
std::string print_json(const Json& value, int indent = -1);

/// Null if `object` has no such member, or is no object.
const Json& member_of(const Json& object, std::string_view key);

}  // namespace crosscast::formats
