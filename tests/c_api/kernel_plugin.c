/* A plugin with one named kernel on the host: y = x * factor. It declines a factor of zero. */
#include <string.h>

#include "crosscast/abi_kernels.h"

static xc_status scale(void* context, const xc_kernel_call* call, xc_sink* sink) {
  (void)context;
  (void)sink;
  const xc_kernel_array* input = call->inputs[0];
  const xc_kernel_array* output = call->outputs[0];
  const int32_t* x = (const int32_t*)((const char*)input->handle + input->offset);
  int32_t* y = (int32_t*)((char*)output->handle + output->offset);
  const int32_t factor = *(const int32_t*)call->scalars[0];
  if (factor == 0) return XC_DECLINED;
  for (int64_t k = 0; k < output->count; ++k) y[k] = x[k] * factor;
  return XC_OK;
}

static const void* extension(void* context, const char* name) {
  (void)context;
  static const xc_kernel_parameter x = {sizeof x, "x", XC_PARAMETER_INPUT, XC_INT32, "[n]"};
  static const xc_kernel_parameter y = {sizeof y, "y", XC_PARAMETER_OUTPUT, XC_INT32, "[n]"};
  static const xc_kernel_parameter factor = {sizeof factor, "factor", XC_PARAMETER_SCALAR,
                                             XC_INT32};
  static const xc_kernel_parameter* const parameters[] = {&x, &y, &factor};
  static const xc_kernel kernel = {.struct_size = sizeof kernel,
                                   .name = "acme.scale",
                                   .container = XC_CONTAINER_HOST,
                                   .parameter_count = 3,
                                   .parameters = parameters,
                                   .run = scale};
  static const xc_kernel* const list[] = {&kernel};
  static const xc_kernels table = {sizeof table, 1, list};
  return strcmp(name, XC_EXTENSION_KERNELS) == 0 ? &table : NULL;
}

xc_status crosscast_plugin_init(const xc_host* host, xc_sink* sink) {
  (void)sink;
  const xc_plugin plugin = {
      .struct_size = sizeof plugin, .abi_major = XC_ABI_MAJOR, .extension = extension};
  return host->register_plugin(host, &plugin);
}
