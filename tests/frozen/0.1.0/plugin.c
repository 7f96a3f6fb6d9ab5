/* A device plugin as release 0.1.0 laid the ABI out. It includes none of today's headers. */
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

struct Transfer {
  size_t struct_size;
  void* device;
  char* handle;
  int64_t offset, size;
  void *host, *stream;
  uint64_t container;
};

struct Plugin {
  size_t struct_size;
  uint64_t abi_major;
  void *context, *destroy;
  int32_t (*open)(void*, int32_t, void**, void*);
  void (*close)(void*);
  int32_t (*allocate)(void*, uint32_t, int64_t, void**, void*);
  void (*release)(void*, uint32_t, void*);
  int32_t (*upload)(const struct Transfer*, void*);
  int32_t (*download)(const struct Transfer*, void*);
  void* extension;
};

struct Container {
  size_t struct_size;
  const char* name;
  uint64_t flags;
};

struct Device {
  size_t struct_size;
  const char *description, *features;
  int64_t memory, max_allocation;
  uint32_t container, staging_container;
  uint64_t flags;
};

struct Host {
  size_t struct_size;
  uint64_t abi_major;
  int32_t (*register_plugin)(const struct Host*, const struct Plugin*);
  void* register_dtype;
  int32_t (*register_container)(const struct Host*, const struct Container*, uint32_t*);
  void* register_conversion;
  int32_t (*register_device)(const struct Host*, const struct Device*);
  void* register_copy;
  const char* (*option)(const struct Host*, const char*);
};

static int32_t open_device(void* context, int32_t index, void** device, void* sink) {
  return (*device = malloc(1)) == NULL ? 3 : 0;
}
static int32_t allocate(void* device, uint32_t container, int64_t size, void** handle, void* sink) {
  return (*handle = malloc((size_t)size)) == NULL ? 3 : 0;
}
static void release(void* device, uint32_t container, void* handle) { free(handle); }
static int32_t upload(const struct Transfer* bytes, void* sink) {
  memcpy(bytes->handle + bytes->offset, bytes->host, (size_t)bytes->size);
  return 0;
}
static int32_t download(const struct Transfer* bytes, void* sink) {
  memcpy(bytes->host, bytes->handle + bytes->offset, (size_t)bytes->size);
  return 0;
}

int32_t crosscast_plugin_init(const struct Host* host, void* sink) {
  const struct Plugin plugin = {sizeof plugin, 1,       NULL,   NULL,     open_device, free,
                                allocate,      release, upload, download, NULL};
  const struct Container memory = {sizeof memory, "old.memory", 0};
  struct Device device = {sizeof device, host->option(host, "label")};
  return host->register_plugin(host, &plugin) != 0 ||
                 host->register_container(host, &memory, &device.container) != 0 ||
                 host->register_device(host, &device) != 0
             ? 8
             : 0;
}
