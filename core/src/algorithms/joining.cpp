#include <algorithm>
#include <string>
#include <vector>

#include "algorithms/operands.hpp"
#include "crosscast/creation.hpp"
#include "crosscast/indexing.hpp"
#include "expression/promotion.hpp"
#include "values/shape.hpp"

namespace crosscast {
namespace detail {
namespace {

using Parts = std::vector<Expression>;

const Dims& first_shape(const Parts& parts, std::string_view action) {
  if (parts.empty()) refuse(action, "there is no array");
  return parts[0].shape();
}

/// Every part must have the first one's shape, but for its extent on `free_axis`.
void require_alike(const Parts& parts, std::optional<std::size_t> free_axis,
                   std::string_view action) {
  const Dims& first = parts[0].shape();
  for (std::size_t k = 1; k < parts.size(); ++k) {
    Dims shape = parts[k].shape();
    if (free_axis && shape.size() == first.size()) shape[*free_axis] = first[*free_axis];
    if (shape == first) continue;
    refuse(
        action,
        "array " + std::to_string(k) + " has shape " + to_string(parts[k].shape()) +
            " and array 0 has " + to_string(first) +
            (free_axis ? ", but they may differ only on axis " + std::to_string(*free_axis) : ""));
  }
}

Array room_for(const Parts& parts, const Dims& shape, std::string_view action) {
  Domain domain;
  for (const Expression& part : parts) domain.join_device(value_of(part).domain);
  const DType first = stored_dtype(parts[0]);
  const bool are_alike = std::ranges::all_of(
      parts, [first](const Expression& part) { return stored_dtype(part) == first; });
  return empty(domain.require_device(action), shape,
               are_alike ? first : vector_dtype(common_dtype(parts), first.lanes()));
}

}  // namespace
}  // namespace detail

Array concatenate(const std::vector<Expression>& parts, int axis) {
  Dims shape = detail::first_shape(parts, "concatenate");
  const std::size_t along = detail::resolve_axis(axis, shape);
  detail::require_alike(parts, along, "concatenate");
  shape[along] = 0;
  for (const Expression& part : parts) {
    if (__builtin_add_overflow(shape[along], part.shape()[along], &shape[along])) {
      detail::refuse("concatenate", "the result would be too large");
    }
  }

  const Array result = detail::room_for(parts, shape, "concatenate");
  std::int64_t start = 0;
  for (const Expression& part : parts) {
    const std::int64_t stop = start + part.shape()[along];
    detail::write(result.slice(axis, {start, stop}), part);
    start = stop;
  }
  return result;
}

Array stack(const std::vector<Expression>& parts, int axis) {
  Dims shape = detail::first_shape(parts, "stack");
  detail::require_alike(parts, std::nullopt, "stack");
  shape.push_back(std::ssize(parts));
  const std::size_t along = detail::resolve_axis(axis, shape);
  std::rotate(shape.begin() + along, shape.end() - 1, shape.end());

  const Array result = detail::room_for(parts, shape, "stack");
  for (std::int64_t k = 0; k < std::ssize(parts); ++k)
    detail::write(result.index(axis, k), parts[k]);
  return result;
}

}  // namespace crosscast
