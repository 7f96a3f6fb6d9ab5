// Finding and loading plugin libraries.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "crosscast/abi.h"
#include "crosscast/config.hpp"

namespace crosscast::detail {

class Loader {
 public:
  /// Throws Error if a plugin path is relative and the config has no base for it.
  explicit Loader(const Config& config);

  /// The names of the plugins in the search path, sorted.
  std::vector<std::string> discover() const;

  /// The absolute path of a backend's plugin. Throws Error with each path that was tried.
  std::filesystem::path locate(const BackendConfig& backend) const;

  /// Loads a library for good, and gives its entry point. Throws Error.
  static xc_plugin_init load(const std::filesystem::path& file);

 private:
  std::filesystem::path resolve(const std::filesystem::path& path) const;

  std::filesystem::path base_;
  std::vector<std::filesystem::path> directories_;
};

}  // namespace crosscast::detail
