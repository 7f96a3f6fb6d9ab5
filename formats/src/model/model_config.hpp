// A model's config.json: what it says about its weights, and how a conversion changes that.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "io/json_file.hpp"
#include "model/model.hpp"

namespace crosscast::formats {

inline constexpr std::string_view config_name = "config.json";
/// In a config, and in the metadata of a lone file that has been quantised.
inline constexpr std::string_view settings_key = "quantization_config";

/// In the metadata of ComfyUI's quantised files.
inline constexpr std::string_view comfyui_key = "_quantization_metadata";

/// Null if there is none. A lone file may lie beside anything, so for it a broken one is none too.
Json read_config(const Model& model, const Component& component);

/// How the component says that it is quantised. Null if it does not.
Json quantization_settings(const Model& model, const Component& component);
/// The same for what one file says in its metadata.
Json settings_in_metadata(const Shard& shard);
/// Whether a file beside the config holds only such settings.
bool is_settings_file(const std::filesystem::path& file);

void set_dtype(Json& config, DType dtype);
void remove_quantization(Json& config);
/// Tells a loader that these modules are no longer quantised, while others still are.
void exempt_modules(Json& config, const std::vector<std::string>& modules);

}  // namespace crosscast::formats
