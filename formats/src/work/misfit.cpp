#include "work/misfit.hpp"

#include <array>
#include <optional>

#include "crosscast/creation.hpp"
#include "crosscast/error.hpp"
#include "io/file_error.hpp"

namespace crosscast::formats {
namespace {

/// The smallest dtype like `refused` that takes the value.
std::optional<DType> roomier_dtype(const Device& cpu, Scalar value, DType refused, Mode mode) {
  constexpr std::array by_size{float16, bfloat16, float32, float64, int8,  uint8,
                               int16,   uint16,   int32,   uint32,  int64, uint64};
  const auto is_float = [](DType dtype) {
    return dtype.carrier().kind() == DTypeKind::floating_point;
  };
  for (const DType dtype : by_size) {
    const bool is_alike = is_float(dtype) == is_float(refused) && dtype.size() >= refused.size();
    if (is_alike && fits(cpu, value, dtype, mode)) return dtype;
  }
  return std::nullopt;
}

}  // namespace

bool fits(const Device& cpu, Scalar value, DType dtype, Mode mode) {
  try {
    full(cpu, {}, value, dtype, mode);
    return true;
  } catch (const ConversionError&) {
    return false;
  }
}

void throw_misfit(const Device& cpu, const Misfit& misfit, const InputTensor& source, Mode mode,
                  bool can_skip) {
  const DType dtype = misfit.refused_by;
  const Dims index = unravel(misfit.position, source.shape);

  const std::string element =
      label(source) + (index.empty() ? "" : to_string(index)) + " = " + misfit.text;
  Wording message = element + " does not fit " + std::string(dtype.name());
  const bool is_only_inexact = mode == Mode::exact && fits(cpu, misfit.value, dtype, Mode::checked);
  const std::string range = dtype.range().empty() ? "" : " (" + dtype.range() + ")";
  message = message + (is_only_inexact ? " exactly; use " + option("mode", "checked")
                                       : range + "; use " + option("mode", "saturate"));
  // What takes the float64 that stands in for a long double may not take the value itself.
  const std::optional<DType> roomier = source.type->is_long_double() || source.type->is_complex()
                                           ? std::nullopt
                                           : roomier_dtype(cpu, misfit.value, dtype, mode);
  if (roomier) message = message + " or " + option("dtype", roomier->name());
  if (misfit.imaginary.as<bool>() && dtype.kind() != DTypeKind::complex) {
    message = element + " has an imaginary part, which " + std::string(dtype.name()) +
              " lacks; use " + option("mode", "saturate") + " to drop it";
  }
  if (misfit.has_no_scale) message = element + " is not finite, so no scale suits it";
  if (can_skip) {
    message = message +
              "; `crosscast inspect` with the same options lists every such tensor, and " +
              option("skip") + " leaves one as it is";
  }
  const DType source_dtype = source.type->dtype.value_or(misfit.value.dtype());
  throw detail::Worded<ConversionError>(
      ConversionError::Details{index, misfit.value, source_dtype, dtype, mode}, misfit.imaginary,
      about(source.source->path(), "") + message);
}

}  // namespace crosscast::formats
