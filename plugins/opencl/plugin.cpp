// The OpenCL plugin: the kit, over whatever drivers the ICD loader finds.
#include "crosscast/kit/driver.hpp"
#include "platform.hpp"

xc_status crosscast_plugin_init(const xc_host* host, xc_sink* sink) {
  return crosscast::kit::initialize(host, sink, crosscast::opencl::start_platform);
}
