/** @file
 * Crosscast for a host application in C99, or in any language that can call C. See docs/c-api.md.
 *
 * Rules that hold throughout:
 *  - Errors. A function gives CROSSCAST_OK or the code of an error. If its last argument is not
 *    NULL, it also puts there a handle that describes the error, or NULL on success. A call that
 *    fails gives NULL in place of each handle or tensor that it would have made.
 *  - Ownership. Each handle that a function gives is the caller's, who passes it to
 *    crosscast_release once. Handles may be released in any order, since each keeps alive what it
 *    needs. Arguments are borrowed for the length of the call. The exceptions are the `context`
 *    of a `release` callback, and a DLPack tensor, which a call takes over only if it succeeds.
 *  - Null. `options` may be NULL, for the defaults, and so may a list with no items. Any other NULL
 *    is an error unless a comment allows it, and so is a handle of the wrong kind.
 *  - Structs. Each starts with its size, and only grows at the end. Fill one with zeros, and then
 *    set `struct_size` with sizeof. Zero is the default of every option. An option or a flag that
 *    this library does not know is an error, and a field of an info that it does not know is left
 *    as it was. What an info points to lasts as long as the handle that it describes.
 *  - Threads. Any thread may use any handle, and several may at once. Nothing is kept for a thread
 *    between calls. A callback may run on any thread, and must not call this API.
 *  - Sizes, offsets and strides are in bytes. Strings are UTF-8 and end in a NUL. Negative axes and
 *    positions count from the end.
 *
 * The numbers of dtypes, kinds, modes, roundings and log levels are those of abi.h. */
#ifndef CROSSCAST_C_API_H
#define CROSSCAST_C_API_H

#include <stddef.h>
#include <stdint.h>

#include "crosscast/abi.h"

/** <dlpack/dlpack.h> defines these. Only a program that looks inside them needs it. */
struct DLManagedTensor;
struct DLManagedTensorVersioned;

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

/* ---- Handles and errors ---- */

typedef struct crosscast_error crosscast_error;     /**< Describes why a call failed. */
typedef struct crosscast_runtime crosscast_runtime; /**< A set of backends. */
typedef struct crosscast_device crosscast_device;   /**< A place for arrays. */
/** A dtype, a shape and strides over some memory. */
typedef struct crosscast_array crosscast_array;
typedef struct crosscast_stream crosscast_stream; /**< A queue of copies. */
typedef struct crosscast_event crosscast_event;   /**< A point in a stream's work. */
/** A formula over arrays, not yet computed. */
typedef struct crosscast_expression crosscast_expression;
typedef struct crosscast_function crosscast_function;   /**< A user function. */
typedef struct crosscast_kernel crosscast_kernel;       /**< The versions of a named kernel. */
typedef struct crosscast_quantized crosscast_quantized; /**< Codes, scales and their scheme. */

/** Later releases may add codes. Where abi.h has the same meaning, it has the same number. */
typedef int32_t crosscast_status;
enum {
  CROSSCAST_OK = 0,
  CROSSCAST_DOES_NOT_FIT = 2, /**< A value failed its mode's check. */
  CROSSCAST_OUT_OF_MEMORY = 3,
  CROSSCAST_DEVICE_LOST = 4,
  CROSSCAST_INVALID_ARGUMENT = 5,
  CROSSCAST_COMPILE_ERROR = 6,  /**< The message has the compiler's log. */
  CROSSCAST_UNAVAILABLE = 7,    /**< A backend, device or kernel is absent, or failed to start. */
  CROSSCAST_FAILED = 8,         /**< Anything else, such as a failure inside a driver. */
  CROSSCAST_OUT_OF_BOUNDS = 64, /**< An axis or a position is outside the array. */
  CROSSCAST_NO_ROUTE = 65,      /**< No backend can make the copy, or run the kernel. */
  CROSSCAST_CONFIG_ERROR = 66,
  CROSSCAST_FILE_ERROR = 67 /**< A file cannot be read or written, or breaks its format's rules. */
};

/** The fields after `status` are zero unless it is CROSSCAST_DOES_NOT_FIT. */
typedef struct crosscast_error_info {
  size_t struct_size;
  const char* message;
  crosscast_status status;
  int32_t rank;         /**< The length of `index`, which is zero for a lone value. */
  const int64_t* index; /**< The first element that failed, in row-major order. */
  double value;         /**< That element, rounded if need be. */
  uint64_t value_bits;  /**< The same exactly, in the low bits, as the carrier of `source_dtype`. */
  xc_dtype source_dtype;
  xc_dtype destination_dtype;
  double imaginary_part; /**< Of a complex element, whose real part the two fields for the value
                            give. */
} crosscast_error_info;

/** The library's version: "1.2.3". */
const char* crosscast_version(void);

/** Takes a handle of any kind, or NULL. The last handle to a stream waits for its work. */
crosscast_status crosscast_release(void* handle);

/** Describes `failure`, which an earlier call gave. */
crosscast_status crosscast_error_get_info(crosscast_error* failure, crosscast_error_info* info,
                                          crosscast_error** error);

/* ---- Runtimes, devices and dtypes ---- */

/** With neither a file nor JSON, the config is the file that CROSSCAST_CONFIG names, if any. */
typedef struct crosscast_runtime_options {
  size_t struct_size;
  const char* config_file;
  const char* config_json;
  const char* base_directory; /**< Where the relative paths in `config_json` start. */
  /** Takes the backends' messages. */
  void (*log)(void* context, xc_log_level level, const char* message);
  void (*release)(void* context); /**< Called once, when nothing uses the runtime any more. */
  void* context;
} crosscast_runtime_options;

/** Reads the config, and starts the backends that it requires. */
crosscast_status crosscast_runtime_create(const crosscast_runtime_options* options,
                                          crosscast_runtime** result, crosscast_error** error);
/** Gives back the memory that the devices keep for later arrays and copies. */
crosscast_status crosscast_runtime_release_idle_memory(crosscast_runtime* runtime,
                                                       crosscast_error** error);

/** Takes "cpu", "cuda", "opencl:1", "auto" for the best accelerator or else the CPU, or NULL for
 * the config's default device. */
crosscast_status crosscast_device_find(crosscast_runtime* runtime, const char* name,
                                       crosscast_device** result, crosscast_error** error);
/** Starts every enabled backend, and counts the devices of those that run. */
crosscast_status crosscast_device_count(crosscast_runtime* runtime, int32_t* result,
                                        crosscast_error** error);
/** Gives one of those devices, which are numbered from zero. */
crosscast_status crosscast_device_at(crosscast_runtime* runtime, int32_t number,
                                     crosscast_device** result, crosscast_error** error);

/** What is known of a device. */
typedef struct crosscast_device_info {
  size_t struct_size;
  const char* name;        /**< "cuda:1" */
  const char* backend;     /**< "cuda" */
  const char* description; /**< "NVIDIA H100 PCIe" */
  const char* features;    /**< Separated by spaces. */
  const char* containers;  /**< Its kinds of memory, separated by spaces, with the default first. */
  int64_t memory;          /**< Zero if unknown. */
  int64_t max_allocation;  /**< Zero if there is no limit. */
  uint64_t flags;          /**< XC_DEVICE_ACCELERATOR */
} crosscast_device_info;

/** Describes a device. */
crosscast_status crosscast_device_get_info(crosscast_device* device, crosscast_device_info* info,
                                           crosscast_error** error);

/** Takes a name or an alias ("bf16"), a short vector ("float32x4") or a plugin's dtype. */
crosscast_status crosscast_dtype_find(crosscast_runtime* runtime, const char* name,
                                      xc_dtype* result, crosscast_error** error);

/** What is known of a dtype. */
typedef struct crosscast_dtype_info {
  size_t struct_size;
  const char* name; /**< It lasts as long as the process. */
  int32_t size;     /**< Of one element. */
  int32_t alignment;
  int32_t bits;
  int32_t lanes;
  xc_dtype_kind kind;
  xc_dtype carrier; /**< The built-in dtype that holds each of its values, or of its lanes. */
} crosscast_dtype_info;

/** Describes a dtype. */
crosscast_status crosscast_dtype_get_info(xc_dtype dtype, crosscast_dtype_info* info,
                                          crosscast_error** error);

/* ---- Arrays ---- */

/** For crosscast_array_create. */
typedef struct crosscast_array_options {
  size_t struct_size;
  const char* container; /**< One of the device's. */
} crosscast_array_options;

/** A contiguous array whose elements are not set. */
crosscast_status crosscast_array_create(crosscast_device* device, xc_dtype dtype, int32_t rank,
                                        const int64_t* shape,
                                        const crosscast_array_options* options,
                                        crosscast_array** result, crosscast_error** error);

enum { CROSSCAST_WRAP_READ_ONLY = 1 };

/** For crosscast_array_wrap. Its flags are the CROSSCAST_WRAP_ values. */
typedef struct crosscast_wrap_options {
  size_t struct_size;
  uint64_t flags;
  int64_t offset;                 /**< From `memory` to the element at index zero. */
  const char* container;          /**< One of the device's. */
  void (*release)(void* context); /**< Called once, when nothing uses the memory any more. */
  void* context;
} crosscast_wrap_options;

/** Shows the caller's memory as an array, without copying it. `memory` is an address on "cpu", and
 * else the driver's handle, such as a CUdeviceptr or a cl_mem. It may be NULL if there is no
 * element. `strides` may be NULL, for row-major order. */
crosscast_status crosscast_array_wrap(crosscast_device* device, void* memory, xc_dtype dtype,
                                      int32_t rank, const int64_t* shape, const int64_t* strides,
                                      const crosscast_wrap_options* options,
                                      crosscast_array** result, crosscast_error** error);

enum {
  CROSSCAST_ARRAY_WRITABLE = 1,
  CROSSCAST_ARRAY_CONTIGUOUS = 2, /**< Row-major, without gaps. */
  CROSSCAST_ARRAY_HOST_ACCESSIBLE = 4
};

/** What is known of an array. Its flags are the CROSSCAST_ARRAY_ values. */
typedef struct crosscast_array_info {
  size_t struct_size;
  xc_dtype dtype;
  int32_t rank;
  const int64_t* shape;
  const int64_t* strides;
  int64_t element_count;
  const char* container;
  uint64_t flags;
} crosscast_array_info;

/** Describes an array. */
crosscast_status crosscast_array_get_info(crosscast_array* array, crosscast_array_info* info,
                                          crosscast_error** error);
/** Gives the device that holds an array. */
crosscast_status crosscast_array_get_device(crosscast_array* array, crosscast_device** result,
                                            crosscast_error** error);

/** Write through it only if the array is writable. */
typedef struct crosscast_memory_info {
  size_t struct_size;
  void* address; /**< Of the element at index zero, or NULL if the host cannot reach it. */
  void* memory;  /**< As crosscast_array_wrap takes it, and so is the offset. */
  int64_t offset;
} crosscast_memory_info;

/** Says where an array's elements are. */
crosscast_status crosscast_array_get_memory(crosscast_array* array, crosscast_memory_info* info,
                                            crosscast_error** error);

/* ---- Views, which share an array's memory. One that would need a copy is an error. ---- */

/** Fixes an axis at a position, and so removes it. */
crosscast_status crosscast_array_index(crosscast_array* array, int32_t axis, int64_t position,
                                       crosscast_array** result, crosscast_error** error);
/** Python's start:stop:step. Bounds are clipped, so INT64_MIN and INT64_MAX are the two ends. */
crosscast_status crosscast_array_slice(crosscast_array* array, int32_t axis, int64_t start,
                                       int64_t stop, int64_t step, crosscast_array** result,
                                       crosscast_error** error);
/** Axis k of the result is axis `order[k]` of the array. */
crosscast_status crosscast_array_permute(crosscast_array* array, int32_t rank, const int64_t* order,
                                         crosscast_array** result, crosscast_error** error);
/** One extent may be -1, for whatever is left. */
crosscast_status crosscast_array_reshape(crosscast_array* array, int32_t rank, const int64_t* shape,
                                         crosscast_array** result, crosscast_error** error);
/** As in NumPy. The result is read-only. */
crosscast_status crosscast_array_broadcast(crosscast_array* array, int32_t rank,
                                           const int64_t* shape, crosscast_array** result,
                                           crosscast_error** error);
/** The same bytes under another dtype. If the sizes differ, the last axis changes length. */
crosscast_status crosscast_array_reinterpret(crosscast_array* array, xc_dtype dtype,
                                             crosscast_array** result, crosscast_error** error);
/** A view that refuses writes. */
crosscast_status crosscast_array_read_only(crosscast_array* array, crosscast_array** result,
                                           crosscast_error** error);
/** The real parts of complex elements. Any other array is its own real part. */
crosscast_status crosscast_array_real(crosscast_array* array, crosscast_array** result,
                                      crosscast_error** error);
/** The imaginary parts of complex elements. */
crosscast_status crosscast_array_imag(crosscast_array* array, crosscast_array** result,
                                      crosscast_error** error);

/* ---- Copies ---- */

enum {
  CROSSCAST_COPY_ALL_OR_NOTHING = 1, /**< A value that does not fit leaves the destination whole. */
  CROSSCAST_COPY_NO_STAGING = 2      /**< A route through staging chunks is an error. */
};

/** How values are converted. Its flags are the CROSSCAST_COPY_ values. */
typedef struct crosscast_copy_options {
  size_t struct_size;
  uint64_t flags;
  uint64_t mode;     /**< An xc_mode. */
  uint64_t rounding; /**< An xc_rounding. */
  uint64_t seed;     /**< For XC_ROUNDING_STOCHASTIC. */
} crosscast_copy_options;

/** Converts every element of `source`, broadcast to the destination's shape. The two may differ in
 * dtype, layout and device, and may overlap. The work is complete on return. */
crosscast_status crosscast_copy(crosscast_array* source, crosscast_array* destination,
                                const crosscast_copy_options* options, crosscast_error** error);
/** The same into a new, contiguous array. A NULL device, or a dtype of zero, keeps the array's. */
crosscast_status crosscast_array_to(crosscast_array* array, crosscast_device* device,
                                    xc_dtype dtype, const crosscast_copy_options* options,
                                    crosscast_array** result, crosscast_error** error);
/** The same to and from the caller's `size` bytes, which are every element as `dtype`, in row-major
 * order. */
crosscast_status crosscast_array_read(crosscast_array* array, xc_dtype dtype, int64_t size,
                                      void* values, const crosscast_copy_options* options,
                                      crosscast_error** error);
/** As crosscast_array_read, but from the caller's bytes into the array. */
crosscast_status crosscast_array_write(crosscast_array* array, xc_dtype dtype, int64_t size,
                                       const void* values, const crosscast_copy_options* options,
                                       crosscast_error** error);

/* ---- Streams ---- */

/** A queue of copies that run in order. Wait for it before any other use of their arrays. */
crosscast_status crosscast_stream_create(crosscast_device* device, crosscast_stream** result,
                                         crosscast_error** error);
/** Over the caller's CUstream or cl_command_queue, which must outlive it. For CUDA's default
 * stream, pass CU_STREAM_LEGACY. */
crosscast_status crosscast_stream_wrap(crosscast_device* device, void* queue,
                                       crosscast_stream** result, crosscast_error** error);
/** As crosscast_copy, after the stream's earlier work. A value that does not fit fails the wait. */
crosscast_status crosscast_stream_copy(crosscast_stream* stream, crosscast_array* source,
                                       crosscast_array* destination,
                                       const crosscast_copy_options* options,
                                       crosscast_error** error);
/** Blocks until the work so far has run, and gives its first error, once. */
crosscast_status crosscast_stream_wait(crosscast_stream* stream, crosscast_error** error);
/** The event is reached when the work so far has run. */
crosscast_status crosscast_stream_record(crosscast_stream* stream, crosscast_event** result,
                                         crosscast_error** error);
/** Holds back the stream's later work until the event is reached. */
crosscast_status crosscast_stream_order_after(crosscast_stream* stream, crosscast_event* event,
                                              crosscast_error** error);
/** Gives 1 or 0, without blocking. */
crosscast_status crosscast_event_is_reached(crosscast_event* event, int32_t* result,
                                            crosscast_error** error);
/** As crosscast_stream_wait, for the work before the event. */
crosscast_status crosscast_event_wait(crosscast_event* event, crosscast_error** error);

/* ---- DLPack, for host and CUDA memory. The legacy forms are those from before its 1.0. ---- */

/** The tensor keeps the array alive until its deleter is called. That first waits for `consumer`,
 * the stream on which the other library uses it, which may be NULL. */
crosscast_status crosscast_array_to_dlpack(crosscast_array* array, crosscast_stream* consumer,
                                           struct DLManagedTensorVersioned** result,
                                           crosscast_error** error);
/** The same for DLPack before 1.0, which cannot take a read-only array. */
crosscast_status crosscast_array_to_legacy_dlpack(crosscast_array* array,
                                                  crosscast_stream* consumer,
                                                  struct DLManagedTensor** result,
                                                  crosscast_error** error);
/** Waits for `producer`, the stream on which the other library wrote the tensor, which may be NULL.
 * The tensor's deleter is called when nothing uses its memory any more. */
crosscast_status crosscast_array_from_dlpack(crosscast_runtime* runtime,
                                             struct DLManagedTensorVersioned* tensor,
                                             crosscast_stream* producer, crosscast_array** result,
                                             crosscast_error** error);
/** The same for DLPack before 1.0. */
crosscast_status crosscast_array_from_legacy_dlpack(crosscast_runtime* runtime,
                                                    struct DLManagedTensor* tensor,
                                                    crosscast_stream* producer,
                                                    crosscast_array** result,
                                                    crosscast_error** error);

/* ---- Expressions, which compute nothing until they are run ---- */

/** It reads the array each time that it is run. */
crosscast_status crosscast_expression_array(crosscast_array* array, crosscast_expression** result,
                                            crosscast_error** error);
/** A weak literal that is an integer: it takes the dtype of what it meets. */
crosscast_status crosscast_expression_int(int64_t value, crosscast_expression** result,
                                          crosscast_error** error);
/** A weak literal that is a float. */
crosscast_status crosscast_expression_float(double value, crosscast_expression** result,
                                            crosscast_error** error);
/** A literal that keeps its dtype. `value` points to one element. */
crosscast_status crosscast_expression_scalar(xc_dtype dtype, const void* value,
                                             crosscast_expression** result,
                                             crosscast_error** error);
/** As int64: each element's row-major position in the shape that is run. */
crosscast_status crosscast_expression_element_index(crosscast_expression** result,
                                                    crosscast_error** error);
/** As int64: each element's index on one axis of the shape that is run. */
crosscast_status crosscast_expression_element_index_along(int32_t axis,
                                                          crosscast_expression** result,
                                                          crosscast_error** error);

/* The next three need no memory. They are computed on `device`, unless they meet an array. */

/** From `start` to `stop`, and without it. All three are literals, and `step` may be NULL, for 1. A
 * dtype of zero gives int64 if they are integers, and else float64. */
crosscast_status crosscast_expression_arange(crosscast_device* device, xc_dtype dtype,
                                             crosscast_expression* start,
                                             crosscast_expression* stop, crosscast_expression* step,
                                             crosscast_expression** result,
                                             crosscast_error** error);

enum { CROSSCAST_LINSPACE_NO_ENDPOINT = 1 /**< The values end a step short of `stop`. */ };

/** For crosscast_expression_linspace. Its flags are the CROSSCAST_LINSPACE_ values. */
typedef struct crosscast_linspace_options {
  size_t struct_size;
  uint64_t flags;
} crosscast_linspace_options;

/** `count` evenly spaced values. */
crosscast_status crosscast_expression_linspace(crosscast_device* device, xc_dtype dtype,
                                               double start, double stop, int64_t count,
                                               const crosscast_linspace_options* options,
                                               crosscast_expression** result,
                                               crosscast_error** error);
/** Floats that are "uniform" from 0 to below 1, or "normal" with mean 0 and variance 1. Each
 * depends only on the seed and on its row-major position. The dtype 0 is float32. */
crosscast_status crosscast_expression_random(crosscast_device* device, xc_dtype dtype, int32_t rank,
                                             const int64_t* shape, const char* name, uint64_t seed,
                                             crosscast_expression** result,
                                             crosscast_error** error);

/** An operator or a built-in: "add", "less", "where", "sqrt". `which` is 0, or 1 for the second
 * result of a built-in that has two, such as "sincos". */
crosscast_status crosscast_expression_apply(const char* name, int32_t count,
                                            crosscast_expression* const* arguments, int32_t which,
                                            crosscast_expression** result, crosscast_error** error);

/** How an expression's values are converted. */
typedef struct crosscast_cast_options {
  size_t struct_size;
  uint64_t mode;     /**< An xc_mode. */
  uint64_t rounding; /**< An xc_rounding. */
  uint64_t seed;     /**< For XC_ROUNDING_STOCHASTIC. */
} crosscast_cast_options;

/** Converts each value. One that does not fit fails when the expression is run. */
crosscast_status crosscast_expression_cast(crosscast_expression* value, xc_dtype dtype,
                                           const crosscast_cast_options* options,
                                           crosscast_expression** result, crosscast_error** error);

/** For crosscast_function_create. */
typedef struct crosscast_function_options {
  size_t struct_size;
  const char* preamble; /**< Source that comes first: macros, types and helper functions. */
} crosscast_function_options;

/** From one definition, "float twice(float x) { return 2 * x; }", and the user functions that it
 * calls. A bad body fails when it is first run. The text is code, so it must be trusted. */
crosscast_status crosscast_function_create(const char* text, int32_t count,
                                           crosscast_function* const* dependencies,
                                           const crosscast_function_options* options,
                                           crosscast_function** result, crosscast_error** error);
/** Calls a user function on each element of its arguments. */
crosscast_status crosscast_expression_call(crosscast_function* function, int32_t count,
                                           crosscast_expression* const* arguments,
                                           crosscast_expression** result, crosscast_error** error);

/** The dtype and the shape that an expression's values have. */
typedef struct crosscast_expression_info {
  size_t struct_size;
  xc_dtype dtype;
  int32_t rank;
  const int64_t* shape;
} crosscast_expression_info;

/** The call of a function that has no result has no info. */
crosscast_status crosscast_expression_get_info(crosscast_expression* expression,
                                               crosscast_expression_info* info,
                                               crosscast_error** error);

/* ---- Running expressions. The work is complete on return, and a result is a new array on the
 * device of the expression's arrays. ---- */

/** Broadcasts and converts each value into its destination, in one pass. They all have one shape.
 */
crosscast_status crosscast_assign(int32_t count, crosscast_expression* const* values,
                                  crosscast_array* const* destinations,
                                  const crosscast_cast_options* options, crosscast_error** error);
/** A dtype of zero keeps the expression's. */
crosscast_status crosscast_evaluate(crosscast_expression* value, xc_dtype dtype,
                                    const crosscast_cast_options* options, crosscast_array** result,
                                    crosscast_error** error);
/** Keeps no result: for a user function that writes through a pointer. */
crosscast_status crosscast_for_each(crosscast_expression* call, crosscast_error** error);

enum { CROSSCAST_REDUCE_KEEPDIMS = 1 /**< The reduced axes stay, with the extent one. */ };

/** For the four reductions. Its flags are the CROSSCAST_REDUCE_ values. */
typedef struct crosscast_reduce_options {
  size_t struct_size;
  crosscast_expression* initial; /**< A literal, which only a reduction by a function takes. */
  uint64_t flags;
  double ddof; /**< Only for "var", which divides by the count less this. */
} crosscast_reduce_options;

/** Reduces every axis by "sum", "prod", "min", "max", "mean", "var", "argmin" or "argmax". The last
 * two give the row-major position of the first NaN, or else of the first extreme, as an int64. */
crosscast_status crosscast_reduce(crosscast_expression* values, const char* name,
                                  const crosscast_reduce_options* options, crosscast_array** result,
                                  crosscast_error** error);
/** The same by `T combine(T, T)`, which must be associative and commutative. */
crosscast_status crosscast_reduce_with(crosscast_expression* values, crosscast_function* combine,
                                       const crosscast_reduce_options* options,
                                       crosscast_array** result, crosscast_error** error);
/** As crosscast_reduce, along `count` different axes. */
crosscast_status crosscast_reduce_along(crosscast_expression* values, const char* name,
                                        int32_t count, const int64_t* axes,
                                        const crosscast_reduce_options* options,
                                        crosscast_array** result, crosscast_error** error);
/** As crosscast_reduce_with, along `count` different axes. */
crosscast_status crosscast_reduce_along_with(crosscast_expression* values,
                                             crosscast_function* combine, int32_t count,
                                             const int64_t* axes,
                                             const crosscast_reduce_options* options,
                                             crosscast_array** result, crosscast_error** error);

/** Here and below, a `fold` is "sum", "prod", "min" or "max". It takes the place of `combine`, so
 * at most one of the two may be given. */
typedef struct crosscast_scan_options {
  size_t struct_size;
  crosscast_function* combine;   /**< An associative `T combine(T, T)`. By default the scan adds. */
  crosscast_expression* initial; /**< One value, which makes the scan exclusive. */
  const char* fold;
} crosscast_scan_options;

/** Element k combines values 0 to k, or else `initial` and values 0 to k - 1. It takes one axis. */
crosscast_status crosscast_scan(crosscast_expression* values, const crosscast_scan_options* options,
                                crosscast_array** result, crosscast_error** error);
/** The same for each line along an axis. */
crosscast_status crosscast_scan_along(crosscast_expression* values, int32_t axis,
                                      const crosscast_scan_options* options,
                                      crosscast_array** result, crosscast_error** error);

/** How runs of equal keys are found and combined. */
typedef struct crosscast_by_key_options {
  size_t struct_size;
  crosscast_function* combine; /**< An associative `T combine(T, T)`. By default values add up. */
  crosscast_expression*
      initial; /**< One value, which makes a scan exclusive. A reduction has none. */
  const char* fold;
  crosscast_function* equal; /**< `bool equal(T, T)`, of a key and the next. By default it is ==. */
} crosscast_by_key_options;

/** For each run of neighbours with equal keys, gives its first key and its values combined. Keys
 * and values have one axis. */
crosscast_status crosscast_reduce_by_key(crosscast_expression* keys, crosscast_expression* values,
                                         const crosscast_by_key_options* options,
                                         crosscast_array** run_keys, crosscast_array** run_values,
                                         crosscast_error** error);
/** A scan that starts over at each such run. */
crosscast_status crosscast_scan_by_key(crosscast_expression* keys, crosscast_expression* values,
                                       const crosscast_by_key_options* options,
                                       crosscast_array** result, crosscast_error** error);

enum {
  CROSSCAST_SORT_DESCENDING = 1 /**< Keys go down, with NaN first. It takes no comparator. */
};

/** The order of a sort. Its flags are the CROSSCAST_SORT_ values. */
typedef struct crosscast_sort_options {
  size_t struct_size;
  crosscast_function* less; /**< `bool less(T, T)`. By default keys go up, with NaN last. */
  uint64_t flags;
} crosscast_sort_options;

/** It takes one axis. */
crosscast_status crosscast_sort(crosscast_expression* keys, const crosscast_sort_options* options,
                                crosscast_array** result, crosscast_error** error);
/** Also puts the first axis of `values` in the keys' order. It is stable. */
crosscast_status crosscast_sort_by_key(crosscast_expression* keys, crosscast_expression* values,
                                       const crosscast_sort_options* options,
                                       crosscast_array** sorted_keys,
                                       crosscast_array** sorted_values, crosscast_error** error);
/** Sorts each line along an axis. */
crosscast_status crosscast_sort_along(crosscast_expression* keys, int32_t axis,
                                      const crosscast_sort_options* options,
                                      crosscast_array** result, crosscast_error** error);
/** Gives the int64 positions along the axis that sort each line. It is stable. */
crosscast_status crosscast_argsort(crosscast_expression* keys, int32_t axis,
                                   const crosscast_sort_options* options, crosscast_array** result,
                                   crosscast_error** error);

/* ---- Indexing, joining and counting, which run expressions too ---- */

/** There are integer indices for each of `count` axes, from `first_axis` on. They broadcast
 * together, and their shape takes the place of those axes. The first that is out of range is an
 * error. */
crosscast_status crosscast_take(crosscast_expression* values, int32_t count,
                                crosscast_expression* const* indices, int32_t first_axis,
                                crosscast_array** result, crosscast_error** error);

/** Where an index repeats, the last value stays. With either option, the element is combined with
 * every value instead. */
typedef struct crosscast_scatter_options {
  size_t struct_size;
  crosscast_function* combine; /**< An associative and commutative `T combine(T, T)`. */
  const char* fold;
} crosscast_scatter_options;

/** Writes to the elements that crosscast_take would read. The values broadcast to the shape that it
 * would give. After an index out of range or a value that does not fit, nothing has been written.
 */
crosscast_status crosscast_scatter(crosscast_array* destination, int32_t count,
                                   crosscast_expression* const* indices, int32_t first_axis,
                                   crosscast_expression* values,
                                   const crosscast_scatter_options* options,
                                   crosscast_error** error);
/** NumPy's `values[mask]` and `destination[mask] = values`. The mask is of bools, and has the shape
 * of the leading axes. */
crosscast_status crosscast_take_where(crosscast_expression* values, crosscast_expression* mask,
                                      crosscast_array** result, crosscast_error** error);
/** NumPy's `destination[mask] = values`. */
crosscast_status crosscast_scatter_where(crosscast_array* destination, crosscast_expression* mask,
                                         crosscast_expression* values, crosscast_error** error);

/** Joins the parts along one of their axes. */
crosscast_status crosscast_concatenate(int32_t count, crosscast_expression* const* parts,
                                       int32_t axis, crosscast_array** result,
                                       crosscast_error** error);
/** Joins parts of one shape along a new axis. */
crosscast_status crosscast_stack(int32_t count, crosscast_expression* const* parts, int32_t axis,
                                 crosscast_array** result, crosscast_error** error);

/** The bins and the weights of a histogram. */
typedef struct crosscast_histogram_options {
  size_t struct_size;
  crosscast_expression* weights; /**< With them the counts are float64 sums, and else int64. */
  int64_t bins;                  /**< Of equal width. By default there are ten. */
  double low; /**< If both are zero, the bins reach from the least value to the greatest. */
  double high;
  crosscast_array* edges; /**< Any that do not decrease, in place of the three fields above. */
} crosscast_histogram_options;

/** A bin has its lower edge, and the last has both. NaN and values outside them are not counted. */
crosscast_status crosscast_histogram(crosscast_expression* values,
                                     const crosscast_histogram_options* options,
                                     crosscast_array** counts, crosscast_array** edges,
                                     crosscast_error** error);

/** For crosscast_bincount. There are at least `min_length` counts. */
typedef struct crosscast_bincount_options {
  size_t struct_size;
  crosscast_expression* weights; /**< As for a histogram. */
  int64_t min_length;
} crosscast_bincount_options;

/** How often each integer from 0 to the greatest occurs. One that is negative does not fit. */
crosscast_status crosscast_bincount(crosscast_expression* values,
                                    const crosscast_bincount_options* options,
                                    crosscast_array** result, crosscast_error** error);

/* ---- Packed and quantised arrays ---- */

/** From a dtype of fewer than 8 bits to one stream of uint8, with the first element in the lowest
 * bits; and back. */
crosscast_status crosscast_pack(crosscast_array* values, crosscast_array** result,
                                crosscast_error** error);
/** The way back from crosscast_pack, into an array of that dtype and shape. */
crosscast_status crosscast_unpack(crosscast_array* bytes, xc_dtype dtype, int32_t rank,
                                  const int64_t* shape, crosscast_array** result,
                                  crosscast_error** error);

/** How scales are chosen and stored. */
typedef struct crosscast_quantize_options {
  size_t struct_size;
  const char* scales;      /**< "best" or "amax" */
  int64_t group_size;      /**< For int4. */
  xc_dtype scale_dtype;    /**< The values' own, in place of float32. */
  float largest_magnitude; /**< For fp8-tensor and nvfp4, in place of the values' own. */
} crosscast_quantize_options;

/** The schemes are those of docs/quantization.md. A NaN or an infinity does not fit. */
crosscast_status crosscast_quantize(crosscast_array* values, const char* scheme,
                                    const crosscast_quantize_options* options,
                                    crosscast_quantized** result, crosscast_error** error);
/** From its parts. `tensor_scale` is 1 for all but nvfp4. For a plugin's block encoding, the codes
 * are its bytes, and `scales` is NULL. */
crosscast_status crosscast_quantized_create(const char* scheme, crosscast_array* codes,
                                            crosscast_array* scales, float tensor_scale,
                                            crosscast_quantized** result, crosscast_error** error);

/** What is known of a quantised array. */
typedef struct crosscast_quantized_info {
  size_t struct_size;
  const char* scheme;
  int32_t rank;
  float tensor_scale;
  const int64_t* shape; /**< Of the values. */
  const int64_t* block_shape;
} crosscast_quantized_info;

/** Describes a quantised array. */
crosscast_status crosscast_quantized_get_info(crosscast_quantized* quantized,
                                              crosscast_quantized_info* info,
                                              crosscast_error** error);
/** Gives the codes and the scales, without copying them. */
crosscast_status crosscast_quantized_get_parts(crosscast_quantized* quantized,
                                               crosscast_array** codes, crosscast_array** scales,
                                               crosscast_error** error);

/** For crosscast_dequantize. */
typedef struct crosscast_dequantize_options {
  size_t struct_size;
  uint64_t mode; /**< An xc_mode. */
} crosscast_dequantize_options;

/** Into an array of the values' shape, on the codes' device. */
crosscast_status crosscast_dequantize(crosscast_quantized* quantized, crosscast_array* destination,
                                      const crosscast_dequantize_options* options,
                                      crosscast_error** error);

/* ---- Kernels that plugins register by name ---- */

/** With the versions of every device, which starts every enabled backend; or with those of one. */
crosscast_status crosscast_kernel_find(crosscast_runtime* runtime, const char* name,
                                       crosscast_kernel** result, crosscast_error** error);
/** The same, with the versions of one device. */
crosscast_status crosscast_kernel_find_on(crosscast_device* device, const char* name,
                                          crosscast_kernel** result, crosscast_error** error);
/** Runs the best version that takes the arrays' dtypes and shapes, and gives its device in
 * `chosen`, which may be NULL. Arrays may be anywhere, in any layout. Each scalar is a literal. The
 * work is complete on return. */
crosscast_status crosscast_kernel_call(crosscast_kernel* kernel, int32_t input_count,
                                       crosscast_array* const* inputs, int32_t output_count,
                                       crosscast_array* const* outputs, int32_t scalar_count,
                                       crosscast_expression* const* scalars,
                                       crosscast_device** chosen, crosscast_error** error);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif

#endif /* CROSSCAST_C_API_H */
