/// @file
/// The built-in functions, on arrays and expressions. docs/builtins.md lists them.
#pragma once

#include <utility>

#include "crosscast/expression.hpp"
#include "crosscast/sdk/operation_table.hpp"

namespace crosscast {

// One with two results gives a std::pair. Atomics take a pointer, so only function bodies have
// them.
#define CROSSCAST_DEFINE(name, group, types, results, parameters, ulps)        \
  template <class... A>                                                        \
    requires(sizeof...(A) + 1 == sizeof(parameters) && parameters[0] != 'P' && \
             detail::Operands<A...>)                                           \
  auto name(const A&... arguments) {                                           \
    if constexpr (sizeof(results) == sizeof("T")) {                            \
      return detail::apply(#name, {arguments...});                             \
    } else {                                                                   \
      return std::pair(detail::apply(#name, {arguments...}, 0),                \
                       detail::apply(#name, {arguments...}, 1));               \
    }                                                                          \
  }
CROSSCAST_BUILTINS(CROSSCAST_DEFINE)  // NOLINT: CUDA's spellings are reserved, and in camel case.
#undef CROSSCAST_DEFINE

}  // namespace crosscast
