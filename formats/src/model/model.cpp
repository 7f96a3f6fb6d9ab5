#include "model/model.hpp"

#include <algorithm>
#include <system_error>
#include <utility>

#include "model/folder.hpp"
#include "model/model_config.hpp"
#include "model/recognition.hpp"
#include "model/shard_index.hpp"

namespace crosscast::formats {
namespace {

namespace fs = std::filesystem;

Model open_file(const fs::path& path, std::optional<DType> input_dtype) {
  Model model{path, path.parent_path(), /*is_one_file=*/true};
  model.components.emplace_back().shards.push_back(
      open_shard(model.folder, path.filename(), input_dtype));
  return model;
}

/// One shard of a quantised model may have its scales in another.
void add_context(Model& model) {
  Component& component = model.components.front();
  const fs::path name = component.shards.front().name;
  for (const fs::path& index : indexes_in(model.folder)) {
    const ShardIndex listed = read_shard_index(model.folder / index);
    if (!listed.shards.contains(name)) continue;
    for (const auto& [other, tensors] : listed.shards) {
      if (other == name) continue;
      require_shard(model.folder / index, other);
      component.shards.push_back(open_shard(model.folder, other));
      component.shards.back().is_context = true;
    }
    return;
  }
}

}  // namespace

std::int64_t Model::file_bytes() const {
  std::int64_t bytes = 0;
  for (const Component& component : components) {
    for (const Shard& shard : component.shards) bytes += shard.is_context ? 0 : shard.file->size();
  }
  return bytes;
}

void Model::require_unchanged() const {
  for (const Component& component : components) {
    for (const Shard& shard : component.shards) shard.file->require_unchanged();
  }
}

std::map<std::string, std::string> metadata_of(const Model& model) {
  std::map<std::string, std::string> all;
  for (const Component& component : model.components) {
    for (const Shard& shard : component.shards) {
      if (shard.is_context || shard.contents.metadata.empty()) continue;
      auto own = parse_json(shard.contents.metadata, shard.file->path())
                     .get<std::map<std::string, std::string>>();
      all.merge(own);
    }
  }
  return all;
}

Shard open_shard(const fs::path& folder, const fs::path& name, std::optional<DType> input_dtype) {
  auto file = std::make_unique<InputFile>(folder / name);
  const FileFormat& format = input_format(file->path());
  Contents contents = read_contents(*file, format, input_dtype);
  return {name, &format, std::move(file), std::move(contents)};
}

Model open_model(const Device& cpu, const fs::path& path, const OpenOptions& options) {
  std::error_code ignored;  // Opening the path as a file reports the cause.
  Model model = fs::is_directory(path, ignored) ? open_folder(path, options.input_dtype)
                : is_shard_index(path)          ? open_index(path)
                                                : open_file(path, options.input_dtype);
  for (Component& component : model.components) {
    for (Shard& shard : component.shards) {
      std::ranges::move(shard.contents.warnings, std::back_inserter(model.warnings));
      for (InputTensor& tensor : shard.contents.tensors) tensor.name.insert(0, component.prefix);
    }
    if (!options.finds_quantized || !may_be_quantized(component)) continue;
    const Json settings = quantization_settings(model, component);
    if (model.is_one_file && !settings.is_null()) add_context(model);
    find_quantized(cpu, component, settings);
  }
  return model;
}

}  // namespace crosscast::formats
