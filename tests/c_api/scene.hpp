// What the C++ tests of the C API start from: a runtime with a fake device, and a handle of each
// kind.
#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <mutex>
#include <stdexcept>
#include <string>
#include <vector>

#include "crosscast/c_api.h"
#include "crosscast/detail/dlpack_structures.hpp"
#include "crosscast/formats/c_api.h"
#include "support/deferred_streams.hpp"
#include "support/fake_backend.hpp"
#include "support/temporary_directory.hpp"

namespace crosscast::testing {

crosscast_error_info info_of(crosscast_error* error);

/// Throws the message unless the status is CROSSCAST_OK.
void require_ok(crosscast_status status, crosscast_error* error);

/// The JSON of a config with these linked backends, kernel_plugin.c and the CPU, all required.
std::string config_json(const std::vector<BackendConfig>& backends);

/// Calls functions that give handles, and releases those in the order in which they were made.
class Handles {
 public:
  Handles() = default;
  Handles(const Handles&) = delete;
  Handles& operator=(const Handles&) = delete;
  ~Handles() { release_all(); }

  /// The arguments are those before the result.
  template <class Opaque, class Function, class... Arguments>
  Opaque* make(Function function, Arguments... arguments) {
    Opaque* result = nullptr;
    crosscast_error* error = nullptr;
    const crosscast_status status = function(arguments..., &result, &error);
    require_ok(status, error);
    all_.push_back(result);
    return result;
  }

  void release_all();

 private:
  std::vector<void*> all_;
};

using Ints = std::array<std::int32_t, 4>;

Ints read_ints(crosscast_array* array);

struct Scene {
  explicit Scene(const FakeModel& model = {.streams = true, .native = true});

  /// A new array on the fake device.
  crosscast_array* on_device(const Ints& values);

  FakeBackend fake;
  std::string config = config_json({fake.config()});

  // What the application owns.
  std::array<std::int64_t, 1> shape{4};
  Ints ints{3, 1, 2, 300};
  std::recursive_mutex queue_mutex;
  std::shared_ptr<DeferredQueue> queue = std::make_shared<DeferredQueue>(queue_mutex, 0);
  detail::dlpack::Legacy legacy_tensor{.tensor = {.data = ints.data(),
                                                  .device_type = detail::dlpack::cpu,
                                                  .rank = 1,
                                                  .bits = 32,
                                                  .lanes = 1,
                                                  .shape = shape.data()}};
  detail::dlpack::Versioned tensor{.tensor = legacy_tensor.tensor};

  TemporaryDirectory folder;
  std::string saved =
      folder.write("w.npy", std::string("\x93NUMPY\1\0\x31\0", 10) +
                                "{'descr':'|u1','fortran_order':False,'shape':()}\n7");
  std::string unsaved = folder.path() / "out.safetensors";
  const char* tensor_name = "w";

  Handles handles;
  crosscast_runtime* runtime;
  crosscast_device* cpu;
  crosscast_device* device;
  crosscast_array* host;   ///< Over `ints`.
  crosscast_array* there;  ///< The same values, on the device.
  crosscast_stream* stream;
  crosscast_event* event;
  crosscast_expression* operand;  ///< Of `there`.
  crosscast_expression* literal;
  crosscast_expression* mask;  ///< `operand` as bools.
  crosscast_function* add;
  crosscast_kernel* kernel;
  // The values of `host`, saturated.
  crosscast_array* floats;
  crosscast_array* pairs;  ///< As complex64.
  crosscast_array* nibbles;
  crosscast_array* packed;  ///< Of `nibbles`.
  crosscast_quantized* quantized;
  crosscast_checkpoint* checkpoint;
  crosscast_array* scratch;  ///< On the device, for any call to write.
  std::unique_ptr<crosscast_error, decltype(&crosscast_release)> failure{nullptr,
                                                                         crosscast_release};
};

}  // namespace crosscast::testing
