// The safetensors format: an 8-byte length, a JSON header of that length, and the tensors' bytes,
// back to back.
#pragma once

#include <filesystem>
#include <span>
#include <string_view>

#include "header.hpp"
#include "input_file.hpp"
#include "tensor.hpp"

namespace crosscast::formats {

bool starts_as_safetensors(std::string_view start);

/// Requires a file that `starts_as_safetensors`.
Contents read_safetensors_header(const InputFile& file);

/// Gives each tensor an aligned offset, and returns a header that refers to the tensors and the
/// metadata. Requires types that the format can hold. `output` is for messages.
Header lay_out_safetensors(std::span<OutputTensor> tensors, std::string_view metadata,
                           const std::filesystem::path& output);

}  // namespace crosscast::formats
