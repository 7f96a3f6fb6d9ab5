#include "expression/short_vectors.hpp"

#include <bit>
#include <string>
#include <vector>

#include "crosscast/builtins.hpp"
#include "crosscast/error.hpp"
#include "expression/promotion.hpp"
#include "expression/value.hpp"

namespace crosscast::detail {
namespace {

int lanes_of(const Expression& value) { return value_of(value).lane_count(); }

/// Joins the lanes from the first to the last.
Expression fold(std::string_view operation, const Expression& vector) {
  Expression result = vector.lane(0);
  for (int k = 1; k < lanes_of(vector); ++k) result = apply(operation, {result, vector.lane(k)});
  return result;
}

Expression top_bit(const Expression& value) {
  const DType dtype = value_of(value).lane_dtype();
  if (dtype == bool_) return value;
  const DType same_size(sdk::integer_dtype(static_cast<int>(dtype.size()), /*is_signed=*/true));
  return cast(value, same_size, Mode::unchecked) < 0;
}

Expression plain_length(const Expression& vector) { return sqrt(fold("add", vector * vector)); }

/// A power of two that keeps the squares of a vector's lanes from overflowing or vanishing.
Expression scale_for(const Expression& vector) {
  const Expression largest = fold("fmax", fabs(vector));
  const auto choose = [&largest]<class T>(T high, T down, T low, T up) {
    return where(largest > high, Scalar(down), where(largest < low, Scalar(up), Scalar(T{1})));
  };
  return largest.dtype() == float64 ? choose(0x1p500, 0x1p-600, 0x1p-450, 0x1p700)
                                    : choose(0x1p60F, 0x1p-70F, 0x1p-50F, 0x1p100F);
}

Expression safe_length(const Expression& vector) {
  const Expression scale = scale_for(vector);
  return plain_length(vector * scale) / scale;
}

/// A zero vector stays as it is.
Expression plain_direction(const Expression& vector) {
  const Expression size = plain_length(vector);
  return where(size == 0, vector, vector / size);
}

/// Infinite lanes count as equal, and beside them the finite ones as nothing.
Expression safe_direction(const Expression& vector) {
  const Expression infinite = isinf(vector);
  const Expression limit = where(infinite, copysign(1, vector), 0 * vector);
  return plain_direction(where(fold("bit_or", infinite), limit, vector * scale_for(vector)));
}

Expression cross_product(const Expression& a, const Expression& b) {
  if (lanes_of(a) != 3 && lanes_of(a) != 4) {
    throw Error(ErrorCode::invalid_argument,
                "cross takes vectors of 3 or 4 lanes, not " + std::string(a.dtype().name()));
  }
  std::vector<Expression> lanes;
  for (const auto& [i, j] : {std::pair(1, 2), std::pair(2, 0), std::pair(0, 1)}) {
    lanes.push_back(a.lane(i) * b.lane(j) - a.lane(j) * b.lane(i));
  }
  if (lanes_of(a) == 4) lanes.emplace_back(0);
  return make_vector(lanes);
}

/// Each lane of the mask picks one of all the sources' lanes, by its low bits.
Expression pick_lanes(std::span<const Expression> sources, const Expression& mask) {
  for (const Expression& vector : {sources[0], mask}) {
    if (lanes_of(vector) == 1 || !std::has_single_bit(static_cast<unsigned>(lanes_of(vector)))) {
      throw Error(ErrorCode::invalid_argument,
                  "a shuffle takes vectors of 2, 4, 8 or 16 lanes, not " +
                      std::string(vector.dtype().name()));
    }
  }
  std::vector<Expression> choices;
  for (const Expression& source : sources) {
    for (int k = 0; k < lanes_of(source); ++k) choices.push_back(source.lane(k));
  }
  // Each bit halves the choice.
  for (int bit = 1; choices.size() > 1; bit *= 2) {
    const Expression is_set = truth_of(mask & bit);
    std::vector<Expression> rest;
    for (std::size_t k = 0; k < choices.size(); k += 2) {
      rest.push_back(where(is_set, choices[k + 1], choices[k]));
    }
    choices = std::move(rest);
  }
  return choices[0];
}

/// Requires vectors of one dtype that is computed as itself.
Expression compute(std::string_view name, std::span<const Expression> vectors,
                   const Expression& mask) {
  const Expression& a = vectors.front();
  const Expression& b = vectors.back();
  if (name == "any") return fold("bit_or", top_bit(a));
  if (name == "all") return fold("bit_and", top_bit(a));
  if (name == "cross") return cross_product(a, b);
  if (name == "dot") return fold("add", a * b);
  if (name == "distance") return safe_length(a - b);
  if (name == "length") return safe_length(a);
  if (name == "normalize") return safe_direction(a);
  if (name == "fast_distance") return plain_length(a - b);
  if (name == "fast_length") return plain_length(a);
  if (name == "fast_normalize") return plain_direction(a);
  return pick_lanes(vectors, mask);
}

}  // namespace

Expression apply_whole(const sdk::Operation& operation, DType dtype,
                       std::span<const Expression> arguments) {
  const auto given = arguments.first(arguments.size() - (operation.takes('M') ? 1 : 0));
  const int lanes = std::max(lanes_of(given.front()), lanes_of(given.back()));
  std::vector<Expression> vectors;
  for (const Expression& vector : given) {
    vectors.push_back(cast(vector, vector_dtype(computed_as(dtype), lanes)));
  }
  Value result = value_of(compute(operation.name, vectors, arguments.back()));
  if (operation.results != "b") result.dtype = dtype;
  return make_expression(std::move(result));
}

Expression select_lanes(std::span<const Expression> arguments) {
  const Expression& condition = arguments[2];
  return where(lanes_of(condition) > 1 ? top_bit(condition) : condition, arguments[1],
               arguments[0]);
}

}  // namespace crosscast::detail
