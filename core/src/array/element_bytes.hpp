// Single elements of any dtype, held on the host. They convert by the same routes as arrays do.
#pragma once

#include <array>
#include <cstddef>

#include "copy/routed_copy.hpp"
#include "crosscast/error.hpp"
#include "crosscast/scalar.hpp"

namespace crosscast::detail {

struct ElementBytes {
  DType dtype;
  alignas(XC_MAX_ELEMENT_SIZE) std::array<std::byte, XC_MAX_ELEMENT_SIZE> bytes{};

  static ElementBytes of(Scalar value);
  static ElementBytes of(const Misfit& misfit);

  Endpoint endpoint() const { return {MemorySpace(), dtype}; }
  Memory memory() const { return {const_cast<std::byte*>(bytes.data()), dtype.size()}; }

  /// Throws ConversionError, which names `index`, if the value does not fit.
  ElementBytes to(RuntimeState& runtime, DType target, Mode mode, const Dims& index = {},
                  const Rounding& rounding = {}) const;

  /// In the dtype's carrier. Of a complex value, the real part.
  Scalar to_scalar(RuntimeState& runtime) const;
  /// Says that the value does not fit.
  ConversionError misfit_error(RuntimeState& runtime, DType target, Mode mode,
                               const Dims& index) const;
};

}  // namespace crosscast::detail
