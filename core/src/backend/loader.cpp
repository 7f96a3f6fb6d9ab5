#include "backend/loader.hpp"

#include <dlfcn.h>

#include <set>
#include <system_error>

#define BOOST_DLL_USE_STD_FS
#include <boost/dll/runtime_symbol_info.hpp>
#include <boost/dll/shared_library.hpp>

#include "crosscast/detail/wording.hpp"
#include "crosscast/error.hpp"
#include "crosscast/sdk/detail/directory.hpp"
#include "crosscast/sdk/detail/fork_safety.hpp"
#include "values/names.hpp"

namespace crosscast::detail {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view file_prefix = "libcrosscast_";
constexpr std::string_view file_extension = ".so";
constexpr const char* entry_symbol = "crosscast_plugin_init";

fs::path find_installed_plugins() noexcept {
  std::error_code failure;
  const fs::path library = fs::canonical(boost::dll::this_line_location(failure), failure);
  return failure ? fs::path() : library.parent_path() / "crosscast";
}

const fs::path& installed_plugins() {
  static const fs::path directory = find_installed_plugins();
  return directory;
}

/// The dynamic linker may know this library by a relative path, so look before the program has had
/// a chance to change its working directory.
[[gnu::constructor]] void find_installed_plugins_early() { installed_plugins(); }

}  // namespace

Loader::Loader(const Config& config)
    : base_(config.base_directory.empty() ? fs::path() : fs::absolute(config.base_directory)) {
  for (const fs::path& path : config.plugin_paths) directories_.push_back(resolve(path));
  if (!installed_plugins().empty()) directories_.push_back(installed_plugins());
}

fs::path Loader::resolve(const fs::path& path) const {
  if (path.is_relative() && base_.empty()) {
    throw Worded<>(ErrorCode::config, "the path " + quote(path.string()) + " is relative" +
                                          Wording(", and the config has no base_directory",
                                                  "; in a dict, give an absolute one"));
  }
  fs::path resolved;
  for (const fs::path& part : sdk::detail::appendable(base_) / path) {
    if (part != ".") resolved /= part;  // ".." stays, since it may follow a symbolic link.
  }
  return resolved;
}

std::vector<std::string> Loader::discover() const {
  std::set<std::string> names;
  for (const fs::path& directory : directories_) {
    for (const fs::path file : sdk::detail::names_in_directory(directory.c_str(), file_prefix)) {
      if (file.extension() != file_extension) continue;
      names.insert(file.stem().string().substr(file_prefix.size()));
    }
  }
  return {names.begin(), names.end()};
}

fs::path Loader::locate(const BackendConfig& backend) const {
  std::vector<std::string> candidates;
  fs::path file = backend.path;
  if (file.empty()) {
    file = std::string(file_prefix) + backend.name + std::string(file_extension);
  } else if (file.has_parent_path() || !base_.empty()) {
    candidates.push_back(resolve(file));
  }
  if (!file.has_parent_path()) {
    for (const fs::path& directory : directories_)
      candidates.push_back(sdk::detail::appendable(directory) / file);
  }
  for (const std::string& candidate : candidates) {
    if (std::error_code absent; fs::exists(candidate, absent)) return candidate;
  }
  throw Error(ErrorCode::unavailable, "its plugin is not at " + join(candidates, " or "));
}

xc_plugin_init Loader::load(const fs::path& file) {
  if (std::error_code ignored; fs::is_directory(file, ignored))
    throw Error(ErrorCode::unavailable, "it is a folder; name the plugin's .so file");
  namespace mode = boost::dll::load_mode;
  // A plugin's threads and exit handlers can outlast any runtime, so its code must stay.
  const auto never_unload = static_cast<mode::type>(RTLD_NODELETE);
#if __GLIBC_PREREQ(2, 36)
  // An older fork would wait with a lock that the library needs, to register its own handlers.
  const sdk::detail::LoadLock lock;
#endif
  try {
    const boost::dll::shared_library library(file,
                                             mode::rtld_now | mode::rtld_local | never_unload);
    if (library.has(entry_symbol))
      return &library.get<decltype(crosscast_plugin_init)>(entry_symbol);
  } catch (const std::system_error& failure) {
    throw Error(ErrorCode::unavailable, failure.what());
  }
  throw Error(
      ErrorCode::unavailable,
      std::string("the library is no Crosscast plugin: it lacks the symbol ") + entry_symbol);
}

}  // namespace crosscast::detail
