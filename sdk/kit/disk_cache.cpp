#include "kit/disk_cache.hpp"

#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cstdio>
#include <cstdlib>
#include <fstream>
#include <sstream>
#include <utility>
#include <vector>

#include "crosscast/sdk/detail/directory.hpp"
#include "crosscast/sdk/detail/text.hpp"

namespace crosscast::kit {
namespace {

namespace fs = std::filesystem;

/// Starts the name of every file that the cache makes, finished or not. It touches no others.
constexpr std::string_view file_prefix = "crosscast-kernel-";

/// In hexadecimal. It only has to notice accidents.
std::string digest(std::string_view bytes) {
  const std::uint64_t hash = sdk::detail::fnv1a(bytes);
  std::array<char, 16> text{};
  return {text.data(), std::to_chars(text.data(), text.data() + text.size(), hash, 16).ptr};
}

/// An entry is this, the binary's digest, a newline and the binary.
std::string heading(std::string_view key) {
  return std::to_string(key.size()) + "\n" + std::string(key);
}

fs::path absolute_path_in(const char* variable) {
  const char* value = std::getenv(variable);
  return value != nullptr && value[0] == '/' ? sdk::detail::appendable(value) : "";
}

}  // namespace

fs::path DiskCache::default_directory() {
  if (fs::path own = absolute_path_in("CROSSCAST_CACHE_DIR"); !own.empty()) return own;
  if (const fs::path shared = absolute_path_in("XDG_CACHE_HOME"); !shared.empty()) {
    return shared / "crosscast";
  }
  const fs::path home = absolute_path_in("HOME");
  return home.empty() ? home : home / ".cache" / "crosscast";
}

DiskCache DiskCache::from_options(const sdk::Host& host) {
  const std::optional<std::string> directory = host.option("cache_dir");
  if (directory && !directory->starts_with('/')) {
    throw sdk::Failure(XC_INVALID_ARGUMENT, R"(the option "cache_dir" must be an absolute path)");
  }
  return {directory ? fs::path(*directory) : default_directory(),
          host.count_option("cache_size").value_or(std::int64_t{256} << 20)};
}

DiskCache::DiskCache(const fs::path& directory, std::int64_t capacity)
    : directory_(sdk::detail::appendable(directory)), capacity_(capacity) {}

bool DiskCache::is_usable() const {
  if (directory_.empty() || capacity_ == 0) return false;
  std::error_code ignored;
  fs::create_directories(directory_.parent_path(), ignored);
  ::mkdir(directory_.c_str(), S_IRWXU);
  struct stat status{};
  return ::stat(directory_.c_str(), &status) == 0 && S_ISDIR(status.st_mode) &&
         status.st_uid == ::geteuid() && (status.st_mode & (S_IWGRP | S_IWOTH)) == 0;
}

fs::path DiskCache::file_for(std::string_view key) const {
  return directory_ / (std::string(file_prefix) + digest(key));
}

std::optional<std::string> DiskCache::find(std::string_view key) const {
  if (!is_usable()) return std::nullopt;
  const fs::path file = file_for(key);
  std::ostringstream contents;
  contents << std::ifstream(file, std::ios::binary).rdbuf();

  const std::string expected = heading(key);
  std::string_view rest = contents.view();
  if (!rest.starts_with(expected)) return std::nullopt;
  rest.remove_prefix(expected.size());
  const std::size_t end = rest.find('\n');
  if (end == std::string_view::npos || rest.substr(0, end) != digest(rest.substr(end + 1))) {
    return std::nullopt;
  }
  std::error_code ignored;
  fs::last_write_time(file, fs::file_time_type::clock::now(), ignored);
  return std::string(rest.substr(end + 1));
}

void DiskCache::store(std::string_view key, std::string_view binary) const {
  if (!is_usable()) return;
  const std::string entry = heading(key) + digest(binary) + "\n" + std::string(binary);
  const fs::path file = file_for(key);
  std::string unfinished = file.string() + ".XXXXXX";
  const int descriptor = ::mkstemp(unfinished.data());
  if (descriptor < 0) return;
  const bool written = ::write(descriptor, entry.data(), entry.size()) == std::ssize(entry);
  if (::close(descriptor) != 0 || !written || std::rename(unfinished.c_str(), file.c_str()) != 0) {
    ::unlink(unfinished.c_str());
  }
  evict();
}

void DiskCache::evict() const {
  struct File {
    fs::file_time_type used;
    std::int64_t size;
    fs::path path;
  };
  std::vector<File> files;
  std::error_code failure;
  for (const std::string& name : sdk::detail::names_in_directory(directory_.c_str(), file_prefix)) {
    const fs::path file = directory_ / name;
    std::error_code gone;  // Another process may be evicting too.
    const fs::file_time_type used = fs::last_write_time(file, gone);
    const auto size = static_cast<std::int64_t>(fs::file_size(file, gone));
    if (!gone) files.push_back({used, size, file});
  }

  std::ranges::sort(files, std::greater(), &File::used);
  std::int64_t total = 0;
  for (const File& file : files) {
    total += file.size;
    if (total > capacity_) fs::remove(file.path, failure);
  }
}

}  // namespace crosscast::kit
