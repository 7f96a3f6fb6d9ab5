#include "crosscast/detail/plugin_offers.hpp"

#include <algorithm>
#include <utility>

#include "runtime/backend_list.hpp"
#include "values/names.hpp"

namespace crosscast::detail {
namespace {

/// Null if the config does not list a backend by that name, which is in lower case.
template <class MaybeConstConfig>
auto* find_listed(MaybeConstConfig& config, const std::string& name) {
  decltype(config.backends->data()) found = nullptr;
  if (!config.backends) return found;
  for (auto& backend : *config.backends) {
    if (lower_case(backend.name) == name) found = &backend;
  }
  return found;
}

}  // namespace

PluginOffers::PluginOffers(Config config)
    : config_(std::move(config)),
      takes_every_plugin_(!config_.backends),
      in_search_path_(Loader(config_).discover()) {}

bool PluginOffers::wants(std::string_view name) const {
  const std::string key = lower_case(name);
  if (std::ranges::count(in_search_path_, key) != 0) return false;
  if (const BackendConfig* listed = find_listed(config_, key)) {
    return listed->enabled && listed->path.empty() && listed->entry == nullptr;
  }
  if (takes_every_plugin_) require_backend_name(key);
  return takes_every_plugin_;
}

void PluginOffers::offer(std::string_view name, const std::filesystem::path& file) {
  // Only a list can name a file, so a config that has none gets the one that it stood for.
  if (!config_.backends) config_.backends = list_backends(config_, Loader(config_));
  const std::string key = lower_case(name);
  if (BackendConfig* listed = find_listed(config_, key)) {
    listed->path = file;
  } else {
    config_.backends->push_back({.name = key, .path = file});
  }
}

}  // namespace crosscast::detail
