#pragma once

#include <cstdint>
#include <deque>
#include <filesystem>
#include <map>
#include <string>
#include <vector>

#include "work/selection.hpp"
#include "work/tensor_file.hpp"

namespace crosscast::formats {

/// All that a converted folder will hold. The same model and options always give the same plan.
class FolderPlan {
 public:
  /// It takes the selection's tensors. Throws Error for whatever can be found wrong before any
  /// work.
  FolderPlan(const Device& cpu, const Model& model, Selection& selection,
             const ConvertOptions& options, const std::filesystem::path& output);

  const std::deque<TensorFile>& shards() const { return shards_; }
  std::int64_t size() const;
  /// Of the files that are only copied.
  std::int64_t copied_bytes() const { return copied_bytes_; }

  void write_shard(std::size_t number, const std::filesystem::path& draft,
                   const Conversion& conversion, ProgressMeter& meter) const;
  /// Throws Error unless the draft has every shard.
  void require_shards(const std::filesystem::path& draft) const;
  /// The indexes, the configs and the copies.
  void write_other_files(const std::filesystem::path& draft, ProgressMeter& meter) const;

 private:
  void add_shards(const Device& cpu, ComponentSelection& selection, bool is_raw);
  void add_config(const ComponentSelection& selection, const ConvertOptions& options);
  void claim(const std::filesystem::path& name);

  const Model& model_;
  std::filesystem::path output_;
  std::deque<std::string> metadata_;
  std::deque<TensorFile> shards_;
  std::vector<std::filesystem::path> shard_names_;
  std::map<std::filesystem::path, std::string> texts_;
  std::vector<std::filesystem::path> copies_;
  std::int64_t copied_bytes_ = 0;
};

}  // namespace crosscast::formats
