// The C API as hosts have been built against it, on 64-bit systems. This file fails to compile if a
// field moves, a number changes, or a function changes its type. Add to it what is added to the
// API, and never alter a line other than a LAST_FIELD.
#include <cstddef>
#include <type_traits>

// One program may be both a host and a plugin, in C and in C++.
#include "crosscast/abi_expressions.h"
#include "crosscast/c_api.h"
#include "crosscast/crosscast.hpp"
#include "crosscast/dlpack.hpp"
#include "crosscast/formats/c_api.h"

#define FIELD(owner, name, offset, ...)              \
  static_assert(offsetof(owner, name) == (offset) && \
                std::is_same_v<decltype(owner::name), __VA_ARGS__>)
// A field that was appended must not land in padding, which an older host may not have cleared.
#define LAST_FIELD(owner, name) \
  static_assert(offsetof(owner, name) + sizeof(owner::name) == sizeof(owner))
#define FUNCTION(name, ...) static_assert(std::is_same_v<decltype(name), __VA_ARGS__>)

// NOLINTBEGIN(bugprone-sizeof-expression)

static_assert(std::is_same_v<crosscast_status, int32_t>);
static_assert(CROSSCAST_OK == 0);
static_assert(CROSSCAST_DOES_NOT_FIT == 2);
static_assert(CROSSCAST_OUT_OF_MEMORY == 3);
static_assert(CROSSCAST_DEVICE_LOST == 4);
static_assert(CROSSCAST_INVALID_ARGUMENT == 5);
static_assert(CROSSCAST_COMPILE_ERROR == 6);
static_assert(CROSSCAST_UNAVAILABLE == 7);
static_assert(CROSSCAST_FAILED == 8);
static_assert(CROSSCAST_OUT_OF_BOUNDS == 64);
static_assert(CROSSCAST_NO_ROUTE == 65);
static_assert(CROSSCAST_CONFIG_ERROR == 66);
static_assert(CROSSCAST_WRAP_READ_ONLY == 1);
static_assert(CROSSCAST_ARRAY_WRITABLE == 1);
static_assert(CROSSCAST_ARRAY_CONTIGUOUS == 2);
static_assert(CROSSCAST_ARRAY_HOST_ACCESSIBLE == 4);
static_assert(CROSSCAST_COPY_ALL_OR_NOTHING == 1);
static_assert(CROSSCAST_COPY_NO_STAGING == 2);

FIELD(crosscast_error_info, struct_size, 0, size_t);
FIELD(crosscast_error_info, message, 8, const char*);
FIELD(crosscast_error_info, status, 16, crosscast_status);
FIELD(crosscast_error_info, rank, 20, int32_t);
FIELD(crosscast_error_info, index, 24, const int64_t*);
FIELD(crosscast_error_info, value, 32, double);
FIELD(crosscast_error_info, value_bits, 40, uint64_t);
FIELD(crosscast_error_info, source_dtype, 48, xc_dtype);
FIELD(crosscast_error_info, destination_dtype, 52, xc_dtype);
FIELD(crosscast_error_info, imaginary_part, 56, double);
LAST_FIELD(crosscast_error_info, imaginary_part);

FIELD(crosscast_runtime_options, struct_size, 0, size_t);
FIELD(crosscast_runtime_options, config_file, 8, const char*);
FIELD(crosscast_runtime_options, config_json, 16, const char*);
FIELD(crosscast_runtime_options, base_directory, 24, const char*);
FIELD(crosscast_runtime_options, log, 32, void (*)(void*, xc_log_level, const char*));
FIELD(crosscast_runtime_options, release, 40, void (*)(void*));
FIELD(crosscast_runtime_options, context, 48, void*);
LAST_FIELD(crosscast_runtime_options, context);

FIELD(crosscast_device_info, struct_size, 0, size_t);
FIELD(crosscast_device_info, name, 8, const char*);
FIELD(crosscast_device_info, backend, 16, const char*);
FIELD(crosscast_device_info, description, 24, const char*);
FIELD(crosscast_device_info, features, 32, const char*);
FIELD(crosscast_device_info, containers, 40, const char*);
FIELD(crosscast_device_info, memory, 48, int64_t);
FIELD(crosscast_device_info, max_allocation, 56, int64_t);
FIELD(crosscast_device_info, flags, 64, uint64_t);
LAST_FIELD(crosscast_device_info, flags);

FIELD(crosscast_dtype_info, struct_size, 0, size_t);
FIELD(crosscast_dtype_info, name, 8, const char*);
FIELD(crosscast_dtype_info, size, 16, int32_t);
FIELD(crosscast_dtype_info, alignment, 20, int32_t);
FIELD(crosscast_dtype_info, bits, 24, int32_t);
FIELD(crosscast_dtype_info, lanes, 28, int32_t);
FIELD(crosscast_dtype_info, kind, 32, xc_dtype_kind);
FIELD(crosscast_dtype_info, carrier, 36, xc_dtype);
LAST_FIELD(crosscast_dtype_info, carrier);

FIELD(crosscast_array_options, struct_size, 0, size_t);
FIELD(crosscast_array_options, container, 8, const char*);
LAST_FIELD(crosscast_array_options, container);

FIELD(crosscast_wrap_options, struct_size, 0, size_t);
FIELD(crosscast_wrap_options, flags, 8, uint64_t);
FIELD(crosscast_wrap_options, offset, 16, int64_t);
FIELD(crosscast_wrap_options, container, 24, const char*);
FIELD(crosscast_wrap_options, release, 32, void (*)(void*));
FIELD(crosscast_wrap_options, context, 40, void*);
LAST_FIELD(crosscast_wrap_options, context);

FIELD(crosscast_array_info, struct_size, 0, size_t);
FIELD(crosscast_array_info, dtype, 8, xc_dtype);
FIELD(crosscast_array_info, rank, 12, int32_t);
FIELD(crosscast_array_info, shape, 16, const int64_t*);
FIELD(crosscast_array_info, strides, 24, const int64_t*);
FIELD(crosscast_array_info, element_count, 32, int64_t);
FIELD(crosscast_array_info, container, 40, const char*);
FIELD(crosscast_array_info, flags, 48, uint64_t);
LAST_FIELD(crosscast_array_info, flags);

FIELD(crosscast_memory_info, struct_size, 0, size_t);
FIELD(crosscast_memory_info, address, 8, void*);
FIELD(crosscast_memory_info, memory, 16, void*);
FIELD(crosscast_memory_info, offset, 24, int64_t);
LAST_FIELD(crosscast_memory_info, offset);

FIELD(crosscast_copy_options, struct_size, 0, size_t);
FIELD(crosscast_copy_options, flags, 8, uint64_t);
FIELD(crosscast_copy_options, mode, 16, uint64_t);
FIELD(crosscast_copy_options, rounding, 24, uint64_t);
FIELD(crosscast_copy_options, seed, 32, uint64_t);
LAST_FIELD(crosscast_copy_options, seed);

FIELD(crosscast_cast_options, struct_size, 0, size_t);
FIELD(crosscast_cast_options, mode, 8, uint64_t);
FIELD(crosscast_cast_options, rounding, 16, uint64_t);
FIELD(crosscast_cast_options, seed, 24, uint64_t);
LAST_FIELD(crosscast_cast_options, seed);

FIELD(crosscast_function_options, struct_size, 0, size_t);
FIELD(crosscast_function_options, preamble, 8, const char*);
LAST_FIELD(crosscast_function_options, preamble);

FIELD(crosscast_expression_info, struct_size, 0, size_t);
FIELD(crosscast_expression_info, dtype, 8, xc_dtype);
FIELD(crosscast_expression_info, rank, 12, int32_t);
FIELD(crosscast_expression_info, shape, 16, const int64_t*);
LAST_FIELD(crosscast_expression_info, shape);

FIELD(crosscast_reduce_options, struct_size, 0, size_t);
FIELD(crosscast_reduce_options, initial, 8, crosscast_expression*);
FIELD(crosscast_reduce_options, flags, 16, uint64_t);
FIELD(crosscast_reduce_options, ddof, 24, double);
LAST_FIELD(crosscast_reduce_options, ddof);
static_assert(CROSSCAST_REDUCE_KEEPDIMS == 1);

FIELD(crosscast_scan_options, struct_size, 0, size_t);
FIELD(crosscast_scan_options, combine, 8, crosscast_function*);
FIELD(crosscast_scan_options, initial, 16, crosscast_expression*);
FIELD(crosscast_scan_options, fold, 24, const char*);
LAST_FIELD(crosscast_scan_options, fold);

FIELD(crosscast_sort_options, struct_size, 0, size_t);
FIELD(crosscast_sort_options, less, 8, crosscast_function*);
FIELD(crosscast_sort_options, flags, 16, uint64_t);
LAST_FIELD(crosscast_sort_options, flags);
static_assert(CROSSCAST_SORT_DESCENDING == 1);

FIELD(crosscast_by_key_options, struct_size, 0, size_t);
FIELD(crosscast_by_key_options, combine, 8, crosscast_function*);
FIELD(crosscast_by_key_options, initial, 16, crosscast_expression*);
FIELD(crosscast_by_key_options, fold, 24, const char*);
FIELD(crosscast_by_key_options, equal, 32, crosscast_function*);
LAST_FIELD(crosscast_by_key_options, equal);

FIELD(crosscast_scatter_options, struct_size, 0, size_t);
FIELD(crosscast_scatter_options, combine, 8, crosscast_function*);
FIELD(crosscast_scatter_options, fold, 16, const char*);
LAST_FIELD(crosscast_scatter_options, fold);

FIELD(crosscast_histogram_options, struct_size, 0, size_t);
FIELD(crosscast_histogram_options, weights, 8, crosscast_expression*);
FIELD(crosscast_histogram_options, bins, 16, int64_t);
FIELD(crosscast_histogram_options, low, 24, double);
FIELD(crosscast_histogram_options, high, 32, double);
FIELD(crosscast_histogram_options, edges, 40, crosscast_array*);
LAST_FIELD(crosscast_histogram_options, edges);

FIELD(crosscast_bincount_options, struct_size, 0, size_t);
FIELD(crosscast_bincount_options, weights, 8, crosscast_expression*);
FIELD(crosscast_bincount_options, min_length, 16, int64_t);
LAST_FIELD(crosscast_bincount_options, min_length);

FIELD(crosscast_linspace_options, struct_size, 0, size_t);
FIELD(crosscast_linspace_options, flags, 8, uint64_t);
LAST_FIELD(crosscast_linspace_options, flags);
static_assert(CROSSCAST_LINSPACE_NO_ENDPOINT == 1);

// NOLINTEND(bugprone-sizeof-expression)

FUNCTION(crosscast_version, const char*());
FUNCTION(crosscast_release, crosscast_status(void*));
FUNCTION(crosscast_error_get_info,
         crosscast_status(crosscast_error*, crosscast_error_info*, crosscast_error**));
FUNCTION(crosscast_runtime_create, crosscast_status(const crosscast_runtime_options*,
                                                    crosscast_runtime**, crosscast_error**));
FUNCTION(crosscast_runtime_release_idle_memory,
         crosscast_status(crosscast_runtime*, crosscast_error**));
FUNCTION(crosscast_device_find,
         crosscast_status(crosscast_runtime*, const char*, crosscast_device**, crosscast_error**));
FUNCTION(crosscast_device_count, crosscast_status(crosscast_runtime*, int32_t*, crosscast_error**));
FUNCTION(crosscast_device_at,
         crosscast_status(crosscast_runtime*, int32_t, crosscast_device**, crosscast_error**));
FUNCTION(crosscast_device_get_info,
         crosscast_status(crosscast_device*, crosscast_device_info*, crosscast_error**));
FUNCTION(crosscast_dtype_find,
         crosscast_status(crosscast_runtime*, const char*, xc_dtype*, crosscast_error**));
FUNCTION(crosscast_dtype_get_info,
         crosscast_status(xc_dtype, crosscast_dtype_info*, crosscast_error**));
FUNCTION(crosscast_array_create,
         crosscast_status(crosscast_device*, xc_dtype, int32_t, const int64_t*,
                          const crosscast_array_options*, crosscast_array**, crosscast_error**));
FUNCTION(crosscast_array_wrap,
         crosscast_status(crosscast_device*, void*, xc_dtype, int32_t, const int64_t*,
                          const int64_t*, const crosscast_wrap_options*, crosscast_array**,
                          crosscast_error**));
FUNCTION(crosscast_array_get_info,
         crosscast_status(crosscast_array*, crosscast_array_info*, crosscast_error**));
FUNCTION(crosscast_array_get_device,
         crosscast_status(crosscast_array*, crosscast_device**, crosscast_error**));
FUNCTION(crosscast_array_get_memory,
         crosscast_status(crosscast_array*, crosscast_memory_info*, crosscast_error**));
FUNCTION(crosscast_array_index, crosscast_status(crosscast_array*, int32_t, int64_t,
                                                 crosscast_array**, crosscast_error**));
FUNCTION(crosscast_array_slice, crosscast_status(crosscast_array*, int32_t, int64_t, int64_t,
                                                 int64_t, crosscast_array**, crosscast_error**));
FUNCTION(crosscast_array_permute, crosscast_status(crosscast_array*, int32_t, const int64_t*,
                                                   crosscast_array**, crosscast_error**));
FUNCTION(crosscast_array_reshape, crosscast_status(crosscast_array*, int32_t, const int64_t*,
                                                   crosscast_array**, crosscast_error**));
FUNCTION(crosscast_array_broadcast, crosscast_status(crosscast_array*, int32_t, const int64_t*,
                                                     crosscast_array**, crosscast_error**));
FUNCTION(crosscast_array_reinterpret,
         crosscast_status(crosscast_array*, xc_dtype, crosscast_array**, crosscast_error**));
FUNCTION(crosscast_array_read_only,
         crosscast_status(crosscast_array*, crosscast_array**, crosscast_error**));
FUNCTION(crosscast_copy, crosscast_status(crosscast_array*, crosscast_array*,
                                          const crosscast_copy_options*, crosscast_error**));
FUNCTION(crosscast_array_to,
         crosscast_status(crosscast_array*, crosscast_device*, xc_dtype,
                          const crosscast_copy_options*, crosscast_array**, crosscast_error**));
FUNCTION(crosscast_array_read, crosscast_status(crosscast_array*, xc_dtype, int64_t, void*,
                                                const crosscast_copy_options*, crosscast_error**));
FUNCTION(crosscast_array_write, crosscast_status(crosscast_array*, xc_dtype, int64_t, const void*,
                                                 const crosscast_copy_options*, crosscast_error**));
FUNCTION(crosscast_stream_create,
         crosscast_status(crosscast_device*, crosscast_stream**, crosscast_error**));
FUNCTION(crosscast_stream_wrap,
         crosscast_status(crosscast_device*, void*, crosscast_stream**, crosscast_error**));
FUNCTION(crosscast_stream_copy,
         crosscast_status(crosscast_stream*, crosscast_array*, crosscast_array*,
                          const crosscast_copy_options*, crosscast_error**));
FUNCTION(crosscast_stream_wait, crosscast_status(crosscast_stream*, crosscast_error**));
FUNCTION(crosscast_stream_record,
         crosscast_status(crosscast_stream*, crosscast_event**, crosscast_error**));
FUNCTION(crosscast_stream_order_after,
         crosscast_status(crosscast_stream*, crosscast_event*, crosscast_error**));
FUNCTION(crosscast_event_is_reached,
         crosscast_status(crosscast_event*, int32_t*, crosscast_error**));
FUNCTION(crosscast_event_wait, crosscast_status(crosscast_event*, crosscast_error**));
FUNCTION(crosscast_array_to_dlpack,
         crosscast_status(crosscast_array*, crosscast_stream*, DLManagedTensorVersioned**,
                          crosscast_error**));
FUNCTION(crosscast_array_to_legacy_dlpack, crosscast_status(crosscast_array*, crosscast_stream*,
                                                            DLManagedTensor**, crosscast_error**));
FUNCTION(crosscast_array_from_dlpack,
         crosscast_status(crosscast_runtime*, DLManagedTensorVersioned*, crosscast_stream*,
                          crosscast_array**, crosscast_error**));
FUNCTION(crosscast_array_from_legacy_dlpack,
         crosscast_status(crosscast_runtime*, DLManagedTensor*, crosscast_stream*,
                          crosscast_array**, crosscast_error**));
FUNCTION(crosscast_expression_array,
         crosscast_status(crosscast_array*, crosscast_expression**, crosscast_error**));
FUNCTION(crosscast_expression_int,
         crosscast_status(int64_t, crosscast_expression**, crosscast_error**));
FUNCTION(crosscast_expression_float,
         crosscast_status(double, crosscast_expression**, crosscast_error**));
FUNCTION(crosscast_expression_scalar,
         crosscast_status(xc_dtype, const void*, crosscast_expression**, crosscast_error**));
FUNCTION(crosscast_expression_element_index,
         crosscast_status(crosscast_expression**, crosscast_error**));
FUNCTION(crosscast_expression_element_index_along,
         crosscast_status(int32_t, crosscast_expression**, crosscast_error**));
FUNCTION(crosscast_expression_apply,
         crosscast_status(const char*, int32_t, crosscast_expression* const*, int32_t,
                          crosscast_expression**, crosscast_error**));
FUNCTION(crosscast_expression_cast,
         crosscast_status(crosscast_expression*, xc_dtype, const crosscast_cast_options*,
                          crosscast_expression**, crosscast_error**));
FUNCTION(crosscast_function_create,
         crosscast_status(const char*, int32_t, crosscast_function* const*,
                          const crosscast_function_options*, crosscast_function**,
                          crosscast_error**));
FUNCTION(crosscast_expression_call,
         crosscast_status(crosscast_function*, int32_t, crosscast_expression* const*,
                          crosscast_expression**, crosscast_error**));
FUNCTION(crosscast_expression_get_info,
         crosscast_status(crosscast_expression*, crosscast_expression_info*, crosscast_error**));
FUNCTION(crosscast_assign,
         crosscast_status(int32_t, crosscast_expression* const*, crosscast_array* const*,
                          const crosscast_cast_options*, crosscast_error**));
FUNCTION(crosscast_evaluate,
         crosscast_status(crosscast_expression*, xc_dtype, const crosscast_cast_options*,
                          crosscast_array**, crosscast_error**));
FUNCTION(crosscast_for_each, crosscast_status(crosscast_expression*, crosscast_error**));
FUNCTION(crosscast_reduce,
         crosscast_status(crosscast_expression*, const char*, const crosscast_reduce_options*,
                          crosscast_array**, crosscast_error**));
FUNCTION(crosscast_reduce_with,
         crosscast_status(crosscast_expression*, crosscast_function*,
                          const crosscast_reduce_options*, crosscast_array**, crosscast_error**));
FUNCTION(crosscast_scan, crosscast_status(crosscast_expression*, const crosscast_scan_options*,
                                          crosscast_array**, crosscast_error**));
FUNCTION(crosscast_sort, crosscast_status(crosscast_expression*, const crosscast_sort_options*,
                                          crosscast_array**, crosscast_error**));
FUNCTION(crosscast_sort_by_key, crosscast_status(crosscast_expression*, crosscast_expression*,
                                                 const crosscast_sort_options*, crosscast_array**,
                                                 crosscast_array**, crosscast_error**));
FUNCTION(crosscast_kernel_find,
         crosscast_status(crosscast_runtime*, const char*, crosscast_kernel**, crosscast_error**));
FUNCTION(crosscast_kernel_find_on,
         crosscast_status(crosscast_device*, const char*, crosscast_kernel**, crosscast_error**));
FUNCTION(crosscast_kernel_call,
         crosscast_status(crosscast_kernel*, int32_t, crosscast_array* const*, int32_t,
                          crosscast_array* const*, int32_t, crosscast_expression* const*,
                          crosscast_device**, crosscast_error**));
FUNCTION(crosscast_expression_arange,
         crosscast_status(crosscast_device*, xc_dtype, crosscast_expression*, crosscast_expression*,
                          crosscast_expression*, crosscast_expression**, crosscast_error**));
FUNCTION(crosscast_expression_linspace,
         crosscast_status(crosscast_device*, xc_dtype, double, double, int64_t,
                          const crosscast_linspace_options*, crosscast_expression**,
                          crosscast_error**));
FUNCTION(crosscast_expression_random,
         crosscast_status(crosscast_device*, xc_dtype, int32_t, const int64_t*, const char*,
                          uint64_t, crosscast_expression**, crosscast_error**));
FUNCTION(crosscast_reduce_along,
         crosscast_status(crosscast_expression*, const char*, int32_t, const int64_t*,
                          const crosscast_reduce_options*, crosscast_array**, crosscast_error**));
FUNCTION(crosscast_reduce_along_with,
         crosscast_status(crosscast_expression*, crosscast_function*, int32_t, const int64_t*,
                          const crosscast_reduce_options*, crosscast_array**, crosscast_error**));
FUNCTION(crosscast_scan_along,
         crosscast_status(crosscast_expression*, int32_t, const crosscast_scan_options*,
                          crosscast_array**, crosscast_error**));
FUNCTION(crosscast_reduce_by_key,
         crosscast_status(crosscast_expression*, crosscast_expression*,
                          const crosscast_by_key_options*, crosscast_array**, crosscast_array**,
                          crosscast_error**));
FUNCTION(crosscast_scan_by_key,
         crosscast_status(crosscast_expression*, crosscast_expression*,
                          const crosscast_by_key_options*, crosscast_array**, crosscast_error**));
FUNCTION(crosscast_sort_along,
         crosscast_status(crosscast_expression*, int32_t, const crosscast_sort_options*,
                          crosscast_array**, crosscast_error**));
FUNCTION(crosscast_argsort,
         crosscast_status(crosscast_expression*, int32_t, const crosscast_sort_options*,
                          crosscast_array**, crosscast_error**));
FUNCTION(crosscast_take,
         crosscast_status(crosscast_expression*, int32_t, crosscast_expression* const*, int32_t,
                          crosscast_array**, crosscast_error**));
FUNCTION(crosscast_scatter,
         crosscast_status(crosscast_array*, int32_t, crosscast_expression* const*, int32_t,
                          crosscast_expression*, const crosscast_scatter_options*,
                          crosscast_error**));
FUNCTION(crosscast_take_where, crosscast_status(crosscast_expression*, crosscast_expression*,
                                                crosscast_array**, crosscast_error**));
FUNCTION(crosscast_scatter_where, crosscast_status(crosscast_array*, crosscast_expression*,
                                                   crosscast_expression*, crosscast_error**));
FUNCTION(crosscast_concatenate, crosscast_status(int32_t, crosscast_expression* const*, int32_t,
                                                 crosscast_array**, crosscast_error**));
FUNCTION(crosscast_stack, crosscast_status(int32_t, crosscast_expression* const*, int32_t,
                                           crosscast_array**, crosscast_error**));
FUNCTION(crosscast_histogram,
         crosscast_status(crosscast_expression*, const crosscast_histogram_options*,
                          crosscast_array**, crosscast_array**, crosscast_error**));
FUNCTION(crosscast_bincount,
         crosscast_status(crosscast_expression*, const crosscast_bincount_options*,
                          crosscast_array**, crosscast_error**));

FIELD(crosscast_quantize_options, struct_size, 0, size_t);
FIELD(crosscast_quantize_options, scales, 8, const char*);
FIELD(crosscast_quantize_options, group_size, 16, int64_t);
FIELD(crosscast_quantize_options, scale_dtype, 24, xc_dtype);
FIELD(crosscast_quantize_options, largest_magnitude, 28, float);
LAST_FIELD(crosscast_quantize_options, largest_magnitude);

FIELD(crosscast_quantized_info, struct_size, 0, size_t);
FIELD(crosscast_quantized_info, scheme, 8, const char*);
FIELD(crosscast_quantized_info, rank, 16, int32_t);
FIELD(crosscast_quantized_info, tensor_scale, 20, float);
FIELD(crosscast_quantized_info, shape, 24, const int64_t*);
FIELD(crosscast_quantized_info, block_shape, 32, const int64_t*);
LAST_FIELD(crosscast_quantized_info, block_shape);

FIELD(crosscast_dequantize_options, struct_size, 0, size_t);
FIELD(crosscast_dequantize_options, mode, 8, uint64_t);
LAST_FIELD(crosscast_dequantize_options, mode);

FUNCTION(crosscast_array_real,
         crosscast_status(crosscast_array*, crosscast_array**, crosscast_error**));
FUNCTION(crosscast_array_imag,
         crosscast_status(crosscast_array*, crosscast_array**, crosscast_error**));
FUNCTION(crosscast_pack, crosscast_status(crosscast_array*, crosscast_array**, crosscast_error**));
FUNCTION(crosscast_unpack, crosscast_status(crosscast_array*, xc_dtype, int32_t, const int64_t*,
                                            crosscast_array**, crosscast_error**));
FUNCTION(crosscast_quantize,
         crosscast_status(crosscast_array*, const char*, const crosscast_quantize_options*,
                          crosscast_quantized**, crosscast_error**));
FUNCTION(crosscast_quantized_create,
         crosscast_status(const char*, crosscast_array*, crosscast_array*, float,
                          crosscast_quantized**, crosscast_error**));
FUNCTION(crosscast_quantized_get_info,
         crosscast_status(crosscast_quantized*, crosscast_quantized_info*, crosscast_error**));
FUNCTION(crosscast_quantized_get_parts, crosscast_status(crosscast_quantized*, crosscast_array**,
                                                         crosscast_array**, crosscast_error**));
FUNCTION(crosscast_dequantize,
         crosscast_status(crosscast_quantized*, crosscast_array*,
                          const crosscast_dequantize_options*, crosscast_error**));

// ---- <crosscast/formats/c_api.h> ----

static_assert(CROSSCAST_FILE_ERROR == 67 && CROSSCAST_LOAD_RAW == 1);

FIELD(crosscast_load_options, struct_size, 0, size_t);
FIELD(crosscast_load_options, mode, 8, uint64_t);
FIELD(crosscast_load_options, flags, 16, uint64_t);
FIELD(crosscast_load_options, dtype, 24, xc_dtype);
FIELD(crosscast_load_options, input_dtype, 28, xc_dtype);
LAST_FIELD(crosscast_load_options, input_dtype);

FIELD(crosscast_checkpoint_info, struct_size, 0, size_t);
FIELD(crosscast_checkpoint_info, count, 8, int32_t);
FIELD(crosscast_checkpoint_info, metadata_count, 12, int32_t);
FIELD(crosscast_checkpoint_info, names, 16, const char* const*);
FIELD(crosscast_checkpoint_info, metadata_keys, 24, const char* const*);
FIELD(crosscast_checkpoint_info, metadata_values, 32, const char* const*);
LAST_FIELD(crosscast_checkpoint_info, metadata_values);

FIELD(crosscast_save_options, struct_size, 0, size_t);
FIELD(crosscast_save_options, mode, 8, uint64_t);
FIELD(crosscast_save_options, dtype, 16, xc_dtype);
FIELD(crosscast_save_options, metadata_count, 20, int32_t);
FIELD(crosscast_save_options, metadata_keys, 24, const char* const*);
FIELD(crosscast_save_options, metadata_values, 32, const char* const*);
LAST_FIELD(crosscast_save_options, metadata_values);

FUNCTION(crosscast_load,
         crosscast_status(crosscast_device*, const char*, const crosscast_load_options*,
                          crosscast_checkpoint**, crosscast_error**));
FUNCTION(crosscast_checkpoint_get_info,
         crosscast_status(crosscast_checkpoint*, crosscast_checkpoint_info*, crosscast_error**));
FUNCTION(crosscast_checkpoint_read, crosscast_status(crosscast_checkpoint*, const char*,
                                                     crosscast_array**, crosscast_error**));
FUNCTION(crosscast_save,
         crosscast_status(const char*, int32_t, const char* const*, crosscast_array* const*,
                          const crosscast_save_options*, crosscast_error**));
