// Runtimes, and their devices and dtypes.
#include <memory>
#include <string>
#include <vector>

#include "c_api/release_callback.hpp"
#include "crosscast/detail/c_api/errors.hpp"

using namespace crosscast;
using namespace crosscast::c_api;

namespace {

Config read_config(const crosscast_runtime_options& options) {
  if (options.config_json == nullptr) {
    if (options.base_directory != nullptr) {
      throw BadArgument("options.base_directory",
                        "is only for config_json; a file's relative paths start at its folder");
    }
    return options.config_file != nullptr ? Config::load(options.config_file)
                                          : Config::from_environment();
  }
  if (options.config_file != nullptr) {
    throw BadArgument("options", "has both config_file and config_json; give one");
  }
  Config config = Config::parse(options.config_json);
  config.base_directory = text_or_empty(options.base_directory);
  return config;
}

}  // namespace

// The text is a literal, so it ends in a NUL.
const char* crosscast_version() {
  return version().data();  // NOLINT(bugprone-suspicious-stringview-data-usage)
}

crosscast_status crosscast_runtime_create(const crosscast_runtime_options* options,
                                          crosscast_runtime** result, crosscast_error** error) {
  return produce(result, error, [&] {
    const crosscast_runtime_options given = options_of(options);
    if (given.release != nullptr && given.log == nullptr) {
      throw BadArgument("options.release", "is for the context of a log, and there is no log");
    }
    Config config = read_config(given);
    const auto owner = std::make_shared<ReleaseCallback>();
    if (given.log != nullptr) {
      config.log = [owner, log = given.log, context = given.context](LogLevel level,
                                                                     std::string_view message) {
        log(context, static_cast<xc_log_level>(level), std::string(message).c_str());
      };
    }
    Runtime runtime(config);
    owner->arm(given.release, given.context);
    return runtime;
  });
}

crosscast_status crosscast_runtime_release_idle_memory(crosscast_runtime* runtime,
                                                       crosscast_error** error) {
  return guard(error, [&] { value_of(runtime, "runtime").release_idle_memory(); });
}

crosscast_status crosscast_device_find(crosscast_runtime* runtime, const char* name,
                                       crosscast_device** result, crosscast_error** error) {
  return produce(result, error, [&] {
    const Runtime& owner = value_of(runtime, "runtime");
    return name != nullptr ? owner.device(name) : owner.default_device();
  });
}

crosscast_status crosscast_device_count(crosscast_runtime* runtime, int32_t* result,
                                        crosscast_error** error) {
  return guard(error, [&] {
    std::int32_t& count = place_of(result, "result");
    count = static_cast<std::int32_t>(value_of(runtime, "runtime").devices().size());
  });
}

crosscast_status crosscast_device_at(crosscast_runtime* runtime, int32_t number,
                                     crosscast_device** result, crosscast_error** error) {
  return produce(result, error, [&] {
    const std::vector<Device> devices = value_of(runtime, "runtime").devices();
    if (number < 0 || number >= std::ssize(devices)) {
      throw BadArgument("number", "is " + std::to_string(number) + ", but the runtime's " +
                                      std::to_string(devices.size()) + " devices count from 0");
    }
    return devices[number];
  });
}

crosscast_status crosscast_device_get_info(crosscast_device* device, crosscast_device_info* info,
                                           crosscast_error** error) {
  return guard(error, [&] {
    const DescribedDevice& described = value_of(device, "device");
    const DeviceInfo& facts = described.device.info();
    write_info(info, {.name = facts.name.c_str(),
                      .backend = facts.backend.c_str(),
                      .description = facts.description.c_str(),
                      .features = described.features.c_str(),
                      .containers = described.containers.c_str(),
                      .memory = facts.memory,
                      .max_allocation = facts.max_allocation,
                      .flags = facts.is_accelerator ? unsigned{XC_DEVICE_ACCELERATOR} : 0U});
  });
}

crosscast_status crosscast_dtype_find(crosscast_runtime* runtime, const char* name,
                                      xc_dtype* result, crosscast_error** error) {
  return guard(error, [&] {
    xc_dtype& dtype = place_of(result, "result");
    dtype = value_of(runtime, "runtime").dtype(text_of(name, "name")).id();
  });
}

crosscast_status crosscast_dtype_get_info(xc_dtype dtype, crosscast_dtype_info* info,
                                          crosscast_error** error) {
  return guard(error, [&] {
    const DType described = dtype_numbered(dtype);
    // A name is a whole literal, or a whole string that is never freed, so it ends in a NUL.
    const char* name = described.name().data();
    write_info(info, {.name = name,
                      .size = static_cast<std::int32_t>(described.size()),
                      .alignment = described.alignment(),
                      .bits = described.bits(),
                      .lanes = described.lanes(),
                      .kind = static_cast<xc_dtype_kind>(described.kind()),
                      .carrier = described.carrier().id()});
  });
}
