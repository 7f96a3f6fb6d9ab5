/** @file
 * The optional extension by which a plugin evaluates expressions, and reduces, scans and sorts, on
 * its own devices. The rules at the top of abi.h hold here too. Whatever a plugin lacks or
 * declines, the host stages through the CPU plugin. */
#ifndef CROSSCAST_ABI_EXPRESSIONS_H
#define CROSSCAST_ABI_EXPRESSIONS_H

#include "crosscast/abi.h"

#ifdef __cplusplus
extern "C" {
#endif

/** The name of the table xc_expressions. */
#define XC_EXTENSION_EXPRESSIONS "crosscast.expressions"

/** A short vector is 2, 3, 4, 8 or 16 real values of whole bytes, back to back, and aligned as one
 * of them is. Its number is made of theirs. A built-in dtype has one lane. */
#define XC_VECTOR_DTYPE(lane_dtype, lanes) ((xc_dtype)((lane_dtype) | ((lanes) - 1) << 8))
/** The dtype of a short vector's lanes. Any other dtype is its own. */
#define XC_LANE_DTYPE(dtype) ((xc_dtype)((dtype) & 0xFF))
/** The number of a dtype's lanes. */
#define XC_LANE_COUNT(dtype) ((int)((dtype) >> 8) + 1)

/* ---- User functions ---- */

/** Computes `count` results on the host. Each argument is an aligned, contiguous array of `count`
 * elements, or for a pointer parameter the pointer. The result overlaps none of them. */
typedef void (*xc_host_loop)(int64_t count, void* const* arguments, void* result);

/** How a function takes a parameter: one of the XC_BY_ values. */
typedef uint32_t xc_passing;
enum { XC_BY_VALUE = 0, XC_BY_CONST_POINTER = 1, XC_BY_POINTER = 2 };

/** Its dtypes are bool, the integers, float32 and float64, or short vectors of any but bool. */
typedef struct xc_function {
  size_t struct_size;
  const char* symbol; /**< What the source calls it. Functions with the same symbol are the same. */
  xc_dtype result;    /**< Zero if there is none. */
  uint32_t parameter_count;
  const xc_dtype* parameters; /**< For a pointer, what it points to. */
  const xc_passing* passing;

  /** The source, in the language of docs/functions.md: all that the function needs, in order, and
   * last the function itself. A program must hold equal pieces only once. Ahead of them the plugin
   * defines XC_FUNCTION, which starts a function; XC_GLOBAL, which qualifies a pointer parameter;
   * and `XC_DIALECT_<NAME>` as 1, where the name is CPU, OPENCL, CUDA or one of its own. `#line`
   * directives name the function, so a compiler's log needs nothing added. */
  int64_t piece_count;
  const char* const* pieces;

  xc_host_loop host_loop; /**< NULL unless the function was compiled with the host program. */
} xc_function;

/* ---- Graphs ---- */

/** A node has one value at each position. A bool value is 0 or 1. Only LOAD, PACK and CALL give a
 * short vector, and only LANE, CALL and STORE take one. Floats narrower than float32, integers
 * narrower than a byte and complex numbers are loaded, cast and stored, but no operation takes or
 * gives one. A plugin meets a dtype past XC_FLOAT8_E5M2 only if one of its copy entries names it.
 */
typedef uint32_t xc_node_kind;
enum {
  XC_NODE_LOAD = 1, /**< The element of operand `number`. A bool byte other than zero gives 1. */
  XC_NODE_SCALAR =
      2, /**< The low bits of `bits`. They change from call to call: compile none in. */
  /** The int64 `offset + sum(p[k] * strides[k])` of operand `number`, which has no memory. */
  XC_NODE_INDEX = 3,
  /** The address of operand `number`, a contiguous, aligned array whose `strides` are NULL. Only a
   * CALL or a GATHER takes it. */
  XC_NODE_POINTER = 4,
  XC_NODE_CAST = 5, /**< Its argument, of another dtype, converted in `mode`. */
  /** Result `number` of `operation`, with T as `element`. See crosscast/sdk/operation_table.hpp. */
  XC_NODE_APPLY = 6,
  /** The result of `function`. If that takes an XC_BY_POINTER, it runs once for each position, in
   * any order; after a misfit, any number of times. */
  XC_NODE_CALL = 7,
  XC_NODE_PACK = 8, /**< A short vector of its arguments. */
  XC_NODE_LANE = 9, /**< Lane `number` of its argument. */
  /** Writes its argument, which has the dtype of operand `number`, and has no value itself. */
  XC_NODE_STORE = 10,
  /** An int64 from 0 to below an extent. Its arguments are an integer of any dtype, which counts
   * from the end if it is negative, and the int64 extent. One that is out of range fails as a CAST
   * does, and no GATHER may then use it. */
  XC_NODE_SUBSCRIPT = 11,
  /** An element of a POINTER's array, by its int32 or int64 number, which is in range. Its dtype is
   * an integer, float32 or float64. */
  XC_NODE_GATHER = 12,
  /** As a CAST, with the xc_rounding `number`. If that is stochastic, it has two more arguments:
   * the uint64 seed, and the int64 number of its draw. */
  XC_NODE_ROUND = 13
};

/** The fields that a kind does not mention are zero. */
typedef struct xc_node {
  size_t struct_size;
  xc_node_kind kind;
  xc_dtype dtype; /**< Of its value; zero if it has none. */
  int64_t argument_count;
  const int64_t* arguments; /**< The numbers of earlier nodes. */
  int64_t number;
  uint64_t bits;
  xc_mode mode;
  xc_dtype element;
  const char* operation;
  const xc_function* function;
} xc_node;

/** A place where a plugin may keep what it has worked out for a graph that will run again. It
 * starts empty. If the plugin sets `destroy`, the host calls it with `value` once, when the graph
 * goes. */
typedef struct xc_memo {
  size_t struct_size;
  void* value;
  /** Frees `value`. */
  void (*destroy)(void* value);
} xc_memo;

/** One pass over the positions of a layout. Its axes are sorted by the strides of the first operand
 * that is stored to, or else of one that is loaded, which are not negative.
 *
 * STOREs come last, and a position's must not show in its LOADs: an operand that is stored to may
 * be the very elements of one that is loaded. Memory that is written overlaps nothing else. */
typedef struct xc_graph {
  size_t struct_size;
  xc_device* device; /**< NULL in host memory. */
  const xc_layout* layout;
  int64_t operand_count;
  const xc_operand* const* operands; /**< All in the device's default container. */
  int64_t node_count;
  const xc_node* const* nodes;

  /** With XC_DOES_NOT_FIT: the smallest index at which a node fails, the first node that fails
   * there, and its first argument's value. */
  xc_misfit* misfit;
  int64_t* failed_node;

  /** May be NULL. The calls that carry one memo are all to `evaluate`, one at a time. They have
   * this very graph, with all that it points to where it was and as it was, but for SCALARs'
   * `bits`. */
  xc_memo* memo;
} xc_graph;

/* ---- Algorithms ---- */

/** How two values of a dtype make one. All but FUNCTION take an integer, float32 or float64. */
typedef uint32_t xc_combiner;
enum {
  XC_COMBINE_FUNCTION = 0, /**< T function(T, T), which is associative. */
  XC_COMBINE_ADD = 1,      /**< Integers wrap. */
  XC_COMBINE_MIN = 2,      /**< NaN if either is. */
  XC_COMBINE_MAX = 3
};

/** Combines the values of a graph's last node, in any order, but in the same order on every run and
 * for any number of threads. A float sum is as accurate as a pairwise one, or better. */
typedef struct xc_reduction {
  size_t struct_size;
  const xc_graph* graph; /**< It has no STORE. */
  uint64_t combiner;
  const xc_function* function;
  void* result; /**< One element, in host memory. */
} xc_reduction;

/* The operands of a scan or a sort are contiguous and aligned, and their `strides` are NULL. */

/** Combines each run of leading elements, keeping earlier ones on the left. Which are grouped is
 * the same on every run and for any number of threads. */
typedef struct xc_scan {
  size_t struct_size;
  xc_device* device;
  int64_t count; /**< Above zero. */
  const xc_operand* source;
  const xc_operand* destination; /**< The source's elements, or apart from them. */
  uint64_t combiner;             /**< FUNCTION or ADD. */
  const xc_function* function;
  /** NULL: result k combines elements 0 to k. Else one element in host memory, and result k
   * combines it and elements 0 to k - 1. */
  const void* initial;
} xc_scan;

/** It is stable if there are values or a comparator. No operand overlaps another. */
typedef struct xc_sort {
  size_t struct_size;
  xc_device* device;
  int64_t count; /**< Above zero. */
  const xc_operand* keys;
  const xc_operand* sorted_keys;
  /** bool less(T, T). One that is no strict weak order still gives some permutation. NULL: the keys
   * have one of the first 15 dtypes and go from low to high, with -0 equal to 0, and NaN last. */
  const xc_function* less;
  const xc_operand* values; /**< NULL, or `value_size` bytes for each key. */
  const xc_operand* sorted_values;
  int64_t value_size;
} xc_sort;

/** Each function finishes its work before it returns, and may be NULL. It gives XC_DECLINED, before
 * it writes anything, for a node, operation, dtype or size that it cannot take, and
 * XC_COMPILE_ERROR with the compiler's log for a user function that does not compile. */
typedef struct xc_expressions {
  size_t struct_size;
  void* context; /**< Passed to each function. It stays the plugin's. */
  /** Runs the graph, and so writes what its STOREs name. */
  xc_status (*evaluate)(void* context, const xc_graph* graph, xc_sink* sink);
  /** Declines what `evaluate` would. Else it writes what that would run to `text`, as source or as
   * a listing. It compiles nothing and touches no element, and handles may be NULL. A plugin with
   * `evaluate` must have it. */
  xc_status (*describe)(void* context, const xc_graph* graph, xc_sink* text, xc_sink* sink);
  /** Carries out an xc_reduction. */
  xc_status (*reduce)(void* context, const xc_reduction* reduction, xc_sink* sink);
  /** Carries out an xc_scan. */
  xc_status (*scan)(void* context, const xc_scan* scan, xc_sink* sink);
  /** Carries out an xc_sort. */
  xc_status (*sort)(void* context, const xc_sort* sort, xc_sink* sink);
  /** As `sort` with no comparator, but every NaN is first, and the rest go from high to low. Equal
   * keys still keep the order of their values. */
  xc_status (*sort_descending)(void* context, const xc_sort* sort, xc_sink* sink);
} xc_expressions;

#ifdef __cplusplus
}
#endif

#endif /* CROSSCAST_ABI_EXPRESSIONS_H */
