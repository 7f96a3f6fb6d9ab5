#include "function/function_state.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <functional>
#include <set>
#include <string_view>

#include "function/linking.hpp"
#include "runtime/backend_list.hpp"
#include "values/names.hpp"

namespace crosscast::detail {
namespace {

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
    declarations.push_back(type_name(dtype, passing) + " " + parameter);
    names.push_back(parameter);
  }
  std::string text = '(' + (names.empty() ? "void" : join(declarations)) + ") {\n";

  std::string_view branch = "#if";
  for (const auto& [backend, native] : definition.natives) {
    text.append(branch).append(" XC_DIALECT_").append(backend).append("\n").append(position);
    text.append(definition.signature.result ? "return " : "").append(native);
    text.append("(").append(join(names)).append(");\n");
    branch = "#elif";
  }
  const bool has_natives = !definition.natives.empty();
  text.append(has_natives ? "#else\n" : "")
      .append(declare_type_aliases(definition))
      .append(position);
  text += definition.body.empty()
              ? "#error " + name + " is only declared, and has no native function on this backend"
              : link_body(definition);
  return text + (has_natives ? "\n#endif\n}\n" : "\n}\n");
}

}  // namespace

FunctionState::FunctionState(Definition definition)
    : definition_(std::move(definition)), name_(definition_.signature.name) {
  if (definition_.type_argument) name_ += '<' + type_name(*definition_.type_argument) + ">";
  write_source();
  find_other_backends();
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
    identity += own_pieces_.emplace_back(line_directive(1, "preamble") +
                                         link_preamble(preamble, own) + "\n");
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

void FunctionState::find_other_backends() {
  for (const auto& [dialect, native] : definition_.natives) {
    std::string backend = lower_case(dialect);
    if (!is_own_backend(backend)) other_backends_.emplace(name_, std::move(backend));
  }
  for (const Function& dependency : definition_.dependencies) {
    const std::set<NativeBackend>& inherited = function_of(dependency).other_backends();
    other_backends_.insert(inherited.begin(), inherited.end());
  }
}

bool FunctionState::has_side_effects() const {
  return std::ranges::count(passing_, xc_passing{XC_BY_POINTER}) != 0;
}

}  // namespace crosscast::detail
