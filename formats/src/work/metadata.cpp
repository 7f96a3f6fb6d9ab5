#include "work/metadata.hpp"

#include "model/model_config.hpp"

namespace crosscast::formats {

std::string_view metadata_for(const ComponentSelection& selection, const Shard& shard,
                              bool is_in_folder, std::deque<std::string>& kept) {
  const std::string& text = shard.contents.metadata;
  const bool gains_settings = !is_in_folder && !selection.new_settings.is_null();
  const bool loses_settings =
      selection.is_all_dequantized && text.find("quantization_") != std::string::npos;
  const bool gains_format = is_in_folder && !shard.format->is_safetensors();
  if (!gains_settings && !loses_settings && !gains_format) return text;

  Json metadata = text.empty() ? Json::object() : parse_json(text, shard.file->path());
  if (loses_settings) {
    metadata.erase(settings_key);
    metadata.erase(comfyui_key);
  }
  if (gains_settings) metadata[settings_key] = print_json(selection.new_settings);
  if (gains_format) metadata["format"] = "pt";
  return kept.emplace_back(print_json(metadata));
}

}  // namespace crosscast::formats
