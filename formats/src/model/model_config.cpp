#include "model/model_config.hpp"

#include <algorithm>
#include <array>
#include <system_error>

#include "crosscast/error.hpp"

namespace crosscast::formats {
namespace {

namespace fs = std::filesystem;

/// Where ModelOpt, AutoGPTQ and AutoAWQ may keep their settings.
constexpr std::array<std::string_view, 3> settings_files{
    "hf_quant_config.json", "quantize_config.json", "quant_config.json"};
constexpr std::array<std::string_view, 2> settings_keys{settings_key, "compression_config"};

Json read_beside(const Model& model, const Component& component, std::string_view name) {
  const fs::path file = model.folder / (component.folder / name);
  std::error_code ignored;
  if (!fs::exists(file, ignored)) return {};
  try {
    return read_json(file);
  } catch (const Error&) {
    if (!model.is_one_file) throw;
    return {};
  }
}

/// A model of several parts has a config for each, inside its own.
template <class Visit>
void for_each_part(Json& config, const Visit& visit) {
  if (!config.is_object()) return;
  visit(config);
  for (const auto& [key, value] : config.items()) {
    if (key.ends_with("_config") && std::ranges::count(settings_keys, key) == 0)
      for_each_part(value, visit);
  }
}

template <class Visit>
void for_each_settings(Json& config, const Visit& visit) {
  for_each_part(config, [&](Json& part) {
    for (const std::string_view key : settings_keys) {
      if (member_of(part, key).is_object()) visit(part[key]);
    }
  });
}

}  // namespace

Json read_config(const Model& model, const Component& component) {
  return read_beside(model, component, config_name);
}

Json settings_in_metadata(const Shard& shard) {
  const std::string& text = shard.contents.metadata;
  if (text.find(in_quotes(settings_key)) == std::string::npos) return {};
  try {
    const Json metadata = parse_json(text, shard.file->path());
    const Json& own = member_of(metadata, settings_key);
    return own.is_string() ? parse_json(own.get_ref<const std::string&>(), shard.file->path())
                           : Json();
  } catch (const Error&) {
    return {};  // Metadata is free text.
  }
}

Json quantization_settings(const Model& model, const Component& component) {
  if (component.shards.empty()) return {};
  if (Json own = settings_in_metadata(component.shards.front()); !own.is_null()) return own;

  Json config = read_config(model, component);
  Json found;
  for_each_settings(config, [&](const Json& settings) {
    if (found.is_null()) found = settings;
  });
  for (const std::string_view name : settings_files) {
    if (found.is_null()) found = read_beside(model, component, name);
  }
  return found;
}

bool is_settings_file(const fs::path& file) {
  return std::ranges::count(settings_files, file.filename().native()) > 0;
}

void set_dtype(Json& config, DType dtype) {
  for_each_part(config, [&](Json& part) {
    for (const char* key : {"dtype", "torch_dtype"}) {
      if (member_of(part, key).is_string()) part[key] = dtype.name();
    }
  });
}

void remove_quantization(Json& config) {
  for_each_part(config, [](Json& part) {
    for (const std::string_view key : settings_keys) part.erase(key);
  });
}

void exempt_modules(Json& config, const std::vector<std::string>& modules) {
  for_each_settings(config, [&](Json& settings) {
    Json& list = settings[settings.contains("config_groups") ? "ignore" : "modules_to_not_convert"];
    if (!list.is_array()) list = Json::array();
    for (const std::string& module : modules) list.push_back(module);
  });
}

}  // namespace crosscast::formats
