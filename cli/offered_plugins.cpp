#include "offered_plugins.hpp"

#include <cstdlib>
#include <sstream>
#include <string>
#include <utility>

#include "crosscast/detail/plugin_offers.hpp"
#include "crosscast/error.hpp"
#include "warning.hpp"

namespace crosscast::cli {

Config with_offered_plugins(Config config) {
  // Private to python/crosscast/__main__.py: a line NAME=FILE for each plugin.
  const char* const offered = std::getenv("_CROSSCAST_OFFERED_PLUGINS");
  if (offered == nullptr || *offered == '\0') return config;

  detail::PluginOffers offers(std::move(config));
  std::istringstream lines(offered);
  for (std::string name, file; std::getline(lines, name, '=') && std::getline(lines, file);) {
    try {
      if (offers.wants(name)) offers.offer(name, file);
    } catch (const Error& error) {
      warn(std::string("ignored a Python distribution's plugin: ") + error.what());
    }
  }
  return offers.config();
}

}  // namespace crosscast::cli
