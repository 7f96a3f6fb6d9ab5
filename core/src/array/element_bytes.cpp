#include "array/element_bytes.hpp"

#include <bit>
#include <cstring>

#include "crosscast/error.hpp"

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

ElementBytes ElementBytes::to(RuntimeState& runtime, DType target, Mode mode,
                              const Dims& index) const {
  if (target == dtype) return *this;
  ElementBytes result{target};
  const RoutedCopy copy(runtime, endpoint(), result.endpoint(), one_element(), mode);
  if (copy.run(memory(), result.memory()).found()) {
    throw ConversionError({index, to_scalar(runtime), dtype, target, mode});
  }
  return result;
}

Scalar ElementBytes::to_scalar(RuntimeState& runtime) const {
  // The carrier holds every value, so the mode makes no difference, and this one cannot throw.
  const ElementBytes carried = to(runtime, dtype.carrier(), Mode::unchecked);
  std::uint64_t bits = 0;
  std::memcpy(&bits, carried.bytes.data(), sizeof(bits));
  return Scalar::from_bits(carried.dtype, bits);
}

}  // namespace crosscast::detail
