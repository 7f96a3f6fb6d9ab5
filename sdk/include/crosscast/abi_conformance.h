/** @file
 * What a plugin can tell the conformance suite: an optional extension. It is C99, and the rules at
 * the top of abi.h hold here too. Nothing but `crosscast conform` asks for it. */
#ifndef CROSSCAST_ABI_CONFORMANCE_H
#define CROSSCAST_ABI_CONFORMANCE_H

#include "crosscast/abi.h"

#ifdef __cplusplus
extern "C" {
#endif

/** The name of the table xc_conformance. */
#define XC_EXTENSION_CONFORMANCE "crosscast.conformance"

/** How a value fits a dtype. */
typedef uint32_t xc_fit;
enum {
  XC_FIT_EXACT = 0,       /**< Every mode gives the bits, and they read back as the value. */
  XC_FIT_ROUNDED = 1,     /**< `exact` refuses the value, and the other modes give the bits. */
  XC_FIT_OUT_OF_RANGE = 2 /**< `exact` and `checked` refuse it, and `saturate` gives the bits. */
};

/** A conversion into one of the plugin's dtypes, with its result written out. Take the result from
 * the format's definition, and not from the code under test. A host passes over one whose fit or
 * flags it does not know. */
typedef struct xc_known_value {
  size_t struct_size;
  const char* dtype; /**< The name that it was registered under. */
  double value;      /**< The dtype's carrier must hold it exactly. */
  uint64_t bits[2];  /**< The element as a little-endian number: its low word, then its high one. */
  xc_fit fit;
  uint32_t flags; /**< None yet. */
} xc_known_value;

/** All that it points to lives as long as the table. */
typedef struct xc_conformance {
  size_t struct_size;
  const xc_known_value* known_values; /**< An array, whose stride is its first struct_size. */
  size_t known_value_count;
} xc_conformance;

#ifdef __cplusplus
}
#endif

#endif /* CROSSCAST_ABI_CONFORMANCE_H */
