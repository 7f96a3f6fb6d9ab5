// The JSON file that says which shard has which tensor.
#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <vector>

#include "io/json_file.hpp"
#include "model/model.hpp"

namespace crosscast::formats {

/// By its name: "model.safetensors.index.json", "pytorch_model.bin.index.fp16.json".
bool is_shard_index(const std::filesystem::path& file);

struct ShardIndex {
  /// The names of each shard's tensors. No path leaves the index's folder.
  std::map<std::filesystem::path, std::vector<std::string>> shards;
  Json metadata;
};

ShardIndex read_shard_index(const std::filesystem::path& file);
/// Throws Error if the index's folder lacks the shard.
void require_shard(const std::filesystem::path& index, const std::filesystem::path& shard);

/// Opens every shard of `root / index`, and checks that they have what it says.
Component open_indexed(const std::filesystem::path& root, const std::filesystem::path& index,
                       std::optional<DType> input_dtype);

}  // namespace crosscast::formats
