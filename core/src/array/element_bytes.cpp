#include "array/element_bytes.hpp"

#include <bit>
#include <cstring>

#include "values/complex.hpp"

namespace crosscast::detail {

static_assert(std::endian::native == std::endian::little,
              "an element is taken to be the first bytes of a Scalar's bits");

ElementBytes ElementBytes::of(Scalar value) {
  ElementBytes element{value.dtype()};
  const std::uint64_t bits = value.bits();
  std::memcpy(element.bytes.data(), &bits, sizeof(bits));
  return element;
}

ElementBytes ElementBytes::of(const Misfit& misfit) {
  ElementBytes element{misfit.dtype};
  std::memcpy(element.bytes.data(), misfit.value, misfit.dtype.size());
  return element;
}

ElementBytes ElementBytes::to(RuntimeState& runtime, DType target, Mode mode, const Dims& index,
                              const Rounding& rounding) const {
  if (target == dtype) return *this;
  ElementBytes result{target};
  const RoutedCopy copy(runtime, endpoint(), result.endpoint(), one_element(), mode,
                        /*allow_staging=*/true, rounding);
  if (copy.run(memory(), result.memory()).found()) throw misfit_error(runtime, target, mode, index);
  return result;
}

Scalar ElementBytes::to_scalar(RuntimeState& runtime) const {
  // The carrier holds every value, so the mode makes no difference, and this one cannot throw.
  const ElementBytes carried = to(runtime, dtype.carrier(), Mode::unchecked);
  std::uint64_t bits = 0;
  std::memcpy(&bits, carried.bytes.data(), sizeof(bits));
  return Scalar::from_bits(part_of(carried.dtype), bits);
}

ConversionError ElementBytes::misfit_error(RuntimeState& runtime, DType target, Mode mode,
                                           const Dims& index) const {
  const ConversionError::Details details{index, to_scalar(runtime), dtype, target, mode};
  if (!is_complex(dtype)) return ConversionError(details);
  const DType part = part_of(dtype);
  std::uint64_t bits = 0;
  std::memcpy(&bits, &bytes[part.size()], part.size());
  return {details, Scalar::from_bits(part, bits)};
}

}  // namespace crosscast::detail
