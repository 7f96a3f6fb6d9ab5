// Plugins that are installed outside the search path, as those of Python distributions are.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "crosscast/config.hpp"
#include "crosscast/detail/export.hpp"

namespace crosscast::detail {

/// Adds such plugins to a config, as if they were at the end of its search path.
class CROSSCAST_API PluginOffers {
 public:
  /// Throws Error for a plugin path that a Runtime would refuse.
  explicit PluginOffers(Config config);

  /// Whether the config would start a plugin of this name, and has no file for it. Throws Error if
  /// the config takes every plugin, and the name cannot be a backend's.
  bool wants(std::string_view name) const;
  /// Requires a name that it wants, and an absolute path.
  void offer(std::string_view name, const std::filesystem::path& file);

  const Config& config() const { return config_; }

 private:
  Config config_;
  bool takes_every_plugin_;
  std::vector<std::string> in_search_path_;
};

}  // namespace crosscast::detail
