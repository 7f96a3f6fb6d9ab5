// The ABI as plugins have been built against it, on 64-bit systems. This file fails to compile if a
// field moves or changes its type, or if a number changes. Add to it what is added to the ABI, and
// never alter a line.
#include <cstddef>
#include <string_view>
#include <type_traits>

#include "crosscast/abi_algorithms.h"
#include "crosscast/abi_byte_copy.h"
#include "crosscast/abi_expressions.h"
#include "crosscast/abi_kernels.h"
#include "crosscast/abi_memory_pool.h"
#include "crosscast/abi_shared_memory.h"
#include "crosscast/abi_vocabulary.h"

#define TYPE(name, ...) static_assert(std::is_same_v<name, __VA_ARGS__>)
#define FIELD(owner, name, offset, ...)              \
  static_assert(offsetof(owner, name) == (offset) && \
                std::is_same_v<decltype(owner::name), __VA_ARGS__>)

static_assert(XC_ABI_MAJOR == 1 && XC_MAX_RANK == 64 && XC_MAX_ELEMENT_SIZE == 16);
static_assert(XC_VECTOR_DTYPE(XC_FLOAT32, 4) == 0x30C);
static_assert(std::string_view(XC_EXTENSION_STREAMS) == "crosscast.streams");
static_assert(std::string_view(XC_EXTENSION_NATIVE) == "crosscast.native");
static_assert(std::string_view(XC_EXTENSION_EXPRESSIONS) == "crosscast.expressions");

TYPE(xc_status, int32_t);
static_assert(XC_OK == 0);
static_assert(XC_DECLINED == 1);
static_assert(XC_DOES_NOT_FIT == 2);
static_assert(XC_OUT_OF_MEMORY == 3);
static_assert(XC_DEVICE_LOST == 4);
static_assert(XC_INVALID_ARGUMENT == 5);
static_assert(XC_COMPILE_ERROR == 6);
static_assert(XC_UNAVAILABLE == 7);
static_assert(XC_FAILED == 8);

FIELD(xc_sink, struct_size, 0, size_t);
FIELD(xc_sink, write, 8, void (*)(xc_sink*, const char*));

TYPE(xc_log_level, int32_t);
static_assert(XC_LOG_DEBUG == 0);
static_assert(XC_LOG_INFO == 1);
static_assert(XC_LOG_WARNING == 2);

TYPE(xc_dtype, uint32_t);
static_assert(XC_BOOL == 1);
static_assert(XC_INT8 == 2);
static_assert(XC_INT16 == 3);
static_assert(XC_INT32 == 4);
static_assert(XC_INT64 == 5);
static_assert(XC_UINT8 == 6);
static_assert(XC_UINT16 == 7);
static_assert(XC_UINT32 == 8);
static_assert(XC_UINT64 == 9);
static_assert(XC_FLOAT16 == 10);
static_assert(XC_BFLOAT16 == 11);
static_assert(XC_FLOAT32 == 12);
static_assert(XC_FLOAT64 == 13);
static_assert(XC_FLOAT8_E4M3FN == 14);
static_assert(XC_FLOAT8_E5M2 == 15);

TYPE(xc_dtype_kind, uint32_t);
static_assert(XC_KIND_OTHER == 0);
static_assert(XC_KIND_BOOL == 1);
static_assert(XC_KIND_INT == 2);
static_assert(XC_KIND_UINT == 3);
static_assert(XC_KIND_FLOAT == 4);
static_assert(XC_KIND_COMPLEX == 5);
static_assert(XC_INT4 == 16 && XC_UINT4 == 17 && XC_INT2 == 18 && XC_UINT2 == 19);
static_assert(XC_FLOAT8_E4M3FNUZ == 20 && XC_FLOAT8_E5M2FNUZ == 21);
static_assert(XC_FLOAT6_E2M3FN == 22 && XC_FLOAT6_E3M2FN == 23 && XC_FLOAT4_E2M1FN == 24);
static_assert(XC_FLOAT8_E8M0FNU == 25 && XC_COMPLEX64 == 26 && XC_COMPLEX128 == 27);

FIELD(xc_dtype_info, struct_size, 0, size_t);
FIELD(xc_dtype_info, name, 8, const char*);
FIELD(xc_dtype_info, range, 16, const char*);
FIELD(xc_dtype_info, kind, 24, xc_dtype_kind);
FIELD(xc_dtype_info, bits, 28, uint32_t);
FIELD(xc_dtype_info, alignment, 32, uint32_t);
FIELD(xc_dtype_info, lanes, 36, uint32_t);
FIELD(xc_dtype_info, carrier, 40, xc_dtype);
FIELD(xc_dtype_info, flags, 44, uint32_t);

TYPE(xc_mode, uint32_t);
static_assert(XC_MODE_CHECKED == 0);
static_assert(XC_MODE_EXACT == 1);
static_assert(XC_MODE_SATURATE == 2);
static_assert(XC_MODE_UNCHECKED == 3);
static_assert(XC_MODE_ROUND_TO_ODD == 4);
static_assert(XC_MODE_WITH_ROUNDING == 5);

TYPE(xc_rounding, uint32_t);
static_assert(XC_ROUNDING_DEFAULT == 0 && XC_ROUNDING_NEAREST == 1 && XC_ROUNDING_TOWARD_ZERO == 2);
static_assert(XC_ROUNDING_UP == 3 && XC_ROUNDING_DOWN == 4 && XC_ROUNDING_STOCHASTIC == 5);

TYPE(xc_container, uint32_t);
static_assert(XC_CONTAINER_HOST == 1);
static_assert(XC_CONTAINER_MAPPED_FILE == 2);
static_assert(XC_CONTAINER_ADDRESSED == 1);

FIELD(xc_container_info, struct_size, 0, size_t);
FIELD(xc_container_info, name, 8, const char*);
FIELD(xc_container_info, flags, 16, uint64_t);

FIELD(xc_container_conversion, struct_size, 0, size_t);
FIELD(xc_container_conversion, source, 8, xc_container);
FIELD(xc_container_conversion, destination, 12, xc_container);
FIELD(xc_container_conversion, convert, 16, void* (*)(xc_device*, void*));
static_assert(XC_DEVICE_ACCELERATOR == 1);

FIELD(xc_device_info, struct_size, 0, size_t);
FIELD(xc_device_info, description, 8, const char*);
FIELD(xc_device_info, features, 16, const char*);
FIELD(xc_device_info, memory, 24, int64_t);
FIELD(xc_device_info, max_allocation, 32, int64_t);
FIELD(xc_device_info, container, 40, xc_container);
FIELD(xc_device_info, staging_container, 44, xc_container);
FIELD(xc_device_info, flags, 48, uint64_t);

FIELD(xc_transfer, struct_size, 0, size_t);
FIELD(xc_transfer, device, 8, xc_device*);
FIELD(xc_transfer, handle, 16, void*);
FIELD(xc_transfer, offset, 24, int64_t);
FIELD(xc_transfer, size, 32, int64_t);
FIELD(xc_transfer, host, 40, void*);
FIELD(xc_transfer, stream, 48, xc_stream*);
FIELD(xc_transfer, container, 56, uint64_t);

FIELD(xc_plugin, struct_size, 0, size_t);
FIELD(xc_plugin, abi_major, 8, uint64_t);
FIELD(xc_plugin, context, 16, void*);
FIELD(xc_plugin, destroy, 24, void (*)(void*));
FIELD(xc_plugin, open, 32, xc_status (*)(void*, int32_t, xc_device**, xc_sink*));
FIELD(xc_plugin, close, 40, void (*)(xc_device*));
FIELD(xc_plugin, allocate, 48, xc_status (*)(xc_device*, xc_container, int64_t, void**, xc_sink*));
FIELD(xc_plugin, release, 56, void (*)(xc_device*, xc_container, void*));
FIELD(xc_plugin, upload, 64, xc_status (*)(const xc_transfer*, xc_sink*));
FIELD(xc_plugin, download, 72, xc_status (*)(const xc_transfer*, xc_sink*));
FIELD(xc_plugin, extension, 80, const void* (*)(void*, const char*));

FIELD(xc_layout, struct_size, 0, size_t);
FIELD(xc_layout, rank, 8, int64_t);
FIELD(xc_layout, extents, 16, const int64_t*);
FIELD(xc_layout, index_strides, 24, const int64_t*);
FIELD(xc_layout, index_origin, 32, int64_t);

FIELD(xc_operand, struct_size, 0, size_t);
FIELD(xc_operand, device, 8, xc_device*);
FIELD(xc_operand, handle, 16, void*);
FIELD(xc_operand, offset, 24, int64_t);
FIELD(xc_operand, size, 32, int64_t);
FIELD(xc_operand, strides, 40, const int64_t*);
FIELD(xc_operand, container, 48, xc_container);
FIELD(xc_operand, dtype, 52, xc_dtype);

FIELD(xc_misfit, struct_size, 0, size_t);
FIELD(xc_misfit, index, 8, int64_t);
FIELD(xc_misfit, value, 16, unsigned char[16]);

FIELD(xc_copy, struct_size, 0, size_t);
FIELD(xc_copy, layout, 8, const xc_layout*);
FIELD(xc_copy, source, 16, const xc_operand*);
FIELD(xc_copy, destination, 24, const xc_operand*);
FIELD(xc_copy, misfit, 32, xc_misfit*);
FIELD(xc_copy, stream, 40, xc_stream*);
FIELD(xc_copy, mode, 48, uint64_t);
FIELD(xc_copy, rounding, 56, uint64_t);
FIELD(xc_copy, seed, 64, uint64_t);
FIELD(xc_copy, first_draw, 72, int64_t);
static_assert(XC_ENTRY_DENSE_ONLY == 1);
static_assert(XC_ENTRY_BETWEEN_DEVICES == 2);

FIELD(xc_copy_entry, struct_size, 0, size_t);
FIELD(xc_copy_entry, source_container, 8, xc_container);
FIELD(xc_copy_entry, destination_container, 12, xc_container);
FIELD(xc_copy_entry, source_dtype, 16, xc_dtype);
FIELD(xc_copy_entry, destination_dtype, 20, xc_dtype);
FIELD(xc_copy_entry, mode, 24, xc_mode);
FIELD(xc_copy_entry, flags, 28, uint32_t);
FIELD(xc_copy_entry, bandwidth, 32, double);
FIELD(xc_copy_entry, context, 40, void*);
FIELD(xc_copy_entry, copy, 48, xc_status (*)(void*, const xc_copy*, xc_sink*));

FIELD(xc_streams, struct_size, 0, size_t);
FIELD(xc_streams, create, 8, xc_status (*)(xc_device*, xc_stream**, xc_sink*));
FIELD(xc_streams, destroy, 16, void (*)(xc_stream*));
FIELD(xc_streams, synchronize, 24, xc_status (*)(xc_stream*, xc_sink*));
FIELD(xc_streams, record_event, 32, xc_status (*)(xc_stream*, xc_event**, xc_sink*));
FIELD(xc_streams, destroy_event, 40, void (*)(xc_event*));
FIELD(xc_streams, query_event, 48, xc_status (*)(xc_event*, int32_t*, xc_sink*));
FIELD(xc_streams, wait_event, 56, xc_status (*)(xc_event*, xc_sink*));
FIELD(xc_streams, order_after, 64, xc_status (*)(xc_stream*, xc_event*, xc_sink*));

FIELD(xc_native, struct_size, 0, size_t);
FIELD(xc_native, device_handle, 8, xc_status (*)(xc_device*, const char*, void**, xc_sink*));
FIELD(xc_native, inspect_memory, 16,
      xc_status (*)(xc_device*, xc_container, void*, int64_t*, xc_sink*));
FIELD(xc_native, wrap_stream, 24, xc_status (*)(xc_device*, void*, xc_stream**, xc_sink*));
FIELD(xc_native, stream_handle, 32, void* (*)(xc_stream*));
FIELD(xc_native, open_shared, 40, xc_status (*)(void*, void*, int32_t*, xc_device**, xc_sink*));

FIELD(xc_host, struct_size, 0, size_t);
FIELD(xc_host, abi_major, 8, uint64_t);
FIELD(xc_host, register_plugin, 16, xc_status (*)(const xc_host*, const xc_plugin*));
FIELD(xc_host, register_dtype, 24, xc_status (*)(const xc_host*, const xc_dtype_info*, xc_dtype*));
FIELD(xc_host, register_container, 32,
      xc_status (*)(const xc_host*, const xc_container_info*, xc_container*));
FIELD(xc_host, register_conversion, 40,
      xc_status (*)(const xc_host*, const xc_container_conversion*));
FIELD(xc_host, register_device, 48, xc_status (*)(const xc_host*, const xc_device_info*));
FIELD(xc_host, register_copy, 56, xc_status (*)(const xc_host*, const xc_copy_entry*));
FIELD(xc_host, option, 64, const char* (*)(const xc_host*, const char*));
FIELD(xc_host, log, 72, void (*)(const xc_host*, xc_log_level, const char*));
FIELD(xc_host, extension, 80, const void* (*)(const xc_host*, const char*));
FIELD(xc_host, report_compilation, 88, void (*)(const xc_host*, const char*));

TYPE(xc_plugin_init, xc_status (*)(const xc_host*, xc_sink*));

TYPE(xc_host_loop, void (*)(int64_t, void* const*, void*));

TYPE(xc_passing, uint32_t);
static_assert(XC_BY_VALUE == 0);
static_assert(XC_BY_CONST_POINTER == 1);
static_assert(XC_BY_POINTER == 2);

FIELD(xc_function, struct_size, 0, size_t);
FIELD(xc_function, symbol, 8, const char*);
FIELD(xc_function, result, 16, xc_dtype);
FIELD(xc_function, parameter_count, 20, uint32_t);
FIELD(xc_function, parameters, 24, const xc_dtype*);
FIELD(xc_function, passing, 32, const xc_passing*);
FIELD(xc_function, piece_count, 40, int64_t);
FIELD(xc_function, pieces, 48, const char* const*);
FIELD(xc_function, host_loop, 56, xc_host_loop);

TYPE(xc_node_kind, uint32_t);
static_assert(XC_NODE_LOAD == 1);
static_assert(XC_NODE_SCALAR == 2);
static_assert(XC_NODE_INDEX == 3);
static_assert(XC_NODE_POINTER == 4);
static_assert(XC_NODE_CAST == 5);
static_assert(XC_NODE_APPLY == 6);
static_assert(XC_NODE_CALL == 7);
static_assert(XC_NODE_PACK == 8);
static_assert(XC_NODE_LANE == 9);
static_assert(XC_NODE_STORE == 10);
static_assert(XC_NODE_SUBSCRIPT == 11);
static_assert(XC_NODE_GATHER == 12);
static_assert(XC_NODE_ROUND == 13);

FIELD(xc_node, struct_size, 0, size_t);
FIELD(xc_node, kind, 8, xc_node_kind);
FIELD(xc_node, dtype, 12, xc_dtype);
FIELD(xc_node, argument_count, 16, int64_t);
FIELD(xc_node, arguments, 24, const int64_t*);
FIELD(xc_node, number, 32, int64_t);
FIELD(xc_node, bits, 40, uint64_t);
FIELD(xc_node, mode, 48, xc_mode);
FIELD(xc_node, element, 52, xc_dtype);
FIELD(xc_node, operation, 56, const char*);
FIELD(xc_node, function, 64, const xc_function*);

FIELD(xc_graph, struct_size, 0, size_t);
FIELD(xc_graph, device, 8, xc_device*);
FIELD(xc_graph, layout, 16, const xc_layout*);
FIELD(xc_graph, operand_count, 24, int64_t);
FIELD(xc_graph, operands, 32, const xc_operand* const*);
FIELD(xc_graph, node_count, 40, int64_t);
FIELD(xc_graph, nodes, 48, const xc_node* const*);
FIELD(xc_graph, misfit, 56, xc_misfit*);
FIELD(xc_graph, failed_node, 64, int64_t*);
FIELD(xc_graph, memo, 72, xc_memo*);

FIELD(xc_memo, struct_size, 0, size_t);
FIELD(xc_memo, value, 8, void*);
FIELD(xc_memo, destroy, 16, void (*)(void*));

TYPE(xc_combiner, uint32_t);
static_assert(XC_COMBINE_FUNCTION == 0);
static_assert(XC_COMBINE_ADD == 1);
static_assert(XC_COMBINE_MIN == 2);
static_assert(XC_COMBINE_MAX == 3);

FIELD(xc_reduction, struct_size, 0, size_t);
FIELD(xc_reduction, graph, 8, const xc_graph*);
FIELD(xc_reduction, combiner, 16, uint64_t);
FIELD(xc_reduction, function, 24, const xc_function*);
FIELD(xc_reduction, result, 32, void*);

FIELD(xc_scan, struct_size, 0, size_t);
FIELD(xc_scan, device, 8, xc_device*);
FIELD(xc_scan, count, 16, int64_t);
FIELD(xc_scan, source, 24, const xc_operand*);
FIELD(xc_scan, destination, 32, const xc_operand*);
FIELD(xc_scan, combiner, 40, uint64_t);
FIELD(xc_scan, function, 48, const xc_function*);
FIELD(xc_scan, initial, 56, const void*);

FIELD(xc_sort, struct_size, 0, size_t);
FIELD(xc_sort, device, 8, xc_device*);
FIELD(xc_sort, count, 16, int64_t);
FIELD(xc_sort, keys, 24, const xc_operand*);
FIELD(xc_sort, sorted_keys, 32, const xc_operand*);
FIELD(xc_sort, less, 40, const xc_function*);
FIELD(xc_sort, values, 48, const xc_operand*);
FIELD(xc_sort, sorted_values, 56, const xc_operand*);
FIELD(xc_sort, value_size, 64, int64_t);

FIELD(xc_expressions, struct_size, 0, size_t);
FIELD(xc_expressions, context, 8, void*);
FIELD(xc_expressions, evaluate, 16, xc_status (*)(void*, const xc_graph*, xc_sink*));
FIELD(xc_expressions, describe, 24, xc_status (*)(void*, const xc_graph*, xc_sink*, xc_sink*));
FIELD(xc_expressions, reduce, 32, xc_status (*)(void*, const xc_reduction*, xc_sink*));
FIELD(xc_expressions, scan, 40, xc_status (*)(void*, const xc_scan*, xc_sink*));
FIELD(xc_expressions, sort, 48, xc_status (*)(void*, const xc_sort*, xc_sink*));
FIELD(xc_expressions, sort_descending, 56, xc_status (*)(void*, const xc_sort*, xc_sink*));

static_assert(std::string_view(XC_EXTENSION_KERNELS) == "crosscast.kernels");

TYPE(xc_parameter_role, uint32_t);
static_assert(XC_PARAMETER_INPUT == 1);
static_assert(XC_PARAMETER_OUTPUT == 2);
static_assert(XC_PARAMETER_SCALAR == 3);

FIELD(xc_kernel_parameter, struct_size, 0, size_t);
FIELD(xc_kernel_parameter, name, 8, const char*);
FIELD(xc_kernel_parameter, role, 16, xc_parameter_role);
FIELD(xc_kernel_parameter, dtype, 20, xc_dtype);
FIELD(xc_kernel_parameter, shape, 24, const char*);

FIELD(xc_kernel_array, struct_size, 0, size_t);
FIELD(xc_kernel_array, handle, 8, void*);
FIELD(xc_kernel_array, offset, 16, int64_t);
FIELD(xc_kernel_array, count, 24, int64_t);
FIELD(xc_kernel_array, rank, 32, int64_t);
FIELD(xc_kernel_array, extents, 40, const int64_t*);

FIELD(xc_kernel_call, struct_size, 0, size_t);
FIELD(xc_kernel_call, device, 8, xc_device*);
FIELD(xc_kernel_call, inputs, 16, const xc_kernel_array* const*);
FIELD(xc_kernel_call, outputs, 24, const xc_kernel_array* const*);
FIELD(xc_kernel_call, scalars, 32, const void* const*);

FIELD(xc_kernel, struct_size, 0, size_t);
FIELD(xc_kernel, name, 8, const char*);
FIELD(xc_kernel, container, 16, xc_container);
FIELD(xc_kernel, flags, 20, uint32_t);
FIELD(xc_kernel, parameter_count, 24, int64_t);
FIELD(xc_kernel, parameters, 32, const xc_kernel_parameter* const*);
FIELD(xc_kernel, context, 40, void*);
FIELD(xc_kernel, run, 48, xc_status (*)(void*, const xc_kernel_call*, xc_sink*));

FIELD(xc_kernels, struct_size, 0, size_t);
FIELD(xc_kernels, count, 8, int64_t);
FIELD(xc_kernels, kernels, 16, const xc_kernel* const*);

static_assert(std::string_view(XC_EXTENSION_BYTE_COPY) == "crosscast.byte_copy");

FIELD(xc_device_transfer, struct_size, 0, size_t);
FIELD(xc_device_transfer, device, 8, xc_device*);
FIELD(xc_device_transfer, source, 16, void*);
FIELD(xc_device_transfer, source_offset, 24, int64_t);
FIELD(xc_device_transfer, destination, 32, void*);
FIELD(xc_device_transfer, destination_offset, 40, int64_t);
FIELD(xc_device_transfer, size, 48, int64_t);
FIELD(xc_device_transfer, stream, 56, xc_stream*);

FIELD(xc_byte_copy, struct_size, 0, size_t);
FIELD(xc_byte_copy, copy, 8, xc_status (*)(const xc_device_transfer*, xc_sink*));

static_assert(std::string_view(XC_HOST_EXTENSION_VOCABULARY) == "crosscast.vocabulary");

TYPE(xc_term_kind, uint32_t);
static_assert(XC_TERM_DTYPE == 1);
static_assert(XC_TERM_MODE == 2);
static_assert(XC_TERM_NODE_KIND == 3);

FIELD(xc_vocabulary, struct_size, 0, size_t);
FIELD(xc_vocabulary, knows, 8, int32_t (*)(xc_term_kind, uint32_t));

static_assert(std::string_view(XC_EXTENSION_MEMORY_POOL) == "crosscast.memory_pool");

FIELD(xc_memory_pool, struct_size, 0, size_t);
FIELD(xc_memory_pool, release_idle, 8, xc_status (*)(xc_device*, xc_sink*));

static_assert(std::string_view(XC_EXTENSION_SHARED_MEMORY) == "crosscast.shared_memory");

FIELD(xc_shared_memory, struct_size, 0, size_t);
FIELD(xc_shared_memory, context, 8, void*);
FIELD(xc_shared_memory, locate, 16,
      xc_status (*)(void*, const void*, int32_t*, const char**, xc_sink*));
FIELD(xc_shared_memory, synchronize, 24, xc_status (*)(xc_device*, xc_sink*));

static_assert(std::string_view(XC_EXTENSION_ALGORITHMS) == "crosscast.algorithms");
static_assert(XC_COMBINE_MULTIPLY == 4);
static_assert(XC_COMBINE_LAST == 5);
static_assert(XC_COMBINE_DISTINCT == 6);

FIELD(xc_axis_reduction, struct_size, 0, size_t);
FIELD(xc_axis_reduction, graph, 8, const xc_graph*);
FIELD(xc_axis_reduction, combiner, 16, uint64_t);
FIELD(xc_axis_reduction, function, 24, const xc_function*);
FIELD(xc_axis_reduction, destination, 32, const xc_operand*);
FIELD(xc_axis_reduction, positions, 40, const xc_operand*);

FIELD(xc_scatter, struct_size, 0, size_t);
FIELD(xc_scatter, graph, 8, const xc_graph*);
FIELD(xc_scatter, place_node, 16, int64_t);
FIELD(xc_scatter, value_node, 24, int64_t);
FIELD(xc_scatter, combiner, 32, uint64_t);
FIELD(xc_scatter, function, 40, const xc_function*);
FIELD(xc_scatter, destination, 48, const xc_operand*);
FIELD(xc_scatter, destination_count, 56, int64_t);

FIELD(xc_segments, struct_size, 0, size_t);
FIELD(xc_segments, device, 8, xc_device*);
FIELD(xc_segments, count, 16, int64_t);
FIELD(xc_segments, source, 24, const xc_operand*);
FIELD(xc_segments, combiner, 32, uint64_t);
FIELD(xc_segments, function, 40, const xc_function*);
FIELD(xc_segments, heads, 48, const xc_operand*);
FIELD(xc_segments, destination, 56, const xc_operand*);
FIELD(xc_segments, destination_count, 64, int64_t);

FIELD(xc_selection, struct_size, 0, size_t);
FIELD(xc_selection, graph, 8, const xc_graph*);
FIELD(xc_selection, mask_node, 16, int64_t);
FIELD(xc_selection, value_node, 24, int64_t);
FIELD(xc_selection, destination, 32, const xc_operand*);
FIELD(xc_selection, destination_count, 40, int64_t);

FIELD(xc_row_sort, struct_size, 0, size_t);
FIELD(xc_row_sort, device, 8, xc_device*);
FIELD(xc_row_sort, rows, 16, int64_t);
FIELD(xc_row_sort, row_length, 24, int64_t);
FIELD(xc_row_sort, keys, 32, const xc_operand*);
FIELD(xc_row_sort, destination, 40, const xc_operand*);
FIELD(xc_row_sort, is_descending, 48, uint32_t);
FIELD(xc_row_sort, gives_positions, 52, uint32_t);

FIELD(xc_algorithms, struct_size, 0, size_t);
FIELD(xc_algorithms, context, 8, void*);
FIELD(xc_algorithms, reduce_along, 16, xc_status (*)(void*, const xc_axis_reduction*, xc_sink*));
FIELD(xc_algorithms, scatter, 24, xc_status (*)(void*, const xc_scatter*, xc_sink*));
FIELD(xc_algorithms, scan_segments, 32, xc_status (*)(void*, const xc_segments*, xc_sink*));
FIELD(xc_algorithms, find_extremes, 40, xc_status (*)(void*, const xc_axis_reduction*, xc_sink*));
FIELD(xc_algorithms, reduce_segments, 48, xc_status (*)(void*, const xc_segments*, xc_sink*));
FIELD(xc_algorithms, select, 56, xc_status (*)(void*, const xc_selection*, xc_sink*));
FIELD(xc_algorithms, sort_rows, 64, xc_status (*)(void*, const xc_row_sort*, xc_sink*));
FIELD(xc_algorithms, sum_squared_deviations, 72,
      xc_status (*)(void*, const xc_axis_reduction*, xc_sink*));
