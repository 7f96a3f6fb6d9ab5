// What the macros of dual_function.hpp hand to the library.
#pragma once

#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "crosscast/abi_expressions.h"
#include "crosscast/function.hpp"

namespace crosscast::detail {

struct QuotedFunction {
  std::string_view name;
  std::string_view uses;       ///< In parentheses, as the parameters are.
  std::string_view type_name;  ///< Of a generic function's type parameter.
  std::string_view result;
  std::string_view parameters;
  std::string_view body;
  std::string_view file;
  int line;
};

struct ParameterType {
  xc_dtype dtype;
  xc_passing passing;
};

struct CompiledFunction {
  xc_dtype type_argument;
  xc_dtype result;
  std::span<const ParameterType> parameters;
  xc_host_loop loop;
};

/// A function, or else the text of a preamble.
struct Use {
  std::optional<Function> function;
  std::string_view preamble;
};
using Uses = std::vector<Use>;

/// It throws no Error, since it may run before main.
CROSSCAST_API Function define_function(const QuotedFunction& quoted,
                                       const CompiledFunction& compiled, const Uses& uses);

}  // namespace crosscast::detail
