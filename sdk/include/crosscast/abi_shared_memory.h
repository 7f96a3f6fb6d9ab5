/** @file
 * The optional extension for memory that passes to or from another library, as by DLPack. Such a
 * library queues work on streams that the host is never told of. The rules at the top of abi.h hold
 * here too. A host that lacks the extension never asks for it. */
#ifndef CROSSCAST_ABI_SHARED_MEMORY_H
#define CROSSCAST_ABI_SHARED_MEMORY_H

#include "crosscast/abi.h"

#ifdef __cplusplus
extern "C" {
#endif

/** The name of the table xc_shared_memory. */
#define XC_EXTENSION_SHARED_MEMORY "crosscast.shared_memory"

/** Either function may be NULL. */
typedef struct xc_shared_memory {
  size_t struct_size;
  void* context; /**< Passed to `locate`. It stays the plugin's. */
  /** Gives the index of the device that an address belongs to, and the name of its container, which
   * lives as long as the table. It opens no device. For an address that the driver does not know,
   * it gives XC_DECLINED and writes neither. */
  xc_status (*locate)(void* context, const void* address, int32_t* index, const char** container,
                      xc_sink* sink);
  /** Waits for all the work that the process has queued on the device, whoever queued it. */
  xc_status (*synchronize)(xc_device* device, xc_sink* sink);
} xc_shared_memory;

#ifdef __cplusplus
}
#endif

#endif /* CROSSCAST_ABI_SHARED_MEMORY_H */
