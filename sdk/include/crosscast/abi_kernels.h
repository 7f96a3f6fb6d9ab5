/** @file
 * The optional extension by which a plugin offers kernels under names of its own choosing. The
 * rules at the top of abi.h hold here too. A host that lacks it never asks for it. */
#ifndef CROSSCAST_ABI_KERNELS_H
#define CROSSCAST_ABI_KERNELS_H

#include "crosscast/abi.h"

#ifdef __cplusplus
extern "C" {
#endif

/** The name of the table xc_kernels. */
#define XC_EXTENSION_KERNELS "crosscast.kernels"

/** What a kernel does with a parameter: one of the XC_PARAMETER_ values. */
typedef uint32_t xc_parameter_role;
enum { XC_PARAMETER_INPUT = 1, XC_PARAMETER_OUTPUT = 2, XC_PARAMETER_SCALAR = 3 };

/** One array or scalar that a kernel takes. */
typedef struct xc_kernel_parameter {
  size_t struct_size;
  const char* name; /**< In lower case, like "group_size", and distinct within the kernel. */
  xc_parameter_role role;
  xc_dtype dtype; /**< Built in or, for an array, the plugin's own. */
  /** An array's axes: "[rows, 3]", "[..., n]" or "[]". A name stands for one extent, and a leading
   * "..." for one run of axes, throughout the kernel. NULL: any shape, or a scalar. */
  const char* shape;
} xc_kernel_parameter;

/** Its elements are aligned, and back to back in row-major order from `offset` bytes into `handle`.
 */
typedef struct xc_kernel_array {
  size_t struct_size;
  void* handle; /**< In the kernel's container. NULL if there are no elements. */
  int64_t offset;
  int64_t count; /**< Of elements. */
  int64_t rank;
  const int64_t* extents;
} xc_kernel_array;

/** Each list follows the order of the parameters with that role. The host has checked the dtypes
 * and the shapes. Some output has an element, and no output overlaps another array. */
typedef struct xc_kernel_call {
  size_t struct_size;
  xc_device* device; /**< NULL in XC_CONTAINER_HOST. */
  const xc_kernel_array* const* inputs;
  const xc_kernel_array* const* outputs; /**< Their elements start with no particular values. */
  const void* const* scalars;            /**< Each is one aligned value in host memory. */
} xc_kernel_call;

/** One version of a kernel. Several may share a name; the host tries a plugin's in their order. */
typedef struct xc_kernel {
  size_t struct_size;
  const char* name; /**< Namespaced, in lower case: "acme.scale". */
  /** XC_CONTAINER_HOST, or the `container` of the plugin's devices that run it. */
  xc_container container;
  uint32_t flags; /**< None yet. A host leaves out a kernel with a flag or role that it lacks. */
  int64_t parameter_count;
  const xc_kernel_parameter* const* parameters; /**< At least one is an output. */
  void* context;                                /**< Passed to `run`. It stays the plugin's. */
  /** Writes every element of every output, and finishes before it returns. It gives XC_DECLINED,
   * before it writes anything, to leave the call to another version, and XC_INVALID_ARGUMENT with
   * a reason for arguments that make no sense. */
  xc_status (*run)(void* context, const xc_kernel_call* call, xc_sink* sink);
} xc_kernel;

/** The host reads it once, when crosscast_plugin_init has returned. A mistake in it fails the
 * plugin, as one in a registration does. */
typedef struct xc_kernels {
  size_t struct_size;
  int64_t count;
  const xc_kernel* const* kernels;
} xc_kernels;

#ifdef __cplusplus
}
#endif

#endif /* CROSSCAST_ABI_KERNELS_H */
