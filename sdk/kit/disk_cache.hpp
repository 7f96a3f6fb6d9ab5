#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

#include "crosscast/sdk/plugin.hpp"

namespace crosscast::kit {

/// Compiled kernels on disk, shared between processes without locks.
///
/// An entry appears whole, by a rename, and holds its full key and a checksum, so a reader gets the
/// right binary or none. Nothing that goes wrong here is an error: the caller compiles instead.
class DiskCache {
 public:
  /// $CROSSCAST_CACHE_DIR, or else "crosscast" in the user's cache folder. Empty if there is none.
  static std::filesystem::path default_directory();
  /// As a plugin's options "cache_dir" and "cache_size" have it. It touches no file.
  static DiskCache from_options(const sdk::Host& host);

  /// An empty directory, or a capacity of zero bytes, turns the cache off.
  DiskCache(const std::filesystem::path& directory, std::int64_t capacity);

  /// Creates the folder if need be. A cache holds code, so one that another user could write to is
  /// never used.
  bool is_usable() const;

  std::optional<std::string> find(std::string_view key) const;
  /// Then removes the entries that were used longest ago, down to the capacity.
  void store(std::string_view key, std::string_view binary) const;

 private:
  std::filesystem::path file_for(std::string_view key) const;
  void evict() const;

  std::filesystem::path directory_;
  std::int64_t capacity_;
};

}  // namespace crosscast::kit
