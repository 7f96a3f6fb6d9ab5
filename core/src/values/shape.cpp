#include "values/shape.hpp"

#include <algorithm>
#include <ostream>

#include "crosscast/error.hpp"

namespace crosscast {
namespace {

[[noreturn]] void throw_too_large(const Dims& shape) {
  throw Error(ErrorCode::invalid_argument,
              "an array of shape " + to_string(shape) + " is too large: its size overflows int64");
}

bool is_empty(const Dims& shape) { return std::ranges::find(shape, 0) != shape.end(); }

}  // namespace

std::int64_t element_count(const Dims& shape) {
  if (shape.size() > max_rank) {
    throw Error(ErrorCode::invalid_argument, "a shape has " + std::to_string(shape.size()) +
                                                 " axes; the limit is " + std::to_string(max_rank));
  }
  if (std::ranges::any_of(shape, [](std::int64_t extent) { return extent < 0; })) {
    throw Error(ErrorCode::invalid_argument,
                "shape " + to_string(shape) + " has a negative extent");
  }
  if (is_empty(shape)) return 0;
  std::int64_t count = 1;
  for (const std::int64_t extent : shape) count = detail::multiply(count, extent, shape);
  return count;
}

Dims unravel(std::int64_t position, const Dims& shape) {
  if (position < 0 || position >= element_count(shape)) {
    throw Error(ErrorCode::out_of_bounds,
                "shape " + to_string(shape) + " has no element " + std::to_string(position));
  }
  Dims index = shape;
  for (std::size_t axis = shape.size(); axis-- > 0; position /= shape[axis]) {
    index[axis] = position % shape[axis];
  }
  return index;
}

std::string to_string(const Dims& dims) {
  std::string text = "[";
  for (const std::int64_t& value : dims) {
    if (&value != dims.begin()) text += ", ";
    text += std::to_string(value);
  }
  return text + "]";
}

std::ostream& operator<<(std::ostream& out, const Dims& dims) { return out << to_string(dims); }

namespace detail {

std::int64_t multiply(std::int64_t a, std::int64_t b, const Dims& shape) {
  std::int64_t product = 0;
  if (__builtin_mul_overflow(a, b, &product)) throw_too_large(shape);
  return product;
}

Dims contiguous_strides(const Dims& shape, std::int64_t element_size) {
  Dims strides = shape;
  std::int64_t stride = element_size;
  for (std::size_t axis = shape.size(); axis-- > 0;) {
    strides[axis] = stride;
    stride = multiply(stride, std::max<std::int64_t>(shape[axis], 1), shape);
  }
  return strides;
}

bool is_contiguous(const Dims& shape, const Dims& strides, std::int64_t element_size) {
  if (is_empty(shape)) return true;
  std::int64_t expected = element_size;
  for (std::size_t axis = shape.size(); axis-- > 0; expected *= shape[axis]) {
    if (shape[axis] != 1 && strides[axis] != expected) return false;
  }
  return true;
}

ByteRange byte_range(const Dims& shape, const Dims& strides, std::int64_t element_size) {
  if (is_empty(shape)) return {};
  ByteRange range{0, element_size};
  for (std::size_t axis = 0; axis < shape.size(); ++axis) {
    const std::int64_t reach = multiply(shape[axis] - 1, strides[axis], shape);
    std::int64_t& bound = reach < 0 ? range.begin : range.end;
    if (__builtin_add_overflow(bound, reach, &bound)) throw_too_large(shape);
  }
  if (std::int64_t size = 0; __builtin_sub_overflow(range.end, range.begin, &size)) {
    throw_too_large(shape);
  }
  return range;
}

bool is_aligned(std::uint64_t origin, const Dims& shape, const Dims& strides, int alignment) {
  for (std::size_t axis = 0; axis < shape.size(); ++axis) {
    if (shape[axis] > 1) origin |= strides[axis];
  }
  return is_empty(shape) || origin % alignment == 0;
}

bool broadcasts_to(const Dims& shape, const Dims& target) {
  for (std::size_t back = 1; back <= shape.size(); ++back) {
    const std::int64_t extent = shape[shape.size() - back];
    if (extent != 1 && (back > target.size() || extent != target[target.size() - back])) {
      return false;
    }
  }
  return true;
}

void require_broadcast(std::string_view action, const Dims& shape, const Dims& target) {
  if (broadcasts_to(shape, target)) return;
  throw Error(ErrorCode::invalid_argument,
              "cannot " + std::string(action) + " shape " + to_string(shape) + " into shape " +
                  to_string(target) +
                  ": counting from the last axis, each of the source's extents must be the "
                  "destination's or 1");
}

std::size_t resolve_axis(std::int64_t axis, const Dims& shape) {
  const auto rank = static_cast<std::int64_t>(shape.size());
  if (axis < -rank || axis >= rank) {
    throw Error(ErrorCode::out_of_bounds,
                "shape " + to_string(shape) + " has no axis " + std::to_string(axis));
  }
  return axis < 0 ? axis + rank : axis;
}

std::int64_t resolve_position(std::int64_t position, const Dims& shape, std::size_t axis) {
  if (position < -shape[axis] || position >= shape[axis]) {
    throw Error(ErrorCode::out_of_bounds, "index " + std::to_string(position) +
                                              " is out of bounds for axis " + std::to_string(axis) +
                                              " of shape " + to_string(shape));
  }
  return position < 0 ? position + shape[axis] : position;
}

}  // namespace detail
}  // namespace crosscast
