#pragma once

#include <cstdint>
#include <filesystem>
#include <string>

#include "crosscast/device.hpp"
#include "crosscast/mode.hpp"
#include "crosscast/scalar.hpp"
#include "tensor.hpp"

namespace crosscast::formats {

/// A value that the mode refuses.
struct Misfit {
  std::int64_t position;  ///< In row-major order.
  Scalar value;           ///< For a long double, a float64 next to it.
  std::string text;       ///< The value itself, for people.
  DType refused_by;
  Scalar imaginary = 0;
};

/// Throws the ConversionError that names the file, the tensor and the options that would help.
[[noreturn]] void throw_misfit(const Device& cpu, const Misfit& misfit, const InputTensor& source,
                               Mode mode, const std::filesystem::path& input);

}  // namespace crosscast::formats
