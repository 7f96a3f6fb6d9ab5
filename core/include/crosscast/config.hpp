#pragma once

#include <filesystem>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "crosscast/abi.h"
#include "crosscast/detail/export.hpp"

namespace crosscast {

/// One backend of a Config.
struct BackendConfig {
  /// It prefixes the backend's devices. With no `path`, the plugin is libcrosscast_<name>.so.
  std::string name = {};
  /// The plugin's file. A bare file name is also looked for where plugins are.
  std::filesystem::path path = {};
  bool enabled = true;  ///< False leaves it out.
  /// Start with the Runtime, and make a failure an error, rather than start on first use.
  bool required = false;
  /// Breaks ties between copy entries, and between the accelerators that `auto` can pick.
  int priority = 0;
  /// For the plugin: a string as it is, anything else as JSON.
  std::map<std::string, std::string> options = {};
  /// The entry point of a plugin that is linked into the program, in place of a file.
  xc_plugin_init entry = nullptr;
};

/// How much a message matters.
enum class LogLevel { debug = XC_LOG_DEBUG, info = XC_LOG_INFO, warning = XC_LOG_WARNING };

/// Which backends a Runtime has. See docs/config.md for the file format.
struct Config {
  /// Searched before the installed plugins.
  std::vector<std::filesystem::path> plugin_paths = {};
  /// The whole list, except that `cpu` is there unless it is disabled. Absent: every plugin found.
  std::optional<std::vector<BackendConfig>> backends = std::nullopt;
  /// CROSSCAST_DEVICE overrides it. Empty means "cpu".
  std::string default_device = {};
  /// Where relative paths start. They never start at the working directory: with no base they are
  /// an error.
  std::filesystem::path base_directory = {};
  /// Takes the backends' messages, on any thread. It must not call into the runtime.
  std::function<void(LogLevel level, std::string_view message)> log = {};

  /// Reads a JSON file, whose folder becomes `base_directory`. Throws Error.
  CROSSCAST_API static Config load(const std::filesystem::path& file);
  /// Reads JSON text. Set `base_directory` afterwards if it has relative paths.
  CROSSCAST_API static Config parse(std::string_view json);
  /// The file that CROSSCAST_CONFIG names, or else the defaults.
  CROSSCAST_API static Config from_environment();
};

}  // namespace crosscast
