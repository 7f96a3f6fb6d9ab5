// The ways to make a user function.
#include "crosscast/function.hpp"

#include <algorithm>

#include "crosscast/detail/quoted_function.hpp"
#include "crosscast/error.hpp"
#include "crosscast/sdk/operation_table.hpp"
#include "function/function_state.hpp"
#include "function/tokens.hpp"
#include "values/names.hpp"

namespace crosscast {
namespace {

using detail::Definition;

Function make_function(Definition definition) {
  return detail::Access::make<Function>(
      std::make_shared<const detail::FunctionState>(std::move(definition)));
}

[[noreturn]] void refuse(const std::string& name, const std::string& reason) {
  throw Error(ErrorCode::invalid_argument, "cannot define the function " + name + ": " + reason);
}

}  // namespace

const std::string& Function::name() const { return state_->name(); }

std::string Function::source() const {
  std::string text;
  for (const char* piece : state_->pieces()) text += piece;
  return text;
}

Function Function::with_native(std::string_view backend, std::string_view name) const {
  for (const std::string_view word : {backend, name}) {
    if (!detail::is_identifier(word)) refuse(this->name(), detail::quote(word) + " is no name");
  }
  std::string dialect(backend);
  for (char& c : dialect) c = c >= 'a' ? static_cast<char>(c - 'a' + 'A') : c;

  Definition definition = state_->definition();
  definition.natives[dialect] = name;
  definition.builtin.clear();
  if (dialect == "CPU") definition.host_loop = nullptr;
  return make_function(std::move(definition));
}

Function function(std::string_view text, const FunctionOptions& options) {
  const detail::ParsedFunction parsed = detail::parse_function(text);
  std::map<std::string, std::string> symbols;
  for (const Function& dependency : options.depends) {
    const std::string& symbol = detail::function_of(dependency).symbol();
    if (symbols.try_emplace(dependency.name(), symbol).first->second != symbol) {
      refuse(parsed.signature.name, "two of its dependencies are named " + dependency.name());
    }
  }
  if (options.preamble.find('\0') != std::string::npos) {
    refuse(parsed.signature.name, "its preamble holds a NUL character");
  }
  Definition definition{.signature = parsed.signature,
                        .body = std::string(parsed.body),
                        .body_line = parsed.body_line,
                        .dependencies = options.depends};
  if (!options.preamble.empty()) definition.preambles = {options.preamble};
  return make_function(std::move(definition));
}

Function alias(std::string_view declaration, std::string_view builtin) {
  const auto [signature, body, line] = detail::parse_function(declaration);
  const sdk::Operation* operation = sdk::find_operation(builtin);
  if (!body.empty()) refuse(signature.name, "an alias has no body");
  if (operation == nullptr || operation->group == "operators") {
    refuse(signature.name,
           detail::quote(builtin) + " is no built-in; with_native takes other names");
  }
  std::vector<std::string> names;
  bool takes_pointer = false;
  for (const detail::Parameter& parameter : signature.parameters) {
    names.push_back(parameter.name);
    takes_pointer |= parameter.passing != XC_BY_VALUE;
  }
  if (!signature.result || operation->results.size() != 1 ||
      names.size() != operation->parameters.size() || takes_pointer != operation->is_atomic()) {
    refuse(signature.name, "its result and parameters are not those of " + std::string(builtin));
  }
  // Outside a body, a test of short vectors gives bools rather than masks.
  const bool is_same_in_expressions =
      !takes_pointer && (operation->results != "b" || signature.result->lanes() == 1);
  return make_function(
      {.signature = signature,
       .body = "{ return " + std::string(builtin) + "(" + detail::join(names) + "); }",
       .builtin = is_same_in_expressions ? std::string(builtin) : ""});
}

Function detail::define_function(const QuotedFunction& quoted, const CompiledFunction& compiled,
                                 const Uses& uses) {
  Definition definition{.signature = {.name = std::string(quoted.name)},
                        .body = std::string(quoted.body),
                        .body_line = quoted.line,
                        .file = std::string(quoted.file),
                        .dependencies = uses.functions,
                        .preambles = uses.preambles,
                        .host_loop = compiled.loop};
  if (compiled.result != 0) definition.signature.result = DType(compiled.result);
  if (compiled.type_argument != 0) {
    definition.generic = {std::string(quoted.type_name), DType(compiled.type_argument)};
  }
  std::vector<std::string> names = parameter_names(quoted.parameters, quoted.type_name);
  names.resize(compiled.parameters.size());
  for (std::size_t k = 0; k < names.size(); ++k) {
    const ParameterType& type = compiled.parameters[k];
    definition.signature.parameters.push_back({DType(type.dtype), type.passing, names[k]});
  }
  return make_function(std::move(definition));
}

}  // namespace crosscast
