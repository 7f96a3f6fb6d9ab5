// A model is a list of named tensors, whatever files hold it.
#pragma once

#include <deque>
#include <filesystem>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "crosscast/detail/wording.hpp"
#include "crosscast/device.hpp"
#include "files/file_format.hpp"
#include "files/tensor.hpp"
#include "io/input_file.hpp"
#include "io/json_file.hpp"
#include "model/quantization.hpp"

namespace crosscast::formats {

/// Paths within a model start at its folder.
struct Shard {
  std::filesystem::path name;
  const FileFormat* format;
  std::unique_ptr<InputFile> file;
  Contents contents;
  /// It was not asked for, but may hold scales for the shard that was.
  bool is_context = false;
};

/// Shards that belong together. A transformers model has one such set, and a diffusers pipeline has
/// one in each subfolder.
struct Component {
  std::filesystem::path folder;
  std::filesystem::path index = {};  ///< Empty if there is none.
  Json index_metadata = {};
  std::vector<Shard> shards = {};
  /// It lies beside the weights that the folder's config describes, as a variant or an adapter
  /// does.
  bool is_extra = false;
  /// What the names of its tensors have been given, to tell them from those of others: "unet/".
  std::string prefix = {};

  std::deque<InputTensor> quantized = {};
  std::deque<Quantization> quantizations = {};  ///< One for each of those.
  /// What means something only while it is quantised, such as the scales of an attention cache.
  std::vector<const InputTensor*> leftovers = {};
};

struct Model {
  std::filesystem::path path;  ///< As the user gave it.
  std::filesystem::path folder;
  bool is_one_file = false;
  std::deque<Component> components = {};
  std::vector<std::filesystem::path> other_files = {};
  std::vector<std::string> warnings = {};
  /// Weights that the folder also has in a better format.
  std::vector<std::filesystem::path> superseded = {};

  /// Whether it is a lone array, whose name is only that of its file.
  bool is_nameless() const { return is_one_file && components[0].shards[0].format->has_one_tensor; }
  std::int64_t file_bytes() const;
  /// Throws Error if a file has been written to since it was opened.
  void require_unchanged() const;
  /// Throws Error, which ends with `consequence`, if any array was left out for holding no numbers.
  void require_only_numbers(const detail::Wording& consequence) const;
};

struct OpenOptions {
  std::optional<DType> input_dtype = std::nullopt;
  /// Whether to find the tensors that are codes and scales.
  bool finds_quantized = false;
};

/// Opens a file, a shard index or a folder, and checks every header.
Model open_model(const Device& cpu, const std::filesystem::path& path, const OpenOptions& options);

/// That of all its shards. Where they disagree, the first one counts.
std::map<std::string, std::string> metadata_of(const Model& model);

Shard open_shard(const std::filesystem::path& folder, const std::filesystem::path& name,
                 std::optional<DType> input_dtype = std::nullopt);

}  // namespace crosscast::formats
