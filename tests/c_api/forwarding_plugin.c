/* A C host's config can name only files. This one stands for a plugin that is linked into the test,
 * whose entry point's address is the option "entry". */
#include <stdlib.h>

#include "crosscast/abi.h"

xc_status crosscast_plugin_init(const xc_host* host, xc_sink* sink) {
  const char* text = host->option(host, "entry");
  if (text == NULL) return XC_FAILED;
  const uintptr_t address = strtoull(text, NULL, 10);
  return ((xc_plugin_init)address)(host, sink);
}
