#include "function/linking.hpp"

#include <algorithm>
#include <optional>
#include <vector>

#include "function/tokens.hpp"

namespace crosscast::detail {
namespace {

/// What to write in place of the next `length` tokens.
struct Replacement {
  std::size_t length;
  std::string text;
};

bool starts_with(Tokens tokens, const Spelling& spelling) {
  return tokens.size() >= spelling.size() &&
         std::ranges::equal(tokens.first(spelling.size()), spelling);
}

bool is_at(Tokens tokens, std::size_t position, std::string_view token) {
  return position < tokens.size() && tokens[position] == token;
}

/// An alias of one word keeps it, so that a member or a local of that name is left alone.
std::string alias_name(const Definition& definition, std::size_t number) {
  const Spelling& spelling = definition.type_aliases[number].spelling;
  return spelling.size() == 1 ? spelling[0] : "xc_type" + std::to_string(number);
}

/// The longest alias at the start of `tokens`: `T::value_type` rather than `T`.
std::optional<Replacement> type_alias_at(Tokens tokens, const Definition& definition) {
  const std::size_t keyword = is_at(tokens, 0, "typename") ? 1 : 0;
  std::optional<Replacement> longest;
  for (std::size_t k = 0; k < definition.type_aliases.size(); ++k) {
    const Spelling& spelling = definition.type_aliases[k].spelling;
    const std::size_t length = keyword + spelling.size();
    if (starts_with(tokens.subspan(keyword), spelling) && (!longest || length > longest->length)) {
      longest = {length, alias_name(definition, k)};
    }
  }
  return longest;
}

/// A call that spells a dependency as the list of them does: `less<T>::compare(`. This tells apart
/// those that have one name.
std::optional<Replacement> listed_call_at(Tokens tokens, const Definition& caller) {
  for (std::size_t k = 0; k < caller.dependency_spellings.size(); ++k) {
    const Spelling& spelling = caller.dependency_spellings[k];
    if (starts_with(tokens, spelling) && is_at(tokens, spelling.size(), "(")) {
      return Replacement{spelling.size(), function_of(caller.dependencies[k]).symbol()};
    }
  }
  return std::nullopt;
}

std::optional<DType> dtype_named(Tokens type, const Definition& definition) {
  for (const TypeAlias& alias : definition.type_aliases) {
    if (std::ranges::equal(type, alias.spelling)) return alias.dtype;
  }
  return parse_type(type);
}

/// The length of `f` or `less<float>` at the start of `tokens`, if that is a call of `callee`.
std::optional<std::size_t> name_length(Tokens tokens, const FunctionState& callee,
                                       const Definition& caller) {
  if (callee.signature().name != tokens[0]) return std::nullopt;
  std::size_t length = 1;
  if (is_at(tokens, 1, "<")) {
    const Tokens type(tokens.begin() + 2, std::ranges::find(tokens, ">"));
    const std::optional<DType> argument = dtype_named(type, caller);
    if (!argument || argument != callee.definition().type_argument) return std::nullopt;
    length += type.size() + 2;
  }
  return is_at(tokens, length, "(") ? std::optional(length) : std::nullopt;
}

/// A call of a dependency by its own name. If two have that name, only the host's compiler knows
/// which is meant, so the call is left for the device's to refuse.
std::optional<Replacement> named_call_at(Tokens tokens, const Definition& caller) {
  const FunctionState* found = nullptr;
  std::optional<Replacement> call;
  for (const Function& dependency : caller.dependencies) {
    const FunctionState& callee = function_of(dependency);
    const std::optional<std::size_t> length = name_length(tokens, callee, caller);
    if (!length) continue;
    if (found == nullptr) {
      found = &callee;
      call = {*length, callee.symbol()};
    } else if (callee.name() == found->name() && callee.symbol() != found->symbol()) {
      return std::nullopt;
    }
  }
  return call;
}

/// Offers `replacement_at` the tokens from each position on, and makes the changes that it gives.
template <class ReplacementAt>
std::string rewrite(std::string_view text, const ReplacementAt& replacement_at) {
  const std::vector<std::string_view> all = tokens_of(text);
  std::string rewritten;
  const char* copied = text.data();
  for (Tokens rest = all; !rest.empty();) {
    const std::optional<Replacement> replacement = replacement_at(rest);
    if (replacement) {
      const char* const start = rest[0].data();
      const std::string_view last = rest[replacement->length - 1];
      rewritten.append(copied, start).append(replacement->text);
      copied = last.data() + last.size();
      // `Real<T>x` needs no space after the type, but `xc_type0 x` does.
      if (last == ">" || last == ")") rewritten += ' ';
      rewritten.append(std::count(start, copied, '\n'), '\n');
    }
    rest = rest.subspan(replacement ? replacement->length : 1);
  }
  return rewritten.append(copied, text.data() + text.size());
}

}  // namespace

std::string declare_type_aliases(const Definition& definition) {
  const std::vector<std::string_view> body = tokens_of(definition.body);
  std::string text;
  for (std::size_t k = 0; k < definition.type_aliases.size(); ++k) {
    const auto& [spelling, dtype, passing] = definition.type_aliases[k];
    // An alias that the body does not need could only clash with a device's keyword, such as
    // `half`.
    if (std::ranges::search(body, spelling).empty()) continue;
    text += "typedef " + type_name(dtype, passing) + " " + alias_name(definition, k) + ";\n";
  }
  return text;
}

std::string link_body(const Definition& definition) {
  return rewrite(definition.body, [&](Tokens tokens) {
    if (auto call = listed_call_at(tokens, definition)) return call;
    if (auto call = named_call_at(tokens, definition)) return call;
    return type_alias_at(tokens, definition);
  });
}

std::string link_preamble(std::string_view preamble, const Definition& definition) {
  return rewrite(preamble, [&](Tokens tokens) { return named_call_at(tokens, definition); });
}

}  // namespace crosscast::detail
