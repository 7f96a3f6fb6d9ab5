// A tensor's values, whether it is stored plainly or quantised.
#pragma once

#include <cstdint>
#include <span>

#include "crosscast/array.hpp"
#include "work/output_tensor.hpp"
#include "work/progress_meter.hpp"

namespace crosscast::formats {

/// A new host array of one axis, for a range of row-major positions. It has the tensor's dtype,
/// except that long doubles are rounded to odd as float64. Requires a convertible type.
Array read_values(const Device& cpu, const InputTensor& tensor, std::int64_t first,
                  std::int64_t count);

/// Reads what it must to give the encoders of these tensors their largest magnitudes.
void find_largest_magnitudes(const Device& cpu, std::span<const OutputTensor> tensors,
                             ProgressMeter& meter);

}  // namespace crosscast::formats
