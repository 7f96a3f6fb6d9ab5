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

/// Takes the types from the compiler, and the names of the parameters and the types from the text.
void add_signature(Definition& definition, const detail::QuotedFunction& quoted,
                   const detail::CompiledFunction& compiled) {
  std::vector<detail::TypeAlias>& aliases = definition.type_aliases;
  const auto add_alias = [&](detail::Tokens type, DType dtype, xc_passing passing = XC_BY_VALUE) {
    const std::optional<detail::TypeAlias> alias = detail::type_alias(type, dtype, passing);
    if (alias && std::ranges::count(aliases, alias->spelling, &detail::TypeAlias::spelling) == 0) {
      aliases.push_back(*alias);
    }
  };
  if (compiled.type_argument != 0) {
    definition.type_argument = DType(compiled.type_argument);
    add_alias(detail::tokens_of(quoted.type_name), DType(compiled.type_argument));
  }
  if (compiled.result != 0) {
    definition.signature.result = DType(compiled.result);
    add_alias(detail::tokens_of(quoted.result), DType(compiled.result));
  }

  std::vector<detail::Declaration> declarations = detail::read_declarations(quoted.parameters);
  declarations.resize(compiled.parameters.size());
  for (std::size_t k = 0; k < declarations.size(); ++k) {
    const auto [dtype, passing] = compiled.parameters[k];
    definition.signature.parameters.push_back({DType(dtype), passing, declarations[k].name});
    add_alias(declarations[k].type, DType(dtype), passing);
  }
  // In `(size size)`, the parameter hides the type from the body.
  for (const detail::Declaration& declaration : declarations) {
    std::erase_if(aliases, [&](const detail::TypeAlias& alias) {
      return alias.spelling == detail::Spelling{declaration.name};
    });
  }
}

void add_uses(Definition& definition, std::string_view list, const detail::Uses& uses) {
  const std::vector<std::string_view> tokens = detail::tokens_of(list);
  const auto items = detail::split_list(detail::Tokens(tokens).subspan(1, tokens.size() - 2));
  // A macro in the list may stand for any number of items.
  const bool is_each_spelled = items.size() == uses.size();
  for (std::size_t k = 0; k < uses.size(); ++k) {
    if (const std::optional<Function>& function = uses[k].function) {
      definition.dependencies.push_back(*function);
      if (is_each_spelled)
        definition.dependency_spellings.emplace_back(items[k].begin(), items[k].end());
    } else {
      definition.preambles.emplace_back(uses[k].preamble);
    }
  }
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
                        .host_loop = compiled.loop};
  add_signature(definition, quoted, compiled);
  add_uses(definition, quoted.uses, uses);
  return make_function(std::move(definition));
}

}  // namespace crosscast
