// Finds the weights in a folder, as transformers and diffusers lay them out, and what lies beside
// them.
#pragma once

#include <filesystem>
#include <optional>
#include <vector>

#include "model/model.hpp"

namespace crosscast::formats {

Model open_folder(const std::filesystem::path& folder, std::optional<DType> input_dtype);
/// The model of one index, with the files beside it that are no weights.
Model open_index(const std::filesystem::path& index, std::optional<DType> input_dtype);

/// The names of a folder's own shard indexes.
std::vector<std::filesystem::path> indexes_in(const std::filesystem::path& folder);

/// Whether the libraries would load it, as they do model.safetensors and its shards.
bool has_standard_name(const std::filesystem::path& file);
/// Whether it is named as the weights of a LoRA or another adapter are.
bool is_adapter(const std::filesystem::path& file);
/// What a file of weights, or an index, is called once it is converted.
std::filesystem::path as_safetensors(const std::filesystem::path& file);

}  // namespace crosscast::formats
