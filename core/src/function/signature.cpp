#include "function/signature.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include "crosscast/error.hpp"
#include "crosscast/sdk/operation_table.hpp"
#include "values/dtype_catalog.hpp"
#include "values/names.hpp"

namespace crosscast::detail {
namespace {

std::optional<DType> type_named(std::string_view name) {
  for (const DType dtype : builtin_dtypes) {
    const std::string scalar = sdk::dialect_name(dtype.id());
    if (scalar.empty() || !name.starts_with(scalar)) continue;
    if (name == scalar) return dtype;
    for (const int lanes : vector_lane_counts) {
      if (dtype != bool_ && name.substr(scalar.size()) == std::to_string(lanes)) {
        return vector_dtype(dtype, lanes);
      }
    }
  }
  return std::nullopt;
}

bool is_qualifier(std::string_view word) {
  return word == "const" || word == "restrict" || word == "static" || word == "inline";
}

/// Takes the name off the end of a declaration, or makes one up.
std::string take_name(Tokens& words, std::size_t position) {
  const Tokens type = words.first(words.empty() ? 0 : words.size() - 1);
  const bool has_name = !std::ranges::all_of(type, is_qualifier) && type.back() != ":" &&
                        is_identifier(words.back()) && !is_qualifier(words.back()) &&
                        !parse_type(words.last(1));
  if (!has_name) return "xc_argument" + std::to_string(position);
  return std::string(std::exchange(words, type).back());
}

/// The declarations in a parameter list, which comes without its parentheses.
std::vector<Tokens> split_parameters(Tokens list) {
  const bool is_void = list.size() == 1 && list[0] == "void";
  return split_list(is_void ? Tokens() : list);
}

/// Leaves out `[[maybe_unused]]` and its like from the start of a declaration.
Tokens without_attributes(Tokens words) {
  constexpr std::array<std::string_view, 2> closing{"]", "]"};
  while (!words.empty() && words.front() == "[") {
    words = {std::ranges::search(words, closing).end(), words.end()};
  }
  return words;
}

class Parser {
 public:
  explicit Parser(std::string_view text) : text_(text), tokens_(tokens_of(text)) {}

  ParsedFunction parse() const {
    if (text_.find('\0') != std::string_view::npos) fail(tokens_, "it holds a NUL character");
    const auto open = std::ranges::find(tokens_, "(");
    const auto close = std::find(open, tokens_.end(), ")");
    Tokens head(tokens_.begin(), open);
    if (close == tokens_.end() || head.size() < 2 || !is_identifier(head.back())) {
      fail(tokens_, "it must start like `float f(float x)`");
    }

    Signature signature{std::nullopt, std::string(head.back()), {}};
    head = head.first(head.size() - 1);
    if (head.back() != "void" || !std::all_of(head.begin(), head.end() - 1, is_qualifier)) {
      signature.result = require_type(head);
    }
    for (const Tokens& words : split_parameters({open + 1, close})) {
      signature.parameters.push_back(parameter_of(words, signature.parameters));
    }

    const Tokens rest(close + 1, tokens_.end());
    if (rest.empty() || (rest.size() == 1 && rest[0] == ";")) return {signature, {}, 1};
    if (rest[0] != "{") fail(rest, "a body in braces must follow the parameters");
    return {signature, text_.substr(rest[0].data() - text_.data()), line_of(rest)};
  }

 private:
  int line_of(Tokens place) const {
    const std::size_t length = place.empty() ? 0 : place[0].data() - text_.data();
    return 1 + static_cast<int>(std::ranges::count(text_.substr(0, length), '\n'));
  }

  [[noreturn]] void fail(Tokens place, const std::string& reason) const {
    throw Error(ErrorCode::invalid_argument, "cannot read the function " + quote(text_) +
                                                 ": line " + std::to_string(line_of(place)) + ": " +
                                                 reason);
  }

  DType require_type(Tokens words) const {
    if (const auto dtype = parse_type(words)) return *dtype;
    fail(words, quote(join(std::vector<std::string>(words.begin(), words.end()), " ")) +
                    " is no type; there are bool, char, uchar, short, ushort, int, uint, long, "
                    "ulong, float, double, and short vectors such as float4");
  }

  Parameter parameter_of(Tokens words, const std::vector<Parameter>& earlier) const {
    std::string name = take_name(words, earlier.size());
    if (std::ranges::count(earlier, name, &Parameter::name) != 0) {
      fail(words, "two parameters are named " + name);
    }
    const auto star = std::ranges::find(words, "*");
    if (star == words.end() || !std::all_of(star + 1, words.end(), is_qualifier)) {
      return {require_type(words), XC_BY_VALUE, std::move(name)};
    }
    const Tokens target(words.begin(), star);
    const bool is_const = std::ranges::count(target, "const") != 0;
    return {require_type(target), xc_passing{is_const ? XC_BY_CONST_POINTER : XC_BY_POINTER},
            std::move(name)};
  }

  std::string_view text_;
  std::vector<std::string_view> tokens_;
};

}  // namespace

ParsedFunction parse_function(std::string_view text) { return Parser(text).parse(); }

std::vector<Declaration> read_declarations(std::string_view list) {
  const std::vector<std::string_view> tokens = tokens_of(list);
  std::vector<Declaration> declarations;
  for (Tokens words : split_parameters(Tokens(tokens).subspan(1, tokens.size() - 2))) {
    words = without_attributes(words);
    const Tokens extent(std::ranges::find(words, "["), words.end());  // `T table[4]` is `T* table`.
    words = words.first(words.size() - extent.size());
    std::string name = take_name(words, declarations.size());
    declarations.push_back({{words.begin(), words.end()}, std::move(name)});
    if (!extent.empty()) declarations.back().type.emplace_back("*");
  }
  return declarations;
}

std::optional<TypeAlias> type_alias(Tokens words, DType dtype, xc_passing passing) {
  const auto is_decoration = [](std::string_view word) {
    return is_qualifier(word) || word == "typename" || word == "__restrict" || word == "*";
  };
  while (!words.empty() && is_decoration(words.front())) words = words.subspan(1);
  for (; !words.empty() && is_decoration(words.back()); words = words.first(words.size() - 1)) {
    if (words.back() == "*") passing = XC_BY_VALUE;  // The name is that of what is pointed to.
  }
  const auto is_in_language = [](std::string_view word) {
    return parse_type({&word, 1}).has_value();
  };
  if (std::ranges::all_of(words, is_in_language)) return std::nullopt;
  return TypeAlias{{words.begin(), words.end()}, dtype, passing};
}

std::optional<DType> parse_type(Tokens words) {
  std::vector<std::string_view> kept;
  std::ranges::remove_copy_if(words, std::back_inserter(kept), is_qualifier);
  if (kept.empty()) return std::nullopt;
  if (kept[0] != "signed" && kept[0] != "unsigned") {
    return kept.size() == 1 ? type_named(kept[0]) : std::nullopt;
  }
  const std::optional<DType> base = type_named(kept.size() == 1 ? "int" : kept[1]);
  if (kept.size() > 2 || !base || !base->is_builtin() ||
      base->kind() != DTypeKind::signed_integer) {
    return std::nullopt;
  }
  return DType(sdk::integer_dtype(static_cast<int>(base->size()), kept[0] == "signed"));
}

std::string type_name(DType dtype) { return sdk::dialect_name(dtype.id()); }

std::string type_name(DType dtype, xc_passing passing) {
  constexpr std::array qualifiers{"", "XC_GLOBAL const ", "XC_GLOBAL "};
  return qualifiers.at(passing) + type_name(dtype) + (passing == XC_BY_VALUE ? "" : "*");
}

}  // namespace crosscast::detail
