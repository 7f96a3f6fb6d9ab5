/** @file
 * How a plugin asks which of the ABI's numbers its host knows. A host refuses a plugin that
 * registers a dtype which it lacks, so a plugin asks before it names one from after 0.1.0. */
#ifndef CROSSCAST_ABI_VOCABULARY_H
#define CROSSCAST_ABI_VOCABULARY_H

#include "crosscast/abi.h"
#include "crosscast/abi_expressions.h"

#ifdef __cplusplus
extern "C" {
#endif

/** The host's, unlike most extensions: xc_host's `extension` gives it. */
#define XC_HOST_EXTENSION_VOCABULARY "crosscast.vocabulary"

/** Which of the ABI's lists a number is from: one of the XC_TERM_ values. */
typedef uint32_t xc_term_kind;
enum {
  XC_TERM_DTYPE = 1, /**< A built-in xc_dtype. */
  XC_TERM_MODE = 2,
  XC_TERM_NODE_KIND = 3
};

/** The host's table. Ask it through xc_host_knows. */
typedef struct xc_vocabulary {
  size_t struct_size;
  /** 1 if the host knows the number, and else 0, as for a kind of term that it does not know. */
  int32_t (*knows)(xc_term_kind kind, uint32_t number);
} xc_vocabulary;

/** Works with any host: one without the extension knows what 0.1.0 did. */
static inline int32_t xc_host_knows(const xc_host* host, xc_term_kind kind, uint32_t number) {
  const xc_vocabulary* vocabulary =
      (const xc_vocabulary*)host->extension(host, XC_HOST_EXTENSION_VOCABULARY);
  if (vocabulary) return vocabulary->knows(kind, number);
  switch (kind) {
    case XC_TERM_DTYPE:
      return number >= XC_BOOL && number <= XC_FLOAT8_E5M2;
    case XC_TERM_MODE:
      return number <= XC_MODE_ROUND_TO_ODD;
    case XC_TERM_NODE_KIND:
      return number >= XC_NODE_LOAD && number <= XC_NODE_STORE;
    default:
      return 0;
  }
}

#ifdef __cplusplus
}
#endif

#endif /* CROSSCAST_ABI_VOCABULARY_H */
