#include "crosscast/detail/c_api/handles.hpp"

#include <cstring>

#include "values/names.hpp"

namespace crosscast::c_api {

DescribedDevice::DescribedDevice(const Device& described)
    : device(described),
      features(detail::join(described.info().features, " ")),
      containers(detail::join(described.info().containers, " ")) {}

Header* find_header(void* pointer) noexcept {
  if (pointer == nullptr) return nullptr;
  // It reads no more than a pointer's worth, since a common slip is to pass a handle's address.
  std::uint64_t signature = 0;
  std::memcpy(&signature, pointer, sizeof signature);
  return signature == Header::expected_signature ? static_cast<Header*>(pointer) : nullptr;
}

Header& require_header(void* handle, std::string_view kind, const ArgumentName& name) {
  Header* header = find_header(handle);
  if (header != nullptr && header->kind == kind) return *header;
  const std::string found = header != nullptr   ? "a " + std::string(header->kind)
                            : handle == nullptr ? "null"
                                                : "not a handle";
  throw BadArgument(name, "is " + found + "; pass a " + std::string(kind));
}

const Expression& expression_of(crosscast_expression* handle, const ArgumentName& name) {
  return value_of(handle, name).expression;
}

std::optional<Expression> optional_expression_of(crosscast_expression* handle,
                                                 const ArgumentName& name) {
  if (handle == nullptr) return std::nullopt;
  return expression_of(handle, name);
}

std::vector<Expression> expressions_of(std::int32_t count, crosscast_expression* const* handles,
                                       std::string_view name) {
  const std::vector<Formula> formulas = values_of(count, handles, name);
  std::vector<Expression> expressions;
  expressions.reserve(formulas.size());
  for (const Formula& formula : formulas) expressions.push_back(formula.expression);
  return expressions;
}

std::optional<Combination> combination_of(crosscast_function* combine, const char* fold) {
  if (fold == nullptr) return optional_value_of(combine, "options.combine");
  if (combine == nullptr) return parse_fold(fold);
  throw BadArgument("options.fold", "is given beside options.combine; leave one of them null");
}

Scalar literal_of(crosscast_expression* handle, const ArgumentName& name) {
  const std::optional<Scalar>& literal = value_of(handle, name).literal;
  if (literal) return *literal;
  throw BadArgument(name,
                    "is not a literal; make it with crosscast_expression_int, _float or _scalar");
}

}  // namespace crosscast::c_api

crosscast_status crosscast_release(void* handle) {
  if (handle == nullptr) return CROSSCAST_OK;
  crosscast::c_api::Header* header = crosscast::c_api::find_header(handle);
  if (header == nullptr) return CROSSCAST_INVALID_ARGUMENT;
  header->destroy(header);
  return CROSSCAST_OK;
}
