// The safetensors format: an 8-byte length, a JSON header of that length, and the tensors' bytes,
// back to back.
#pragma once

#include <filesystem>
#include <span>
#include <string_view>

#include "files/header.hpp"
#include "files/tensor.hpp"
#include "io/source.hpp"

namespace crosscast::formats {

bool starts_as_safetensors(std::string_view start);

Contents read_safetensors(const Source& file);
/// It reorders the entries, so that each is aligned.
Header lay_out_safetensors(std::span<Entry> entries, std::string_view metadata,
                           const std::filesystem::path& output);

}  // namespace crosscast::formats
