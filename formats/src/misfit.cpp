#include "misfit.hpp"

#include <array>
#include <optional>

#include "crosscast/error.hpp"
#include "crosscast/sdk/scalar_cast.hpp"
#include "file_error.hpp"

namespace crosscast::formats {
namespace {

bool fits(Scalar value, DType dtype, Mode mode) {
  return sdk::cast_bits(sdk::format_of(value.dtype().id()), sdk::format_of(dtype.id()),
                        value.bits(), static_cast<xc_mode>(mode))
      .fits;
}

/// The smallest dtype like `refused` that takes the value.
std::optional<DType> roomier_dtype(Scalar value, DType refused, Mode mode) {
  constexpr std::array by_size{float16, bfloat16, float32, float64, int8,  uint8,
                               int16,   uint16,   int32,   uint32,  int64, uint64};
  const auto is_float = [](DType dtype) { return dtype.kind() == DTypeKind::floating_point; };
  for (const DType dtype : by_size) {
    const bool is_alike = is_float(dtype) == is_float(refused) && dtype.size() >= refused.size();
    if (is_alike && fits(value, dtype, mode)) return dtype;
  }
  return std::nullopt;
}

}  // namespace

void throw_misfit(const Misfit& misfit, const InputTensor& source, Mode mode,
                  const std::filesystem::path& input) {
  const DType dtype = misfit.refused_by;
  const Dims index = unravel(misfit.position, source.shape);

  Wording message = label(source) + (index.empty() ? "" : to_string(index)) + " = " + misfit.text +
                    " does not fit " + std::string(dtype.name());
  const bool is_only_inexact = mode == Mode::exact && fits(misfit.value, dtype, Mode::checked);
  message =
      message + (is_only_inexact ? " exactly; use " + option("mode", "checked")
                                 : " (" + dtype.range() + "); use " + option("mode", "saturate"));
  // What takes the float64 that stands in for a long double may not take the value itself.
  const std::optional<DType> roomier =
      source.type->is_long_double() ? std::nullopt : roomier_dtype(misfit.value, dtype, mode);
  if (roomier) message = message + " or " + option("dtype", roomier->name());
  throw detail::Worded<ConversionError>(
      ConversionError::Details{index, misfit.value, misfit.value.dtype(), dtype, mode},
      about(input, "") + message);
}

}  // namespace crosscast::formats
