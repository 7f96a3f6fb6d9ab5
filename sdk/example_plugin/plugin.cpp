#include "toy_device.hpp"

xc_status crosscast_plugin_init(const xc_host* host, xc_sink* sink) {
  return crosscast::sdk::initialize(host, sink, toy::register_device);
}
