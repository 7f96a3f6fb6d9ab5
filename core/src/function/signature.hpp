// A user function's name and types, to and from text.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "crosscast/abi_expressions.h"
#include "crosscast/dtype.hpp"

namespace crosscast::detail {

struct Parameter {
  DType dtype;
  xc_passing passing;
  std::string name;
};

struct Signature {
  std::optional<DType> result;
  std::string name;
  std::vector<Parameter> parameters;
};

struct ParsedFunction {
  Signature signature;
  std::string_view body;  ///< From the opening brace on. Empty for a declaration.
  int body_line;
};

/// Throws Error, with the line, if the text does not start with a signature.
ParsedFunction parse_function(std::string_view text);

/// The names in "(float x, T, const int* table)", for a compiler that has already given the types.
/// A parameter that has none gets one.
std::vector<std::string> parameter_names(std::string_view list, std::string_view type_parameter);

/// From the words of a type, such as "unsigned" and "int", or "float4".
std::optional<DType> parse_type(std::span<const std::string_view> words);
std::string type_name(DType dtype);

}  // namespace crosscast::detail
