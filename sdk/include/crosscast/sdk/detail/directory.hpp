#pragma once

#include <dirent.h>

#include <memory>
#include <string>
#include <string_view>
#include <vector>

namespace crosscast::sdk::detail {

/// The names in a directory that start with `prefix`, in no order; none if it cannot be read.
///
/// It throws std::bad_alloc where libstdc++'s directory_iterator would end the process.
inline std::vector<std::string> names_in_directory(const char* directory, std::string_view prefix) {
  const auto close = [](DIR* opened) { ::closedir(opened); };
  const std::unique_ptr<DIR, decltype(close)> listing(::opendir(directory), close);
  std::vector<std::string> names;
  if (listing == nullptr) return names;
  while (const dirent* entry = ::readdir(listing.get())) {
    const std::string_view name = entry->d_name;
    if (name.starts_with(prefix)) names.emplace_back(name);
  }
  return names;
}

}  // namespace crosscast::sdk::detail
