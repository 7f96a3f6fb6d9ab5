#include "model/model.hpp"

#include <algorithm>
#include <array>
#include <string_view>
#include <system_error>
#include <utility>

#include "crosscast/error.hpp"
#include "io/file_error.hpp"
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

/// What the parts of one quantised tensor have in common.
std::string_view layer_of(std::string_view name) {
  const std::size_t weight = name.rfind(".weight");
  return name.substr(0, weight != std::string_view::npos ? weight : name.rfind('.'));
}

bool is_named_as_part(std::string_view name) {
  constexpr std::array marks{"scale", "zero",   "absmax",  "quant_",
                             "g_idx", "blocks", "qweight", "weight_"};
  const std::string_view rest = name.substr(layer_of(name).size());
  return std::ranges::any_of(
      marks, [&](const char* mark) { return rest.find(mark) != std::string_view::npos; });
}

/// One shard may have the scales for its codes in another. This opens those that the index points
/// to. Unless the model says that it is quantised, a shard that is missing does no harm.
void add_context(Model& model, bool is_quantized) {
  Component& component = model.components.front();
  const fs::path name = component.shards.front().name;
  std::map<std::string, bool, std::less<>> has_part;
  for (const InputTensor& tensor : component.shards.front().contents.tensors)
    has_part[std::string(layer_of(tensor.name))] |= is_named_as_part(tensor.name);
  const auto is_wanted = [&](const std::string& tensor) {
    const auto found = has_part.find(layer_of(tensor));
    return found != has_part.end() && (found->second || is_named_as_part(tensor));
  };

  for (const fs::path& index : indexes_in(model.folder)) {
    try {
      const ShardIndex listed = read_shard_index(model.folder / index);
      if (!listed.shards.contains(name)) continue;
      for (const auto& [other, tensors] : listed.shards) {
        if (other == name || std::ranges::none_of(tensors, is_wanted)) continue;
        require_shard(model.folder / index, other);
        component.shards.push_back(open_shard(model.folder, other));
        component.shards.back().is_context = true;
      }
      return;
    } catch (const Error&) {
      if (is_quantized) throw;
    }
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

void Model::require_only_numbers(const Wording& consequence) const {
  for (const Component& component : components) {
    for (const Shard& shard : component.shards) {
      if (shard.contents.not_numbers.empty()) continue;
      fail(ErrorCode::file_format, shard.file->path(),
           "has arrays that hold no numbers (" + some_names(shard.contents.not_numbers) + "), so " +
               consequence);
    }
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
                : is_shard_index(path)          ? open_index(path, options.input_dtype)
                                                : open_file(path, options.input_dtype);
  for (Component& component : model.components) {
    for (Shard& shard : component.shards) {
      std::ranges::move(shard.contents.warnings, std::back_inserter(model.warnings));
      for (InputTensor& tensor : shard.contents.tensors) tensor.name.insert(0, component.prefix);
    }
    if (!options.finds_quantized || !may_be_quantized(component)) continue;
    const Json settings = quantization_settings(model, component);
    if (model.is_one_file && !model.is_nameless()) add_context(model, !settings.is_null());
    find_quantized(cpu, component, settings);
  }
  return model;
}

}  // namespace crosscast::formats
