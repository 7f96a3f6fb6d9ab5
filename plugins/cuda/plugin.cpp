// The CUDA plugin's entry point and its own options. See docs/cuda.md.
#include <memory>
#include <optional>
#include <string>

#include "crosscast/kit/driver.hpp"
#include "platform.hpp"

namespace crosscast::cuda {
namespace {

std::optional<std::string> path_option(const sdk::Host& host, const char* name) {
  std::optional<std::string> path = host.option(name);
  if (path && !path->starts_with('/')) {
    throw sdk::Failure(XC_INVALID_ARGUMENT, "the option \"" + std::string(name) +
                                                "\" must be an absolute path, not " + *path);
  }
  return path;
}

std::unique_ptr<kit::Platform> start(const sdk::Host& host) {
  return std::make_unique<Platform>(host, Libraries{.driver = path_option(host, "driver_library"),
                                                    .nvrtc = path_option(host, "nvrtc_library")});
}

}  // namespace
}  // namespace crosscast::cuda

xc_status crosscast_plugin_init(const xc_host* host, xc_sink* sink) {
  return crosscast::kit::initialize(host, sink, crosscast::cuda::start);
}
