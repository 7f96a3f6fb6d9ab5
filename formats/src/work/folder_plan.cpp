#include "work/folder_plan.hpp"

#include <algorithm>
#include <system_error>
#include <utility>

#include "crosscast/sdk/detail/directory.hpp"
#include "io/file_error.hpp"
#include "io/output_file.hpp"
#include "io/output_folder.hpp"
#include "model/folder.hpp"
#include "model/model_config.hpp"
#include "work/metadata.hpp"

namespace crosscast::formats {
namespace {

namespace fs = std::filesystem;

std::string as_file(const Json& value) { return print_json(value, 2) + '\n'; }

void copy_file(const InputFile& input, const OutputPath& path, ProgressMeter& meter) {
  constexpr std::int64_t piece_size = 1 << 20;
  OutputFile output(path, input.size());
  std::vector<std::byte> buffer(std::min(piece_size, input.size()));
  for (std::int64_t done = 0; done < input.size(); done += piece_size) {
    const std::span piece = std::span(buffer).first(std::min(piece_size, input.size() - done));
    input.read(done, piece);
    output.write(done, piece);
    if (meter.add(std::ssize(piece))) output.start_flush();
  }
  input.require_unchanged();
  output.flush();
  output.commit();
}

}  // namespace

FolderPlan::FolderPlan(const Device& cpu, const Model& model, Selection& selection,
                       const ConvertOptions& options, const fs::path& output)
    : model_(model), output_(sdk::detail::appendable(output)), copies_(model.other_files) {
  for (ComponentSelection& component : selection.components) {
    add_shards(cpu, component, options.raw);
    if (!component.component->is_extra) add_config(component, options);
  }
  for (const fs::path& name : copies_) copied_bytes_ += InputFile(model.folder / name).size();
  if (!model.superseded.empty()) {
    const std::string names = some_names(model.superseded, &fs::path::native);
    selection.warnings.emplace_back(
        about(model.path, "left out " + names + ", since the weights were taken from other files"));
  }
}

void FolderPlan::claim(const fs::path& name) {
  if (std::ranges::count(shard_names_, name) > 0)
    fail(ErrorCode::invalid_argument, model_.path,
         "has two files that would both become " + in_quotes(name.native()) +
             "; convert one of them alone");
  shard_names_.push_back(name);
}

void FolderPlan::add_shards(const Device& cpu, ComponentSelection& selection, bool is_raw) {
  const Component& component = *selection.component;
  const FileFormat& format = output_format(".safetensors");
  Json weight_map = Json::object();
  std::int64_t total_size = 0;
  for (ShardSelection& shard : selection.shards) {
    // It had only scales.
    if (shard.tensors.empty() && !component.index.empty()) continue;
    const fs::path name =
        model_.is_one_file ? "model.safetensors" : as_safetensors(shard.shard->name);
    claim(name);
    fit_to_format(cpu, shard.tensors, format, is_raw);
    const TensorFile& file = shards_.emplace_back(
        format, std::move(shard.tensors), component.prefix.size(),
        metadata_for(selection, *shard.shard, /*is_in_folder=*/true, metadata_), output_ / name);
    if (component.index.empty()) continue;
    total_size += file.data_bytes();
    const std::string listed =
        component.folder.empty() ? name : name.lexically_relative(component.folder);
    for (const Entry& entry : file.entries())
      weight_map[std::string(entry.name).append(entry.suffix)] = listed;
  }
  if (component.index.empty()) return;
  Json index;
  if (component.index_metadata.is_object()) index["metadata"] = component.index_metadata;
  index["metadata"]["total_size"] = total_size;
  index["weight_map"] = std::move(weight_map);
  texts_[as_safetensors(component.index)] = as_file(index);
}

void FolderPlan::add_config(const ComponentSelection& selection, const ConvertOptions& options) {
  const Component& component = *selection.component;
  const bool is_quantized = !selection.new_settings.is_null();
  // A lone file has a config only if it is a whole model's weights, as its name tells.
  const fs::path own_name = model_.is_one_file ? component.shards.front().name : "";
  const bool has_config =
      !model_.is_one_file ||
      (has_standard_name(own_name) && own_name.native().find("-of-") == std::string::npos);
  if (!options.dtype && !is_quantized && !model_.is_one_file) return;

  const Json original = has_config ? read_config(model_, component) : Json();
  Json config = original;
  if (Json own = model_.is_one_file ? settings_in_metadata(component.shards.front()) : Json();
      !own.is_null() && !selection.is_all_dequantized)
    config[settings_key] = std::move(own);
  const bool is_for_all = options.only.empty() || options.quantize;
  if (const auto dtype = options.dtype; dtype && is_for_all &&
                                        dtype->kind() == DTypeKind::floating_point &&
                                        dtype->bits() >= 16 && dtype->is_builtin())
    set_dtype(config, *dtype);
  if (selection.is_all_dequantized) {
    remove_quantization(config);
    std::erase_if(copies_, [&](const fs::path& file) {
      return file.parent_path() == component.folder && is_settings_file(file);
    });
  } else if (!selection.dequantized_modules.empty()) {
    exempt_modules(config, selection.dequantized_modules);
  }
  if (is_quantized) config[settings_key] = selection.new_settings;
  if (selection.must_load_as_bfloat16) {
    config["dtype"] = "";
    set_dtype(config, bfloat16);
  }
  if (config.is_null() || (config == original && !model_.is_one_file)) return;

  const fs::path name = component.folder / config_name;
  std::erase(copies_, name);
  texts_[name] = as_file(config);
}

std::int64_t FolderPlan::size() const {
  std::int64_t bytes = copied_bytes_;
  for (const TensorFile& shard : shards_) bytes += shard.size();
  for (const auto& [name, text] : texts_) bytes += std::ssize(text);
  return bytes;
}

void FolderPlan::write_shard(std::size_t number, const fs::path& draft,
                             const Conversion& conversion, ProgressMeter& meter) const {
  if (number >= shards_.size())
    fail(ErrorCode::io, model_.path, "has changed since its conversion began");
  shards_[number].write(place_in_draft(output_, draft, shard_names_[number]), conversion, meter,
                        [&] { model_.require_unchanged(); });
}

void FolderPlan::require_shards(const fs::path& draft) const {
  for (std::size_t k = 0; k < shards_.size(); ++k) {
    std::error_code ignored;
    if (std::cmp_not_equal(fs::file_size(draft / shard_names_[k], ignored), shards_[k].size()))
      fail(ErrorCode::io, output_ / shard_names_[k],
           "was not written; every worker must see the same input and output folders");
  }
}

void FolderPlan::write_other_files(const fs::path& draft, ProgressMeter& meter) const {
  for (const auto& [name, text] : texts_) write_file(place_in_draft(output_, draft, name), text);
  for (const fs::path& name : copies_)
    copy_file(InputFile(model_.folder / name), place_in_draft(output_, draft, name), meter);
}

}  // namespace crosscast::formats
