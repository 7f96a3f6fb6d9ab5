// Checks that the parts of a quantised array suit its scheme.
#include <algorithm>
#include <string>
#include <utility>

#include "algorithms/operands.hpp"
#include "crosscast/creation.hpp"
#include "crosscast/quantize.hpp"
#include "crosscast/runtime.hpp"
#include "quantization/block_encoding.hpp"
#include "quantization/schemes.hpp"
#include "values/shape.hpp"

namespace crosscast {
namespace {

using detail::Scheme;

/// That of int4 shows in the number of scales.
std::optional<std::int64_t> group_size_of(const Scheme& scheme, const Array& codes,
                                          const Array& scales) {
  const bool shows = scheme.blocks == Scheme::Blocks::groups && scheme.is_flexible() &&
                     codes.rank() > 0 && scales.rank() == codes.rank();
  if (!shows) return std::nullopt;
  const std::int64_t length = codes.shape()[codes.rank() - 1];
  const std::int64_t groups = scales.shape()[codes.rank() - 1];
  return length > 0 && groups > 0 && length % groups == 0 ? std::optional(length / groups)
                                                          : std::nullopt;
}

}  // namespace

QuantizedArray::QuantizedArray(std::string_view scheme, Array codes, Array scales,
                               float tensor_scale)
    : codes_(std::move(codes)),
      scales_(std::move(scales)),
      tensor_scale_(tensor_scale),
      shape_(codes_.shape()) {
  const Scheme& row = detail::scheme_named(scheme);
  scheme_ = row.name;
  const auto refuse = [&](const std::string& reason) {
    detail::refuse("make an array of " + scheme_, reason);
  };
  const auto name_of = [](DType dtype) { return std::string(dtype.name()); };
  if (codes_.dtype() != row.code)
    refuse("its codes must be " + name_of(row.code) + ", not " + name_of(codes_.dtype()));
  const DType scale = scales_.dtype();
  if (scale != row.scale && !(row.is_flexible() && (scale == float16 || scale == bfloat16))) {
    refuse("its scales must be " + name_of(row.scale) +
           (row.is_flexible() ? ", float16 or bfloat16" : "") + ", not " + name_of(scale));
  }
  if (!row.has_tensor_scale() && tensor_scale != 1)
    refuse("only nvfp4 has a tensor scale, so leave it out");
  if (codes_.device() != scales_.device())
    refuse("its codes are on " + codes_.device().name() + " and its scales on " +
           scales_.device().name() + "; move one of them");

  block_shape_ = row.block_shape(shape_, group_size_of(row, codes_, scales_));
  if (const Dims wanted = detail::scales_shape(shape_, block_shape_); scales_.shape() != wanted) {
    refuse("codes of shape " + to_string(shape_) + " need scales of shape " + to_string(wanted) +
           ", not " + to_string(scales_.shape()));
  }
}

QuantizedArray::QuantizedArray(std::string_view encoding, Array bytes)
    : codes_(std::move(bytes)),
      scales_(empty(codes_.device(), {0}, float32)),
      shape_(codes_.shape()),
      block_shape_(shape_) {
  if (const Scheme* row = detail::find_scheme(encoding))
    detail::refuse("make an array of " + std::string(row->name),
                   "it needs scales beside its codes");
  const detail::BlockEncoding found(codes_.device(), encoding);
  scheme_ = found.name();
  if (codes_.dtype() != uint8 || shape_.empty() || shape_[shape_.size() - 1] % found.bytes() != 0) {
    detail::refuse("make an array of " + scheme_,
                   "it takes uint8 with a last axis that is a multiple of " +
                       std::to_string(found.bytes()) + ", not " +
                       std::string(codes_.dtype().name()) + to_string(shape_));
  }
  const std::size_t last = shape_.size() - 1;
  shape_[last] = detail::multiply(shape_[last] / found.bytes(), found.elements(), shape_);
  std::ranges::fill(block_shape_, 1);
  block_shape_[last] = found.elements();
}

}  // namespace crosscast
