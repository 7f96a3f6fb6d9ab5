#pragma once

#include <string>

#include <nlohmann/json.hpp>

namespace crosscast::detail {

/// The tree of a config's JSON, which can be destroyed when no memory is left.
///
/// nlohmann::json allocates while it destroys a container that has items, and ends the process if
/// it cannot. So this holds the tree from its first value on, and empties it from the leaves up.
class JsonDocument {
 public:
  JsonDocument() = default;
  JsonDocument(const JsonDocument&) = delete;
  JsonDocument& operator=(const JsonDocument&) = delete;
  ~JsonDocument();

  /// Call it once. The text may have comments. Throws Error if it is not valid, is nested too
  /// deeply, or has a key twice in one object, in any letter case.
  const nlohmann::json& parse(const std::string& text);

 private:
  nlohmann::json root_;
};

}  // namespace crosscast::detail
