#pragma once

#include <span>

#include "io/sink.hpp"
#include "work/output_tensor.hpp"
#include "work/progress_meter.hpp"
#include "work/tile_converter.hpp"

namespace crosscast::formats {

/// Converts the tensors' data on several threads, and writes it at their offsets. Throws
/// ConversionError for the first value that does not fit.
void convert_tensors(std::span<const OutputTensor> tensors, const Sink& output,
                     const Conversion& conversion, ProgressMeter& meter);

}  // namespace crosscast::formats
