/** @file
 * Loading and saving files from C99. The rules of <crosscast/c_api.h> hold here too. See
 * docs/files.md. */
#ifndef CROSSCAST_FORMATS_C_API_H
#define CROSSCAST_FORMATS_C_API_H

#include "crosscast/c_api.h"

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

/** The tensors of some open files, each of which is read when it is asked for. */
typedef struct crosscast_checkpoint crosscast_checkpoint;

enum { CROSSCAST_LOAD_RAW = 1 /**< Codes and scales are taken for ordinary tensors. */ };

/** For crosscast_load. Its flags are the CROSSCAST_LOAD_ values. */
typedef struct crosscast_load_options {
  size_t struct_size;
  uint64_t mode; /**< An xc_mode. */
  uint64_t flags;
  xc_dtype
      dtype; /**< For the floating-point tensors, and for quantised ones, which it dequantises. */
  xc_dtype input_dtype; /**< What NumPy's raw bytes really hold. */
} crosscast_load_options;

/** Opens a file, a shard index or a model folder, whose tensors will be read onto the device. */
crosscast_status crosscast_load(crosscast_device* device, const char* path,
                                const crosscast_load_options* options,
                                crosscast_checkpoint** result, crosscast_error** error);

/** The names of a checkpoint's tensors, and its metadata. */
typedef struct crosscast_checkpoint_info {
  size_t struct_size;
  int32_t count;
  int32_t metadata_count;
  const char* const* names; /**< In the order of the files. */
  const char* const* metadata_keys;
  const char* const* metadata_values;
} crosscast_checkpoint_info;

/** Describes a checkpoint, without reading any tensor. */
crosscast_status crosscast_checkpoint_get_info(crosscast_checkpoint* checkpoint,
                                               crosscast_checkpoint_info* info,
                                               crosscast_error** error);
/** Reads one tensor into a new array. */
crosscast_status crosscast_checkpoint_read(crosscast_checkpoint* checkpoint, const char* name,
                                           crosscast_array** result, crosscast_error** error);

/** For crosscast_save. Only a .safetensors file can hold metadata. */
typedef struct crosscast_save_options {
  size_t struct_size;
  uint64_t mode;  /**< An xc_mode. */
  xc_dtype dtype; /**< For the floating-point arrays. */
  int32_t metadata_count;
  const char* const* metadata_keys;
  const char* const* metadata_values;
} crosscast_save_options;

/** Writes a .safetensors, .npz or .npy file, which appears whole or not at all. */
crosscast_status crosscast_save(const char* path, int32_t count, const char* const* names,
                                crosscast_array* const* arrays,
                                const crosscast_save_options* options, crosscast_error** error);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif

#endif
