// A user function's name and types, to and from text.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "crosscast/abi_expressions.h"
#include "crosscast/dtype.hpp"
#include "function/tokens.hpp"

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

/// The tokens of a name in the host program, such as `T`, `std::int32_t` or `less<T>::compare`.
using Spelling = std::vector<std::string>;

/// A parameter as C++ declares it. Only the host's compiler knows what its type is.
struct Declaration {
  std::vector<std::string_view> type;  ///< Parts of the list that it was read from.
  std::string name;                    ///< A parameter that has none gets one.
};

/// Reads a list such as "(float x, T, const int* table)", which has compiled.
std::vector<Declaration> read_declarations(std::string_view list);

/// The host program's name for a type, which a device's compiler does not know.
struct TypeAlias {
  Spelling spelling;
  DType dtype;
  xc_passing passing;
};

/// The alias in a type that has compiled to `dtype` and `passing`: `T` in "const T*". There is none
/// if the type is written in the language of bodies.
std::optional<TypeAlias> type_alias(Tokens words, DType dtype, xc_passing passing);

/// From the words of a type, such as "unsigned" and "int", or "float4".
std::optional<DType> parse_type(Tokens words);
std::string type_name(DType dtype);
/// As a parameter has it in a device's source: "XC_GLOBAL const float*".
std::string type_name(DType dtype, xc_passing passing);

}  // namespace crosscast::detail
