#pragma once

#include <cstdint>
#include <functional>
#include <span>

#include "crosscast/device.hpp"
#include "crosscast/mode.hpp"
#include "input_file.hpp"
#include "output_file.hpp"
#include "tensor.hpp"
#include "tile_converter.hpp"

namespace crosscast::formats {

/// Converts the tensors' data on several threads, and writes it at their offsets.
///
/// The calling thread is one of them. Between its tiles it sends what is written on to the disk,
/// and tells `on_progress` how many input bytes are done. If that throws, the work stops.
void convert_tensors(std::span<const OutputTensor> tensors, const InputFile& input,
                     const OutputFile& output, const Device& device, const Conversion& conversion,
                     const std::function<void(std::int64_t bytes_done)>& on_progress);

}  // namespace crosscast::formats
