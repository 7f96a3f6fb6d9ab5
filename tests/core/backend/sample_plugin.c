/* A plugin in plain C with one device over host memory, and the ways in which such a file can be
 * unusable. */
#include "crosscast/abi.h"

#if defined(SAMPLE_NO_ENTRY)

int sample_unrelated_function(void) { return 0; }

#elif defined(SAMPLE_UNRESOLVED)

xc_status sample_missing_function(void);

xc_status crosscast_plugin_init(const xc_host* host, xc_sink* sink) {
  (void)host;
  (void)sink;
  return sample_missing_function();
}

#else

#if defined(SAMPLE_FORKING)
#include <sys/wait.h>
#include <unistd.h>

/* As a driver may, to ask a helper program about the hardware. */
__attribute__((constructor)) static void fork_while_loading(void) {
  const pid_t child = fork();
  if (child == 0) _exit(0);
  waitpid(child, NULL, 0);
}
#endif

xc_status crosscast_plugin_init(const xc_host* host, xc_sink* sink) {
  const xc_plugin plugin = {.struct_size = sizeof plugin, .abi_major = XC_ABI_MAJOR};
  const xc_device_info device = {
      .struct_size = sizeof device, .description = "A sample", .container = XC_CONTAINER_HOST};
  const char* failure = host->option(host, "fail");
  if (failure != NULL) {
    sink->write(sink, failure);
    return XC_UNAVAILABLE;
  }
  const xc_status status = host->register_plugin(host, &plugin);
  return status == XC_OK ? host->register_device(host, &device) : status;
}

#endif
