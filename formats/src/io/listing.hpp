#pragma once

#include <cstddef>
#include <filesystem>
#include <string>
#include <utility>
#include <vector>

#include "crosscast/sdk/detail/directory.hpp"
#include "io/file_error.hpp"

namespace crosscast::formats {

/// The names in a folder, in no order. It stops once it has more than `limit`.
inline std::vector<std::string> list_folder(const std::filesystem::path& folder,
                                            std::size_t limit) {
  auto names = sdk::detail::read_directory(folder.empty() ? "." : folder.c_str(), "", limit + 1);
  if (!names) fail_with_errno(folder, "list it");
  return std::move(*names);
}

}  // namespace crosscast::formats
