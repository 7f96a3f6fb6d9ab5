#include "function/function_state.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <functional>
#include <set>
#include <string_view>

#include "function/tokens.hpp"
#include "values/names.hpp"

namespace crosscast::detail {
namespace {

using Tokens = std::span<const std::string_view>;

/// The dependency that is called at the start of `tokens`, as `f(` or as `less<T>(`. It moves
/// `tokens` on to the parenthesis.
const FunctionState* callee_at(Tokens& tokens, const Definition& caller) {
  const auto is_named = [name = tokens[0]](const Function& function) {
    return function_of(function).signature().name == name;
  };
  if (tokens.size() < 2 || std::ranges::none_of(caller.dependencies, is_named)) return nullptr;

  auto next = tokens.begin() + 1;
  std::optional<DType> argument;
  if (*next == "<") {
    const Tokens type(next + 1, std::find(next, tokens.end(), ">"));
    const bool is_own = caller.generic && type.size() == 1 && type[0] == caller.generic->parameter;
    argument = is_own ? caller.generic->argument : parse_type(type);
    if (!argument || type.end() == tokens.end()) return nullptr;
    next += std::ssize(type) + 2;
  }
  if (next == tokens.end() || *next != "(") return nullptr;

  for (const Function& dependency : caller.dependencies) {
    const auto& generic = function_of(dependency).definition().generic;
    if (is_named(dependency) && (!argument || (generic && generic->argument == argument))) {
      tokens = {next, tokens.end()};
      return &function_of(dependency);
    }
  }
  return nullptr;
}

/// Makes the calls of dependencies use their symbols.
std::string link_calls(std::string_view text, const Definition& caller) {
  const std::vector<std::string_view> all = tokens_of(text);
  std::string linked;
  const char* copied = text.data();
  for (Tokens rest = all; !rest.empty(); rest = rest.subspan(1)) {
    const char* start = rest[0].data();
    if (const FunctionState* callee = callee_at(rest, caller)) {
      linked.append(copied, start).append(callee->symbol());
      copied = rest[0].data();
      linked.append(std::count(start, copied, '\n'), '\n');  // Messages keep their line numbers.
    }
  }
  return linked.append(copied, text.data() + text.size());
}

std::string line_directive(int line, std::string_view place) {
  std::string directive = "#line " + std::to_string(line) + " \"";
  for (const char c : place) directive += c == '"' || c == '\\' || c == '\n' ? '_' : c;
  return directive + "\"\n";
}

/// All of a function's own piece that follows its symbol.
std::string parameters_and_body(const Definition& definition, const std::string& name,
                                const std::string& position) {
  std::vector<std::string> declarations;
  std::vector<std::string> names;
  for (const auto& [dtype, passing, parameter] : definition.signature.parameters) {
    constexpr std::array qualifiers{"", "XC_GLOBAL const ", "XC_GLOBAL "};
    declarations.push_back(qualifiers.at(passing) + type_name(dtype) +
                           (passing == XC_BY_VALUE ? " " : "* ") + parameter);
    names.push_back(parameter);
  }
  std::string text = '(' + (names.empty() ? "void" : join(declarations)) + ") {\n";
  if (const auto& generic = definition.generic) {
    text += "typedef " + type_name(generic->argument) + " " + generic->parameter + ";\n";
  }

  std::string_view branch = "#if";
  for (const auto& [backend, native] : definition.natives) {
    text.append(branch).append(" XC_DIALECT_").append(backend).append("\n").append(position);
    text.append(definition.signature.result ? "return " : "").append(native);
    text.append("(").append(join(names)).append(");\n");
    branch = "#elif";
  }
  const bool has_natives = !definition.natives.empty();
  text.append(has_natives ? "#else\n" : "").append(position);
  text += definition.body.empty()
              ? "#error " + name + " is only declared, and has no native function on this backend"
              : link_calls(definition.body, definition);
  return text + (has_natives ? "\n#endif\n}\n" : "\n}\n");
}

}  // namespace

FunctionState::FunctionState(Definition definition)
    : definition_(std::move(definition)), name_(definition_.signature.name) {
  if (definition_.generic) name_ += '<' + type_name(definition_.generic->argument) + ">";
  write_source();
  for (const Parameter& parameter : signature().parameters) {
    parameter_dtypes_.push_back(parameter.dtype.id());
    passing_.push_back(parameter.passing);
  }
  abi_ = {.struct_size = sizeof(xc_function),
          .symbol = symbol_.c_str(),
          .result = signature().result.value_or(DType(0)).id(),
          .parameter_count = static_cast<std::uint32_t>(passing_.size()),
          .parameters = parameter_dtypes_.data(),
          .passing = passing_.data(),
          .piece_count = std::ssize(pieces_),
          .pieces = pieces_.data(),
          .host_loop = definition_.host_loop};
}

void FunctionState::write_source() {
  const Definition& own = definition_;
  // The text of the dependencies is in their symbols already.
  std::string identity;
  for (const Function& dependency : own.dependencies) identity += function_of(dependency).symbol();
  for (const std::string& preamble : own.preambles) {
    identity +=
        own_pieces_.emplace_back(line_directive(1, "preamble") + link_calls(preamble, own) + "\n");
  }

  const std::string position = line_directive(
      own.body_line, "function " + name_ + (own.file.empty() ? "" : " at " + own.file));
  const std::optional<DType>& result = own.signature.result;
  const std::string head = position + "XC_FUNCTION " + (result ? type_name(*result) : "void") + " ";
  const std::string tail = parameters_and_body(own, name_, position);

  std::array<char, 2 * sizeof(std::size_t)> digits{};
  const std::size_t hash = std::hash<std::string>()(identity + head + tail);
  char* end = std::to_chars(digits.data(), digits.data() + digits.size(), hash, 16).ptr;
  symbol_ = own.signature.name + "_" + std::string(digits.data(), end);
  own_pieces_.push_back(head + symbol_ + tail);

  std::set<std::string_view> seen;
  const auto add = [&](const char* piece) {
    if (seen.insert(piece).second) pieces_.push_back(piece);
  };
  for (const Function& dependency : own.dependencies) {
    std::ranges::for_each(function_of(dependency).pieces(), add);
  }
  for (const std::string& piece : own_pieces_) add(piece.c_str());
}

bool FunctionState::has_side_effects() const {
  return std::ranges::count(passing_, xc_passing{XC_BY_POINTER}) != 0;
}

}  // namespace crosscast::detail
