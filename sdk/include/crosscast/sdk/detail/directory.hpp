// Directories, without the functions of std::filesystem that end the process, or throw from a
// destructor, when no memory is left.
#pragma once

#include <dirent.h>
#include <ftw.h>

#include <cerrno>
#include <cstddef>
#include <cstdio>
#include <filesystem>
#include <limits>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace crosscast::sdk::detail {

/// The names in a directory that start with `prefix`, in no order. It stops after `most`. Absent,
/// with errno set, if the directory cannot be read.
inline std::optional<std::vector<std::string>> read_directory(const char* directory,
                                                              std::string_view prefix,
                                                              std::size_t most) {
  const auto close = [](DIR* opened) { ::closedir(opened); };
  const std::unique_ptr<DIR, decltype(close)> listing(::opendir(directory), close);
  if (listing == nullptr) return std::nullopt;
  std::vector<std::string> names;
  while (names.size() < most) {
    errno = 0;
    const dirent* entry = ::readdir(listing.get());
    if (entry == nullptr && errno != 0) return std::nullopt;
    if (entry == nullptr) break;
    const std::string_view name = entry->d_name;
    if (name.starts_with(prefix) && name != "." && name != "..") names.emplace_back(name);
  }
  return names;
}

/// All of those; none if the directory cannot be read.
inline std::vector<std::string> names_in_directory(const char* directory, std::string_view prefix) {
  return read_directory(directory, prefix, std::numeric_limits<std::size_t>::max())
      .value_or(std::vector<std::string>());
}

/// The same directory, without a slash at its end. libstdc++ corrupts the heap if memory runs out
/// while it appends to a path that has one.
inline std::filesystem::path appendable(const std::filesystem::path& directory) {
  return directory.has_filename() ? directory : directory.parent_path();
}

/// Removes as much as it can, and follows no link.
inline void remove_tree(const char* directory) noexcept {
  constexpr int most_open_directories = 4;
  const auto remove = [](const char* path, const struct stat*, int, FTW*) {
    std::remove(path);
    return 0;
  };
  ::nftw(directory, remove, most_open_directories, FTW_DEPTH | FTW_PHYS);
}

}  // namespace crosscast::sdk::detail
