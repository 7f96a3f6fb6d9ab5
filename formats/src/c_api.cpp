#include "crosscast/formats/c_api.h"

#include <vector>

#include "crosscast/detail/c_api/errors.hpp"
#include "crosscast/formats/checkpoint.hpp"

namespace crosscast::c_api {

/// A checkpoint, and the lists that its info points to.
struct DescribedCheckpoint {
  DescribedCheckpoint(const formats::Checkpoint& described)
      : checkpoint(described), metadata(described.metadata()) {
    for (const std::string& name : checkpoint.names()) names.push_back(name.c_str());
    for (const auto& [key, value] : metadata) {
      keys.push_back(key.c_str());
      values.push_back(value.c_str());
    }
  }
  DescribedCheckpoint(const DescribedCheckpoint&) = delete;
  DescribedCheckpoint& operator=(const DescribedCheckpoint&) = delete;

  formats::Checkpoint checkpoint;
  formats::Metadata metadata;
  std::vector<const char*> names;
  std::vector<const char*> keys;
  std::vector<const char*> values;
};

CROSSCAST_KIND(crosscast_checkpoint, DescribedCheckpoint);

}  // namespace crosscast::c_api

using namespace crosscast;
using namespace crosscast::c_api;

crosscast_status crosscast_load(crosscast_device* device, const char* path,
                                const crosscast_load_options* options,
                                crosscast_checkpoint** result, crosscast_error** error) {
  return produce(result, error, [&] {
    const Device& place = value_of(device, "device").device;
    const crosscast_load_options given = options_of(options);
    require_flags(given.flags, CROSSCAST_LOAD_RAW);
    return formats::load(place.runtime(), text_of(path, "path"),
                         {place, optional_dtype_numbered(given.dtype), mode_numbered(given.mode),
                          optional_dtype_numbered(given.input_dtype), given.flags != 0});
  });
}

crosscast_status crosscast_checkpoint_get_info(crosscast_checkpoint* checkpoint,
                                               crosscast_checkpoint_info* info,
                                               crosscast_error** error) {
  return guard(error, [&] {
    const DescribedCheckpoint& described = value_of(checkpoint, "checkpoint");
    write_info(info, crosscast_checkpoint_info{
                         .count = static_cast<std::int32_t>(described.names.size()),
                         .metadata_count = static_cast<std::int32_t>(described.keys.size()),
                         .names = described.names.data(),
                         .metadata_keys = described.keys.data(),
                         .metadata_values = described.values.data()});
  });
}

crosscast_status crosscast_checkpoint_read(crosscast_checkpoint* checkpoint, const char* name,
                                           crosscast_array** result, crosscast_error** error) {
  return produce(result, error, [&] {
    return value_of(checkpoint, "checkpoint").checkpoint.read(text_of(name, "name"));
  });
}

crosscast_status crosscast_save(const char* path, int32_t count, const char* const* names,
                                crosscast_array* const* arrays,
                                const crosscast_save_options* options, crosscast_error** error) {
  return guard(error, [&] {
    const crosscast_save_options given = options_of(options);
    formats::SaveOptions settings{.dtype = optional_dtype_numbered(given.dtype),
                                  .mode = mode_numbered(given.mode)};
    require_list(given.metadata_count, given.metadata_keys, "options.metadata_keys");
    require_list(given.metadata_count, given.metadata_values, "options.metadata_values");
    for (std::int32_t k = 0; k < given.metadata_count; ++k) {
      settings.metadata.emplace(text_of(given.metadata_keys[k], {"options.metadata_keys", k}),
                                text_of(given.metadata_values[k], {"options.metadata_values", k}));
    }
    require_list(count, names, "names");
    formats::NamedArrays named;
    for (const Array& array : values_of(count, arrays, "arrays")) {
      const auto k = static_cast<std::int32_t>(named.size());
      named.emplace_back(text_of(names[k], {"names", k}), array);
    }
    formats::save(text_of(path, "path"), named, settings);
  });
}
