/* The least that a device plugin can be, in C99. Its memory is the heap, but it does not say so. */
#include <crosscast/abi.h>
#include <stdlib.h>
#include <string.h>

/* The plugin defines this type, and keeps there what it knows of an open device. */
struct xc_device {
  int32_t index;
};

static xc_status open_device(void* context, int32_t index, xc_device** device, xc_sink* sink) {
  (void)context, (void)sink;
  *device = malloc(sizeof **device);
  if (*device == NULL) return XC_OUT_OF_MEMORY;
  (*device)->index = index;
  return XC_OK;
}

static void close_device(xc_device* device) { free(device); }

static xc_status allocate(xc_device* device, xc_container container, int64_t size, void** handle,
                          xc_sink* sink) {
  (void)device, (void)container;
  *handle = malloc((size_t)size);
  if (*handle != NULL) return XC_OK;
  sink->write(sink, "the heap is full");
  return XC_OUT_OF_MEMORY;
}

static void release(xc_device* device, xc_container container, void* handle) {
  (void)device, (void)container;
  free(handle);
}

static xc_status upload(const xc_transfer* bytes, xc_sink* sink) {
  (void)sink;
  memcpy((char*)bytes->handle + bytes->offset, bytes->host, (size_t)bytes->size);
  return XC_OK;
}

static xc_status download(const xc_transfer* bytes, xc_sink* sink) {
  (void)sink;
  memcpy(bytes->host, (char*)bytes->handle + bytes->offset, (size_t)bytes->size);
  return XC_OK;
}

xc_status crosscast_plugin_init(const xc_host* host, xc_sink* sink) {
  const xc_plugin plugin = {.struct_size = sizeof plugin,
                            .abi_major = XC_ABI_MAJOR,
                            .open = open_device,
                            .close = close_device,
                            .allocate = allocate,
                            .release = release,
                            .upload = upload,
                            .download = download};
  const xc_container_info memory = {.struct_size = sizeof memory, .name = "plain.memory"};
  xc_device_info device = {.struct_size = sizeof device, .description = "A plain device"};
  (void)sink; /* The host knows why it refused a registration. */

  xc_status status = host->register_plugin(host, &plugin);
  if (status == XC_OK) status = host->register_container(host, &memory, &device.container);
  if (status == XC_OK) status = host->register_device(host, &device);
  return status;
}
