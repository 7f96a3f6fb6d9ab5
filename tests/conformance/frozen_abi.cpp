// abi_conformance.h as plugins have been built against it, on 64-bit systems. Add to this file what
// is added to that, and never alter a line.
#include <cstddef>
#include <string_view>
#include <type_traits>

#include "crosscast/abi_conformance.h"

#define FIELD(owner, name, offset, ...)              \
  static_assert(offsetof(owner, name) == (offset) && \
                std::is_same_v<decltype(owner::name), __VA_ARGS__>)

static_assert(std::string_view(XC_EXTENSION_CONFORMANCE) == "crosscast.conformance");

static_assert(std::is_same_v<xc_fit, uint32_t>);
static_assert(XC_FIT_EXACT == 0);
static_assert(XC_FIT_ROUNDED == 1);
static_assert(XC_FIT_OUT_OF_RANGE == 2);

FIELD(xc_known_value, struct_size, 0, size_t);
FIELD(xc_known_value, dtype, 8, const char*);
FIELD(xc_known_value, value, 16, double);
FIELD(xc_known_value, bits, 24, uint64_t[2]);
FIELD(xc_known_value, fit, 40, xc_fit);
FIELD(xc_known_value, flags, 44, uint32_t);

FIELD(xc_conformance, struct_size, 0, size_t);
FIELD(xc_conformance, known_values, 8, const xc_known_value*);
FIELD(xc_conformance, known_value_count, 16, size_t);
