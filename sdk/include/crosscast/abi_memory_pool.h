/** @file
 * The optional extension of a plugin that keeps released memory for later allocations. The rules at
 * the top of abi.h hold here too. A host that lacks it never asks for it. */
#ifndef CROSSCAST_ABI_MEMORY_POOL_H
#define CROSSCAST_ABI_MEMORY_POOL_H

#include "crosscast/abi.h"

#ifdef __cplusplus
extern "C" {
#endif

/** The name of the table xc_memory_pool. */
#define XC_EXTENSION_MEMORY_POOL "crosscast.memory_pool"

/** Lets the application empty the plugin's pool. */
typedef struct xc_memory_pool {
  size_t struct_size;
  /** Gives back to the driver all the memory, of every container, that the plugin is only keeping
   * for later. Other threads may be allocating and working meanwhile. */
  xc_status (*release_idle)(xc_device* device, xc_sink* sink);
} xc_memory_pool;

#ifdef __cplusplus
}
#endif

#endif /* CROSSCAST_ABI_MEMORY_POOL_H */
