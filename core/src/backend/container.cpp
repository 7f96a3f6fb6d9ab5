#include "backend/container.hpp"

namespace crosscast::detail {

// Neither is ever destroyed, since a program's static arrays may outlive the library's statics.

const Container& host_container() {
  static const auto* const host = new Container(XC_CONTAINER_HOST, "host", true);
  return *host;
}

const Container& mapped_file_container() {
  static const auto* const mapped_file = [] {
    auto* container = new Container(XC_CONTAINER_MAPPED_FILE, "mapped_file", true);
    container->views.push_back({&host_container()});
    return container;
  }();
  return *mapped_file;
}

/// A child that was forked while another thread was making them would wait for ever.
[[gnu::constructor]] static void make_containers_early() { mapped_file_container(); }

}  // namespace crosscast::detail
