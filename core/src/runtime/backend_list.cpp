#include "runtime/backend_list.hpp"

#include <algorithm>
#include <utility>

#include "crosscast/error.hpp"
#include "values/names.hpp"

namespace crosscast::detail {
namespace {

bool is_valid_name(std::string_view name) {
  return !name.empty() && name != "auto" &&
         name.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789_-") == std::string::npos;
}

/// A backend that is merely absent gets skipped, so that one config serves many machines. A name
/// one slip away from a known one is far more likely a mistake.
void reject_slip(const BackendConfig& backend, std::vector<std::string> known) {
  known.insert(known.end(), own_backends.begin(), own_backends.end());
  const auto nearest = nearest_name(backend.name, known);
  if (backend.path.empty() && backend.entry == nullptr && nearest && *nearest != backend.name) {
    throw Error(ErrorCode::config, unknown_name("backend", backend.name, known));
  }
}

/// "libacme.so" and "libcrosscast_acme.so.1" both give "acme".
std::string name_of_file(const std::filesystem::path& path) {
  std::string name = path.filename().string();
  for (const std::string_view prefix : {"lib", "crosscast_"}) {
    if (name.starts_with(prefix)) name.erase(0, prefix.size());
  }
  return name.substr(0, name.find('.'));
}

BackendConfig normalized(BackendConfig backend) {
  if (backend.name.empty()) backend.name = name_of_file(backend.path);
  backend.name = lower_case(backend.name);
  require_backend_name(backend.name);
  for (auto& [name, value] : std::exchange(backend.options, {})) {
    backend.options[lower_case(name)] = std::move(value);
  }
  return backend;
}

}  // namespace

void require_backend_name(std::string_view name) {
  if (is_valid_name(name)) return;
  throw Error(ErrorCode::config, quote(name) +
                                     " cannot name a backend; use letters, digits, \"_\" and "
                                     "\"-\", and not \"auto\"");
}

bool is_own_backend(std::string_view name) { return std::ranges::count(own_backends, name) != 0; }

std::vector<BackendConfig> list_backends(const Config& config, const Loader& loader) {
  const std::vector<std::string> installed = loader.discover();
  std::vector<BackendConfig> backends;
  const auto is_listed = [&backends](std::string_view name) {
    return std::ranges::count(backends, name, &BackendConfig::name) != 0;
  };

  if (config.backends) {
    for (const BackendConfig& given : *config.backends) {
      BackendConfig backend = normalized(given);
      reject_slip(backend, installed);
      if (is_listed(backend.name)) {
        throw Error(ErrorCode::config, "the backend " + backend.name + " is listed twice");
      }
      backends.push_back(std::move(backend));
    }
  } else {
    for (const std::string& name : installed) {
      if (is_valid_name(name)) backends.push_back({.name = name});
    }
  }
  if (!is_listed("cpu")) backends.insert(backends.begin(), {.name = "cpu"});
  return backends;
}

}  // namespace crosscast::detail
