#include "functions/loop_source.hpp"

#include <span>

#include "crosscast/sdk/operation_table.hpp"
#include "embedded/dialect.hpp"

namespace crosscast::cpu {
namespace {

using sdk::dialect_name;

/// Its names are prefixed, since the user's macros are in force.
std::string loop_around(const xc_function& function) {
  std::string declarations;
  std::string arguments;
  for (std::uint32_t k = 0; k < function.parameter_count; ++k) {
    const std::string name = "xc_argument" + std::to_string(k);
    const std::string pointer = dialect_name(function.parameters[k]) + "*";
    declarations.append("  ").append(pointer).append(" const ").append(name).append(" = (");
    declarations.append(pointer).append(")xc_arguments[").append(std::to_string(k)).append("];\n");
    arguments += (k == 0 ? "" : ", ") + name + (function.passing[k] == XC_BY_VALUE ? "[xc_i]" : "");
  }
  const std::string target =
      function.result == 0 ? "" : "((" + dialect_name(function.result) + "*)xc_results)[xc_i] = ";
  return "#line 1 \"the loop around " + std::string(function.symbol) + "\"\n" +
         R"(extern "C" __attribute__((visibility("default"), flatten)) void )" + loop_symbol +
         "(\n    long xc_count, void* const* xc_arguments, void* __restrict xc_results) {\n" +
         declarations + "  for (long xc_i = 0; xc_i < xc_count; ++xc_i) " + target +
         function.symbol + "(" + arguments + ");\n}\n";
}

}  // namespace

std::string loop_source(const xc_function& function) {
  std::string source(embedded::dialect);
  source +=
      "\n#define XC_DIALECT_CPU 1\n"
      "#define XC_FUNCTION static inline\n"
      "#define XC_GLOBAL\n"
      "namespace crosscast::dialect::user {\n";
  for (const char* piece : std::span(function.pieces, function.piece_count)) {
    source.append(piece).push_back('\n');
  }
  return source + loop_around(function) + "}\n";
}

}  // namespace crosscast::cpu
