/** @file
 * The optional extension by which a device copies bytes within its own memory. The rules at the top
 * of abi.h hold here too. A host that lacks it never asks for it. */
#ifndef CROSSCAST_ABI_BYTE_COPY_H
#define CROSSCAST_ABI_BYTE_COPY_H

#include "crosscast/abi.h"

#ifdef __cplusplus
extern "C" {
#endif

/** The name of the table xc_byte_copy. */
#define XC_EXTENSION_BYTE_COPY "crosscast.byte_copy"

/** Two runs of bytes in the `container` of one device. They may share a handle, but never a byte.
 */
typedef struct xc_device_transfer {
  size_t struct_size;
  xc_device* device;
  void* source;
  int64_t source_offset;
  void* destination;
  int64_t destination_offset;
  int64_t size;      /**< Above zero. */
  xc_stream* stream; /**< NULL: finish before returning. Else see xc_streams. */
} xc_device_transfer;

/** The host uses it for a contiguous copy that keeps the dtype, where no copy entry serves. */
typedef struct xc_byte_copy {
  size_t struct_size;
  /** It may give XC_DECLINED, having written nothing, and the host then finds another route. */
  xc_status (*copy)(const xc_device_transfer* bytes, xc_sink* sink);
} xc_byte_copy;

#ifdef __cplusplus
}
#endif

#endif /* CROSSCAST_ABI_BYTE_COPY_H */
