#include "io/json_file.hpp"

#include <algorithm>
#include <array>
#include <cstdint>

#include "io/file_error.hpp"
#include "io/input_file.hpp"

namespace crosscast::formats {
namespace {

constexpr std::int64_t most_bytes = 32 << 20;
constexpr int most_values = 500'000;
constexpr int most_levels = 64;

constexpr std::array<std::string_view, 3> not_finite{"-Infinity", "Infinity", "NaN"};

/// A string that starts with a NUL, which no setting does.
std::string stand_in_for(std::string_view word) { return "\"\\u0000" + std::string(word) + '"'; }

[[noreturn]] void refuse(const std::filesystem::path& file, const std::string& limit) {
  fail(ErrorCode::file_format, file, "its JSON passes the limit of " + limit);
}

/// The text in strict JSON. It also holds it to the limits, before any tree is built.
std::string made_strict(std::string_view text, const std::filesystem::path& file) {
  std::string strict;
  strict.reserve(text.size());
  int values = 0;
  int level = 0;
  while (!text.empty()) {
    std::size_t length = 1;
    const char first = text.front();
    if (first == '"') {
      while (length < text.size() && text[length] != '"') length += text[length] == '\\' ? 2 : 1;
      length = std::min(length + 1, text.size());
    } else if (first == ']' || first == '}') {
      --level;
    } else if (first == '[' || first == '{' || first == ',') {
      if (first != ',' && ++level > most_levels) refuse(file, "64 levels");
      if (++values > most_values) refuse(file, "500,000 values");
    }
    const auto* word = std::ranges::find_if(
        not_finite, [&](std::string_view each) { return text.starts_with(each); });
    if (word == not_finite.end()) {
      strict += text.substr(0, length);
    } else {
      strict += stand_in_for(*word);
      length = word->size();
      if (++values > most_values) refuse(file, "500,000 values");
    }
    text.remove_prefix(length);
  }
  return strict;
}

}  // namespace

Json parse_json(std::string_view text, const std::filesystem::path& file) {
  if (std::ssize(text) > most_bytes) refuse(file, "32 MiB");
  try {
    Json value = Json::parse(made_strict(text, file));
    if (!value.is_object()) fail(ErrorCode::file_format, file, "its JSON must be an object");
    return value;
  } catch (const Json::exception& error) {
    constexpr std::size_t shown = 200;
    const std::string_view cause = error.what();
    fail(ErrorCode::file_format, file,
         "is not valid JSON in UTF-8: " + printable(cause.substr(cause.find(' ') + 1, shown)));
  }
}

Json read_json(const std::filesystem::path& file) {
  const InputFile input(file);
  if (input.size() > most_bytes) refuse(file, "32 MiB");
  return parse_json(input.read_text(0, input.size()), file);
}

std::string print_json(const Json& value, int indent) {
  std::string text = value.dump(indent, ' ', false, Json::error_handler_t::replace);
  for (const std::string_view word : not_finite) {
    const std::string stand_in = stand_in_for(word);
    std::string restored;
    std::size_t done = 0;
    for (std::size_t at = 0; (at = text.find(stand_in, done)) != std::string::npos;
         done = at + stand_in.size())
      restored.append(text, done, at - done).append(word);
    text.replace(0, done, restored);
  }
  return text;
}

const Json& member_of(const Json& object, std::string_view key) {
  static const Json null;
  const auto found = object.find(key);
  return found != object.end() ? *found : null;
}

}  // namespace crosscast::formats
