#pragma once

#include <cstdint>
#include <string>

#include "crosscast/device.hpp"
#include "crosscast/mode.hpp"
#include "crosscast/scalar.hpp"
#include "files/tensor.hpp"

namespace crosscast::formats {

/// A value that the mode refuses.
struct Misfit {
  std::int64_t position;  ///< In row-major order.
  Scalar value;           ///< For a long double, a float64 next to it.
  std::string text;       ///< The value itself, for people.
  DType refused_by;
  Scalar imaginary = 0;
  /// It was to be quantised, and is NaN or infinite.
  bool has_no_scale = false;
};

/// By trying, since only its plugin knows the rules of a plugin's dtype.
bool fits(const Device& cpu, Scalar value, DType dtype, Mode mode);

/// Throws the ConversionError that names the file, the tensor and the options that would help.
/// `can_skip` says whether there are other tensors, which a conversion could go on with.
[[noreturn]] void throw_misfit(const Device& cpu, const Misfit& misfit, const InputTensor& source,
                               Mode mode, bool can_skip);

}  // namespace crosscast::formats
