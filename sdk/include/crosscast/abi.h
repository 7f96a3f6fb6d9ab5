/** @file
 * The contract between the Crosscast runtime (the host) and a plugin. It is C99.
 *
 * A plugin exports one function, crosscast_plugin_init, and describes itself there by calling the
 * host's register_* functions.
 *
 * Rules that hold throughout:
 *  - Every struct starts with its size, and only grows at the end. A field past `struct_size` reads
 *    as zero, and zero always means the behaviour from before the field existed. Set the size with
 *    sizeof; test for a newer field with XC_HAS_FIELD.
 *  - A pointer argument is borrowed for the length of the call unless its comment says otherwise.
 *    Neither side frees the other's memory, and no exception crosses.
 *  - Any function may be called from any thread, and from several at once, unless its comment says
 *    otherwise.
 *  - Sizes, offsets and strides are in bytes. Strings are UTF-8 and end in a NUL.
 */
#ifndef CROSSCAST_ABI_H
#define CROSSCAST_ABI_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/** Changes only if the rules above must be broken. A host refuses a plugin of another major. */
#define XC_ABI_MAJOR 1

/** The most axes that an array can have. */
#define XC_MAX_RANK 64
/** The most bytes in one element of a dtype that is not a short vector. */
#define XC_MAX_ELEMENT_SIZE 16

/** Whether the other side's struct is new enough to have a field. */
#define XC_HAS_FIELD(type, pointer, field) \
  ((pointer)->struct_size >= offsetof(type, field) + sizeof((pointer)->field))

/* ---- Statuses and messages ---- */

/** What a function gives: XC_OK, or one of the reasons that follow it. */
typedef int32_t xc_status;
enum {
  XC_OK = 0,
  XC_DECLINED = 1,     /**< A copy entry wrote nothing and wants the host to find another route. */
  XC_DOES_NOT_FIT = 2, /**< A value failed its mode's check; see xc_misfit. */
  XC_OUT_OF_MEMORY = 3,
  XC_DEVICE_LOST = 4,
  XC_INVALID_ARGUMENT = 5,
  XC_COMPILE_ERROR = 6,
  XC_UNAVAILABLE = 7, /**< No driver, or no device. */
  XC_FAILED = 8       /**< Anything else. A host treats a status that it does not know as this. */
};

/** Takes the reason for a failure. The host owns it, and copies the text. */
typedef struct xc_sink {
  size_t struct_size;
  /** Gives the host the reason. */
  void (*write)(struct xc_sink* sink, const char* message);
} xc_sink;

/** How much a message matters: one of the XC_LOG_ values. */
typedef int32_t xc_log_level;
enum { XC_LOG_DEBUG = 0, XC_LOG_INFO = 1, XC_LOG_WARNING = 2 };

/* ---- Datatypes and modes ---- */

/** The built-in values are fixed. Those from register_dtype last for one process. Zero is none. */
typedef uint32_t xc_dtype;
enum {
  XC_BOOL = 1,
  XC_INT8 = 2,
  XC_INT16 = 3,
  XC_INT32 = 4,
  XC_INT64 = 5,
  XC_UINT8 = 6,
  XC_UINT16 = 7,
  XC_UINT32 = 8,
  XC_UINT64 = 9,
  XC_FLOAT16 = 10,
  XC_BFLOAT16 = 11,
  XC_FLOAT32 = 12,
  XC_FLOAT64 = 13,
  XC_FLOAT8_E4M3FN = 14,
  XC_FLOAT8_E5M2 = 15,
  /** Not every host has the rest: see abi_vocabulary.h. One of fewer than 8 bits is the low bits of
   * a byte. A conversion ignores the others, and writes them as zero. */
  XC_INT4 = 16,
  XC_UINT4 = 17,
  XC_INT2 = 18,
  XC_UINT2 = 19,
  XC_FLOAT8_E4M3FNUZ = 20,
  XC_FLOAT8_E5M2FNUZ = 21,
  XC_FLOAT6_E2M3FN = 22,
  XC_FLOAT6_E3M2FN = 23,
  XC_FLOAT4_E2M1FN = 24,
  XC_FLOAT8_E8M0FNU = 25,
  XC_COMPLEX64 = 26, /**< The real part, then the imaginary one. Both dtypes are aligned to 8. */
  XC_COMPLEX128 = 27
};

/** What a dtype's values are: one of the XC_KIND_ values. */
typedef uint32_t xc_dtype_kind;
enum {
  XC_KIND_OTHER = 0,
  XC_KIND_BOOL = 1,
  XC_KIND_INT = 2,
  XC_KIND_UINT = 3,
  XC_KIND_FLOAT = 4,
  XC_KIND_COMPLEX = 5 /**< No plugin's dtype has it. */
};

/** A dtype that a plugin adds. */
typedef struct xc_dtype_info {
  size_t struct_size;
  const char* name;  /**< Namespaced, in lower case: "acme.fixed16". */
  const char* range; /**< For error messages: "-32768 to 32767.99998". May be NULL. */
  xc_dtype_kind kind;
  uint32_t bits;      /**< Of one element. This host takes whole bytes, to XC_MAX_ELEMENT_SIZE. */
  uint32_t alignment; /**< A power of two that divides the size. Zero means 1. */
  uint32_t lanes;     /**< Zero means 1, which is all that this host takes. */
  /** A built-in type, up to XC_FLOAT8_E5M2, that holds every value. Register copy entries to and
   * from it, and the host chains them to reach every other type. A float carrier needs two more
   * significant bits than this type has, and a wider range, for that chain to round once. */
  xc_dtype carrier;
  uint32_t flags; /**< None yet. */
} xc_dtype_info;

/** The first four are the modes of docs/numerics.md. */
typedef uint32_t xc_mode;
enum {
  XC_MODE_CHECKED = 0,
  XC_MODE_EXACT = 1,
  XC_MODE_SATURATE = 2,
  XC_MODE_UNCHECKED = 3,
  /** To a float, on the way to a plugin's dtype: truncate, set the last bit if that lost anything,
   * and stop at the largest finite value. Never fails. Optional, like any other entry. */
  XC_MODE_ROUND_TO_ODD = 4,
  /** Only the key of an entry, which then gets the copies with a rounding other than the default.
   * Their own `mode` is CHECKED, SATURATE or UNCHECKED. Optional too. */
  XC_MODE_WITH_ROUNDING = 5
};

/** Which neighbour a value becomes, if the destination lacks it. See docs/numerics.md. */
typedef uint32_t xc_rounding;
enum {
  XC_ROUNDING_DEFAULT = 0, /**< NEAREST to a float, and TOWARD_ZERO to an integer. */
  XC_ROUNDING_NEAREST = 1,
  XC_ROUNDING_TOWARD_ZERO = 2,
  XC_ROUNDING_UP = 3,
  XC_ROUNDING_DOWN = 4,
  XC_ROUNDING_STOCHASTIC = 5 /**< By the draws of crosscast/sdk/random.hpp. */
};

/* ---- Containers and devices ---- */

/** A kind of place where bytes live. Values from register_container last for one runtime. */
typedef uint32_t xc_container;
enum {
  XC_CONTAINER_HOST = 1,       /**< The handle is an address in the process. */
  XC_CONTAINER_MAPPED_FILE = 2 /**< Converts to XC_CONTAINER_HOST. */
};

enum {
  /** Handles are addresses in one space, so different handles can reach the same bytes. Without
   * this flag they are opaque, and memory behind different handles never overlaps. */
  XC_CONTAINER_ADDRESSED = 1
};

/** A kind of memory that a plugin adds. */
typedef struct xc_container_info {
  size_t struct_size;
  const char* name; /**< Namespaced, in lower case: "cuda.pinned". */
  uint64_t flags;
} xc_container_info;

/** Defined by each plugin; the host only passes the pointers back. */
typedef struct xc_device xc_device;
typedef struct xc_stream xc_stream; /**< A queue of work, which the plugin defines too. */
typedef struct xc_event xc_event;   /**< A point in such a queue, which the plugin defines too. */

/** Shows memory of one container kind as another, without copying. Offsets carry over. */
typedef struct xc_container_conversion {
  size_t struct_size;
  xc_container source;      /**< One of this plugin's. */
  xc_container destination; /**< XC_CONTAINER_HOST, or one of this plugin's. */
  /** Gives the handle under the new kind, valid while the old one is. NULL keeps the handle. */
  void* (*convert)(xc_device* device, void* handle);
} xc_container_conversion;

enum {
  XC_DEVICE_ACCELERATOR = 1 /**< Real hardware apart from the CPU, which `auto` may pick. */
};

/** A device that a plugin offers. */
typedef struct xc_device_info {
  size_t struct_size;
  const char* description; /**< "NVIDIA H100 PCIe" */
  const char* features;    /**< Separated by spaces. May be NULL. */
  int64_t memory;          /**< Zero if unknown. */
  int64_t max_allocation;  /**< Zero if there is no limit. */
  xc_container container;  /**< What its arrays live in. The host allocates XC_CONTAINER_HOST. */
  /** Host-visible memory that transfers faster than ordinary memory does, or zero. */
  xc_container staging_container;
  uint64_t flags;
} xc_device_info;

/** A run of bytes to move between a device and the host. */
typedef struct xc_transfer {
  size_t struct_size;
  xc_device* device;
  void* handle;
  int64_t offset;
  int64_t size;      /**< Above zero. */
  void* host;        /**< An upload only reads it. */
  xc_stream* stream; /**< NULL: finish before returning. Else see xc_streams. */
  uint64_t container;
} xc_transfer;

/** A plugin that only adds dtypes or entries for host memory leaves the device functions NULL. */
typedef struct xc_plugin {
  size_t struct_size;
  uint64_t abi_major; /**< XC_ABI_MAJOR. This field is here in every major version. */

  /** One instance's state; a process may hold several instances. Once register_plugin has
   * succeeded, the host calls destroy last of all, even if initialisation goes on to fail. */
  void* context;
  /** Frees `context`. */
  void (*destroy)(void* context);

  /** Opens the device that was registered at `index`, when it is first used. The host closes it
   * after releasing its memory, streams and events. */
  xc_status (*open)(void* context, int32_t index, xc_device** device, xc_sink* sink);
  /** Closes what `open` gave. */
  void (*close)(xc_device* device);

  /** `size` is above zero, and the memory is aligned for every dtype. The handle is not NULL. The
   * host releases it once, when no work uses it any more. */
  xc_status (*allocate)(xc_device* device, xc_container container, int64_t size, void** handle,
                        xc_sink* sink);
  /** Frees what `allocate` gave. */
  void (*release)(xc_device* device, xc_container container, void* handle);

  /** Transfers on different threads may overlap where no value is at stake: a download may read
   * bytes that it goes on to discard, or that an upload is rewriting unchanged. */
  xc_status (*upload)(const xc_transfer* transfer, xc_sink* sink);
  /** The way back, from the device to the host. */
  xc_status (*download)(const xc_transfer* transfer, xc_sink* sink);

  /** Gives an optional table by name, or NULL. The table lives until destroy. May be NULL. */
  const void* (*extension)(void* context, const char* name);
} xc_plugin;

/* ---- Copies ---- */

/** The positions that an operation visits. There is at least one axis and one element. Axes come
 * outermost first, sorted by the destination's strides, which are positive.
 *
 * The element at position p is number `index_origin + sum(p[k] * index_strides[k])` in the
 * row-major order of the caller's view. Unless it rounds stochastically, a copy needs that number
 * only to report a misfit, so there the stride is zero along an axis that repeats the source, and
 * along all if it cannot fail. */
typedef struct xc_layout {
  size_t struct_size;
  int64_t rank;
  const int64_t* extents;
  const int64_t* index_strides;
  int64_t index_origin;
} xc_layout;

/** One side of an operation. The element at position p starts `offset + sum(p[k] * strides[k])`
 * bytes into `handle`. It is aligned for its dtype, except in XC_CONTAINER_HOST. */
typedef struct xc_operand {
  size_t struct_size;
  xc_device* device; /**< NULL in XC_CONTAINER_HOST. */
  void* handle;
  int64_t offset;
  int64_t size;           /**< Every element lies within this many bytes of the handle's start. */
  const int64_t* strides; /**< A source's may be negative or zero. */
  xc_container container;
  xc_dtype dtype;
} xc_operand;

/** The failing element with the smallest index. The host owns it, and starts `index` at -1. */
typedef struct xc_misfit {
  size_t struct_size;
  int64_t index;
  unsigned char value[XC_MAX_ELEMENT_SIZE]; /**< The source element, as stored. */
} xc_misfit;

/** What a copy entry is asked to do. */
typedef struct xc_copy {
  size_t struct_size;
  const xc_layout* layout;
  const xc_operand* source;
  const xc_operand* destination; /**< It overlaps neither the source nor itself. */
  xc_misfit* misfit;
  xc_stream* stream; /**< NULL: finish before returning. Else see xc_streams. */
  uint64_t mode;
  /** These are for an entry whose key is XC_MODE_WITH_ROUNDING, which declines a rounding that it
   * does not know. Element number n takes the seed's draw number `first_draw + n`. */
  uint64_t rounding;
  uint64_t seed;
  int64_t first_draw;
} xc_copy;

enum {
  XC_ENTRY_DENSE_ONLY = 1,     /**< Only for operands that are both contiguous in layout order. */
  XC_ENTRY_BETWEEN_DEVICES = 2 /**< Only for operands on two devices; without it, only on one. */
};

/** Claims one conversion. Several entries may share a key: the host takes the fastest, then the one
 * whose backend has the higher priority, and turns to the next when an entry declines. */
typedef struct xc_copy_entry {
  size_t struct_size;
  xc_container source_container;
  xc_container destination_container;
  xc_dtype source_dtype;
  xc_dtype destination_dtype;
  xc_mode mode;
  uint32_t flags;
  /** A rough speed in GB/s, reads and writes together, used only to compare routes. Zero means 50,
   * which beats the CPU plugin's 20. */
  double bandwidth;
  void* context; /**< Passed to `copy`. It stays the plugin's. */
  /** Touches no byte outside the destination's elements. On XC_DOES_NOT_FIT it has filled in
   * `misfit`, and has converted at least the elements with a smaller index. */
  xc_status (*copy)(void* context, const xc_copy* copy, xc_sink* sink);
} xc_copy_entry;

/* ---- Streams: an optional extension ---- */

/** The name of the table xc_streams. */
#define XC_EXTENSION_STREAMS "crosscast.streams"

/** A stream runs its transfers and copies in order, perhaps after the call that queued them has
 * returned XC_OK. Such work is complete once synchronize, or wait_event on a later event, has
 * returned, with any status. Until then the host keeps its memory and its xc_misfit alive, and by
 * then the plugin has filled in the misfit, if there was one.
 *
 * The host makes one call at a time on a stream and its events, except that wait_event, query_event
 * and another stream's order_after may run beside any other call. */
typedef struct xc_streams {
  size_t struct_size;
  /** Makes a stream on the device. */
  xc_status (*create)(xc_device* device, xc_stream** stream, xc_sink* sink);
  void (*destroy)(xc_stream* stream); /**< Its work is complete, and its events are gone. */
  /** Waits for all the stream's work. */
  xc_status (*synchronize)(xc_stream* stream, xc_sink* sink);

  /** An event is reached when all that was queued on the stream before it has run. */
  xc_status (*record_event)(xc_stream* stream, xc_event** event, xc_sink* sink);
  /** Frees an event. */
  void (*destroy_event)(xc_event* event);
  /** Gives 1 if the event has been reached, and else 0. It does not block. */
  xc_status (*query_event)(xc_event* event, int32_t* reached, xc_sink* sink);
  /** Blocks until the event is reached. */
  xc_status (*wait_event)(xc_event* event, xc_sink* sink);
  /** Holds back the stream's later work until an event of the same device is reached. */
  xc_status (*order_after)(xc_stream* stream, xc_event* event, xc_sink* sink);
} xc_streams;

/* ---- Native handles: an optional extension ---- */

/** The name of the table xc_native. */
#define XC_EXTENSION_NATIVE "crosscast.native"

/** Lets an application mix its own use of the driver with the plugin's. Any function may be NULL.
 */
typedef struct xc_native {
  size_t struct_size;
  /** One of the driver's objects behind a device, such as "context". The plugin still owns it. */
  xc_status (*device_handle)(xc_device* device, const char* name, void** handle, xc_sink* sink);
  /** Checks that the application's memory can serve as this device's, and gives how many bytes
   * follow the handle. The host never releases such memory. */
  xc_status (*inspect_memory)(xc_device* device, xc_container container, void* handle,
                              int64_t* size, xc_sink* sink);
  /** A stream over one of the application's. Destroying it leaves the application's as it was. */
  xc_status (*wrap_stream)(xc_device* device, void* handle, xc_stream** stream, xc_sink* sink);
  /** The driver's own queue behind a stream. */
  void* (*stream_handle)(xc_stream* stream);
  /** As xc_plugin's open, but inside the driver context that the application's stream belongs to.
   * Also gives the index of the registered device that this is. */
  xc_status (*open_shared)(void* context, void* stream_handle, int32_t* index, xc_device** device,
                           xc_sink* sink);
} xc_native;

/* ---- The host ---- */

/** It lives until the plugin's destroy returns. The register_* functions and `option` work only
 * inside crosscast_plugin_init, on its thread, and they copy what they are given. Registrations
 * take effect together, and only if every one of them and the initialisation itself succeed. */
typedef struct xc_host {
  size_t struct_size;
  uint64_t abi_major;
  /** Call this first. It and the fields above are here in every major version. */
  xc_status (*register_plugin)(const struct xc_host* host, const xc_plugin* plugin);

  /** Adds a dtype, and gives its number. */
  xc_status (*register_dtype)(const struct xc_host* host, const xc_dtype_info* info,
                              xc_dtype* dtype);
  /** Adds a kind of memory, and gives its number. */
  xc_status (*register_container)(const struct xc_host* host, const xc_container_info* info,
                                  xc_container* container);
  /** Lets one kind of memory pass for another. */
  xc_status (*register_conversion)(const struct xc_host* host,
                                   const xc_container_conversion* conversion);
  /** Devices are numbered from zero in the order of these calls. */
  xc_status (*register_device)(const struct xc_host* host, const xc_device_info* info);
  /** Claims a conversion. */
  xc_status (*register_copy)(const struct xc_host* host, const xc_copy_entry* entry);

  /** One of the backend's config options, or NULL: a string as it is, anything else as JSON. Ask
   * for every option that the plugin knows, since the host reports the rest as mistakes. */
  const char* (*option)(const struct xc_host* host, const char* name);
  /** Sends a message to the application's log. It works for as long as the host lives. */
  void (*log)(const struct xc_host* host, xc_log_level level, const char* message);
  /** Gives an optional table by name, or NULL. The table lives as long as the host. */
  const void* (*extension)(const struct xc_host* host, const char* name);
  /** Counts a run of a compiler, and logs "compiled " and `what`. It works whenever `log` does. */
  void (*report_compilation)(const struct xc_host* host, const char* what);
} xc_host;

/** The type of crosscast_plugin_init, for a plugin that is linked into the program. */
typedef xc_status (*xc_plugin_init)(const xc_host* host, xc_sink* sink);

/** Runs once for each runtime that starts the plugin. The library is never unloaded. */
__attribute__((visibility("default"))) xc_status crosscast_plugin_init(const xc_host* host,
                                                                       xc_sink* sink);

#ifdef __cplusplus
}
#endif

#endif /* CROSSCAST_ABI_H */
