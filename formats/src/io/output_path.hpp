#pragma once

#include <filesystem>

namespace crosscast::formats {

/// Where writing to a path would put the bytes.
struct OutputPath {
  std::filesystem::path given;   ///< As the user gave it.
  std::filesystem::path target;  ///< Absolute, and no symbolic link. It need not exist yet.
  bool is_link = false;          ///< Whether `given` itself is one, as opposed to its folders.
};

/// Follows symbolic links. Throws Error if they loop, or if the path or any link on the way leads
/// into a content-addressed store.
OutputPath resolve_output(const std::filesystem::path& path);

}  // namespace crosscast::formats
