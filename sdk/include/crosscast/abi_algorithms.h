/** @file
 * The optional extension by which a plugin works along axes, on segments and through indices. It
 * builds on abi_expressions.h, whose rules hold here too. */
#ifndef CROSSCAST_ABI_ALGORITHMS_H
#define CROSSCAST_ABI_ALGORITHMS_H

#include "crosscast/abi_expressions.h"

#ifdef __cplusplus
extern "C" {
#endif

/** The name of the table xc_algorithms. */
#define XC_EXTENSION_ALGORITHMS "crosscast.algorithms"

/** Further values of xc_combiner, which only this extension gets. */
enum {
  XC_COMBINE_MULTIPLY = 4, /**< Integers wrap. */
  /** These two are only for a scatter, and take any built-in dtype. */
  XC_COMBINE_LAST = 5, /**< The value of the latest position, in row-major order of the layout. */
  XC_COMBINE_DISTINCT = 6 /**< There is nothing to combine: no two positions have one place. */
};

/* The graphs below have no STORE, and may have operands that no node names. Every other operand is
 * aligned and in the device's default container, and unless it is said to have strides, it is
 * contiguous and not empty. A destination overlaps no other operand. */

/** As xc_reduction, with a result for each position on the axes that are kept. */
typedef struct xc_axis_reduction {
  size_t struct_size;
  const xc_graph* graph;
  uint64_t combiner;
  const xc_function* function;
  /** It has strides on the graph's layout. They are zero on the axes that are reduced. */
  const xc_operand* destination;
  /** NULL, but for `find_extremes`: an operand as an XC_NODE_INDEX has, which numbers the positions
   * that share a result. */
  const xc_operand* positions;
} xc_axis_reduction;

/** Combines a value from each position into an element of the destination. The result is the same
 * on every run and for any number of threads. After a misfit the destination may hold anything. */
typedef struct xc_scatter {
  size_t struct_size;
  const xc_graph* graph;
  /** An int32 or int64 below the destination's count. If it is negative, the value is dropped. */
  int64_t place_node;
  int64_t value_node; /**< It has the destination's dtype. */
  uint64_t combiner;  /**< A FUNCTION commutes. */
  const xc_function* function;
  const xc_operand* destination;
  int64_t destination_count;
} xc_scatter;

/** Values that are cut into runs, each of which is combined apart, with earlier values on the left.
 * Which are grouped is the same on every run and for any number of threads. */
typedef struct xc_segments {
  size_t struct_size;
  xc_device* device;
  int64_t count;
  const xc_operand* source;
  uint64_t combiner;
  const xc_function* function;
  /** For a scan: a bool for each value, which is 1 where a run starts, and else 0.
   * For a reduction: the int64 position at which each run starts, in order from 0. */
  const xc_operand* heads;
  const xc_operand* destination; /**< A scan's may be the source's very elements. */
  int64_t destination_count;
} xc_segments;

/** Packs the values of the positions at which a mask is true, in row-major order of the layout. */
typedef struct xc_selection {
  size_t struct_size;
  const xc_graph* graph;
  int64_t mask_node; /**< A bool. The nodes before it are those that it needs. */
  int64_t value_node;
  const xc_operand* destination;
  int64_t destination_count; /**< How often the host found the mask true. */
} xc_selection;

/** Sorts each row of a matrix in the default order of xc_sort, or in that of `sort_descending`. */
typedef struct xc_row_sort {
  size_t struct_size;
  xc_device* device;
  int64_t rows;
  int64_t row_length;
  const xc_operand* keys;
  const xc_operand* destination;
  uint32_t is_descending;
  /** If set, the destination gets each key's int64 position in its row, and the sort is stable. */
  uint32_t gives_positions;
} xc_row_sort;

/** Each function is as those of xc_expressions are: it finishes its work, and may be NULL or
 * decline. */
typedef struct xc_algorithms {
  size_t struct_size;
  void* context;

  /** The host stages what these decline. But for a scatter it first tries to sort the places, so
   * one that takes only XC_COMBINE_DISTINCT keeps every scatter on the device. */
  xc_status (*reduce_along)(void* context, const xc_axis_reduction* reduction, xc_sink* sink);
  /** Carries out an xc_scatter. */
  xc_status (*scatter)(void* context, const xc_scatter* scatter, xc_sink* sink);
  /** Scans each run apart. */
  xc_status (*scan_segments)(void* context, const xc_segments* segments, xc_sink* sink);

  /* These only save time. The host makes what they decline out of other work on the device. */

  /** With MIN or MAX: writes the int64 position of the first NaN, or else of the first extreme. */
  xc_status (*find_extremes)(void* context, const xc_axis_reduction* reduction, xc_sink* sink);
  /** Reduces each run to one value. */
  xc_status (*reduce_segments)(void* context, const xc_segments* segments, xc_sink* sink);
  /** Carries out an xc_selection. */
  xc_status (*select)(void* context, const xc_selection* selection, xc_sink* sink);
  /** Carries out an xc_row_sort. */
  xc_status (*sort_rows)(void* context, const xc_row_sort* sort, xc_sink* sink);
  /** With ADD and floats: sums the squares of the values' distances from their mean. */
  xc_status (*sum_squared_deviations)(void* context, const xc_axis_reduction* reduction,
                                      xc_sink* sink);
} xc_algorithms;

#ifdef __cplusplus
}
#endif

#endif /* CROSSCAST_ABI_ALGORITHMS_H */
