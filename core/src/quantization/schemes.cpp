#include "quantization/schemes.hpp"

#include <algorithm>
#include <array>
#include <string>

#include "crosscast/error.hpp"
#include "crosscast/quantize.hpp"
#include "crosscast/sdk/detail/arithmetic.hpp"
#include "values/names.hpp"
#include "values/refusal.hpp"

namespace crosscast {
namespace detail {
namespace {

using enum Scheme::Blocks;

// An integer's divisor is half its range, so that every code is used. A scale that is a power of
// two is rounded down, so there the divisor is 7/8 of the largest power of two among the codes: the
// scale doubles once the largest magnitude is nearer to the next power than to the largest code.
constexpr std::array schemes{
    // clang-format off
    Scheme{"fp8",        float8_e4m3fn, rows,    0,   float32,        448},
    Scheme{"fp8-tensor", float8_e4m3fn, tensor,  0,   float32,        448},
    Scheme{"fp8-block",  float8_e4m3fn, squares, 128, float32,        448},
    Scheme{"int8",       int8,          rows,    0,   float32,        127.5},
    Scheme{"int4",       int4,          groups,  128, float32,        7.5},
    Scheme{"mxfp4",      float4_e2m1fn, groups,  32,  float8_e8m0fnu, 3.5},
    Scheme{"mxfp8",      float8_e4m3fn, groups,  32,  float8_e8m0fnu, 224},
    Scheme{"nvfp4",      float4_e2m1fn, groups,  16,  float8_e4m3fn,  6},
    // clang-format on
};

/// "pad the last axis to 640, or use the group size 64"
std::string what_would_fit(const Scheme& scheme, std::int64_t length, std::int64_t group) {
  std::string remedy = "pad the last axis to " + std::to_string(length - length % group + group);
  if (!scheme.is_flexible()) return remedy + ", or use fp8 or int8, which take any length";
  constexpr std::int64_t longest_search = 1 << 16;
  std::int64_t divisor = std::min({group, length, longest_search});
  while (length % divisor != 0) --divisor;
  return remedy + ", or use a group size that divides it, such as " +
         std::to_string(divisor > 1 ? divisor : length);
}

}  // namespace

Dims Scheme::block_shape(const Dims& shape, std::optional<std::int64_t> group_size) const {
  if (group_size && (blocks != groups || !is_flexible()))
    refuse("quantise as " + std::string(name), "only int4 takes a group size, so leave it out");
  if (group_size && *group_size < 1)
    refuse("quantise as " + std::string(name),
           "the group size must be 1 or more, not " + std::to_string(*group_size));
  const std::string action = "quantise shape " + to_string(shape) + " as " + std::string(name);
  if (blocks == tensor) return shape;
  if (shape.size() < (blocks == squares ? 2 : 1)) {
    refuse(action,
           std::string(blocks == squares ? "its blocks need two axes" : "its blocks need an axis") +
               "; reshape the array, or use fp8-tensor");
  }

  const std::size_t last = shape.size() - 1;
  Dims block = shape;
  std::ranges::fill(block, 1);
  block[last] = blocks == rows ? shape[last] : group_size.value_or(side);
  if (blocks == squares) block[last - 1] = side;
  if (blocks == groups && shape[last] % block[last] != 0) {
    refuse(action, "the last axis must be a multiple of " + std::to_string(block[last]) + "; " +
                       what_would_fit(*this, shape[last], block[last]));
  }
  return block;
}

Dims scales_shape(const Dims& shape, const Dims& block) {
  Dims counts = shape;
  for (std::size_t axis = 0; axis < shape.size(); ++axis) {
    // An empty row, or an empty tensor, has a scale too.
    counts[axis] = block[axis] == 0 ? 1 : sdk::detail::divide_up(shape[axis], block[axis]);
  }
  return counts;
}

const Scheme* find_scheme(std::string_view name) {
  const auto* found = std::ranges::find(schemes, lower_case(name), &Scheme::name);
  return found != schemes.end() ? found : nullptr;
}

const Scheme& scheme_named(std::string_view name) {
  if (const Scheme* scheme = find_scheme(name)) return *scheme;
  throw Error(ErrorCode::invalid_argument, unknown_name("scheme", name, scheme_names()));
}

}  // namespace detail

std::vector<std::string> scheme_names() {
  std::vector<std::string> names;
  names.reserve(detail::schemes.size());
  for (const detail::Scheme& scheme : detail::schemes) names.emplace_back(scheme.name);
  return names;
}

Scales parse_scales(std::string_view name) {
  const std::vector<std::string> names{"best", "amax"};
  return static_cast<Scales>(detail::index_of_name("way to choose scales", name, names));
}

}  // namespace crosscast
