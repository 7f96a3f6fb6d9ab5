#pragma once

#include <filesystem>
#include <span>
#include <string>
#include <vector>

#include "crosscast/formats/convert_file.hpp"
#include "file_format.hpp"
#include "tensor.hpp"

namespace crosscast::formats {

struct Selection {
  /// In the input's order. They point to its tensors, and have no offsets yet.
  std::vector<OutputTensor> tensors;
  std::vector<std::string> warnings;
};

/// Decides which tensors the output gets, and in which type. Throws Error if the options ask for
/// something that these tensors or formats rule out. `input` is for messages.
Selection select_tensors(std::span<const InputTensor> tensors, const std::filesystem::path& input,
                         FileFormat from, FileFormat to, const ConvertOptions& options);

}  // namespace crosscast::formats
