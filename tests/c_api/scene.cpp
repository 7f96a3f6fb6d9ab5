#include "scene.hpp"

namespace crosscast::testing {

crosscast_error_info info_of(crosscast_error* error) {
  crosscast_error_info info{sizeof info};
  if (crosscast_error_get_info(error, &info, nullptr) != CROSSCAST_OK) {
    throw std::logic_error("there is no error to describe");
  }
  return info;
}

void require_ok(crosscast_status status, crosscast_error* error) {
  if (status != CROSSCAST_OK) throw std::runtime_error(info_of(error).message);
}

std::string config_json(const std::vector<BackendConfig>& backends) {
  std::string json = R"({"backends": [{"name": "cpu", "required": true})";
  json += R"(, {"name": "acme", "required": true, "path": ")" KERNEL_PLUGIN R"("})";
  for (const BackendConfig& backend : backends) {
    json += R"(, {"name": ")" + backend.name + R"(", "path": ")" FORWARDING_PLUGIN;
    json += R"(", "required": true, "options": {"entry": )";
    json += std::to_string(reinterpret_cast<std::uintptr_t>(backend.entry));
    for (const auto& [name, value] : backend.options) {
      json.append(", \"").append(name).append("\": ").append(value);
    }
    json += "}}";
  }
  return json + "]}";
}

void Handles::release_all() {
  for (void* handle : all_) crosscast_release(handle);
  all_.clear();
}

Ints read_ints(crosscast_array* array) {
  Ints values{};
  crosscast_error* error = nullptr;
  const crosscast_status status =
      crosscast_array_read(array, XC_INT32, sizeof values, values.data(), nullptr, &error);
  require_ok(status, error);
  return values;
}

Scene::Scene(const FakeModel& model) : fake(model) {
  const crosscast_runtime_options options{.struct_size = sizeof options,
                                          .config_json = config.c_str()};
  runtime = handles.make<crosscast_runtime>(crosscast_runtime_create, &options);
  cpu = handles.make<crosscast_device>(crosscast_device_find, runtime, "cpu");
  device = handles.make<crosscast_device>(crosscast_device_find, runtime, "fake");
  host = handles.make<crosscast_array>(crosscast_array_wrap, cpu, ints.data(), XC_INT32, 1,
                                       shape.data(), nullptr, nullptr);
  there = on_device(ints);
  scratch = on_device(ints);
  stream = handles.make<crosscast_stream>(crosscast_stream_create, device);
  event = handles.make<crosscast_event>(crosscast_stream_record, stream);
  operand = handles.make<crosscast_expression>(crosscast_expression_array, there);
  literal = handles.make<crosscast_expression>(crosscast_expression_int, 2);
  const crosscast_cast_options lenient{.struct_size = sizeof lenient, .mode = XC_MODE_SATURATE};
  mask = handles.make<crosscast_expression>(crosscast_expression_cast, operand, XC_BOOL, &lenient);
  add = handles.make<crosscast_function>(
      crosscast_function_create, "int plus(int a, int b) { return a + b; }", 0, nullptr, nullptr);
  const crosscast_copy_options saturating{.struct_size = sizeof saturating,
                                          .mode = XC_MODE_SATURATE};
  const auto converted = [&](xc_dtype dtype) {
    return handles.make<crosscast_array>(crosscast_array_to, host, nullptr, dtype, &saturating);
  };
  floats = converted(XC_FLOAT32);
  pairs = converted(XC_COMPLEX64);
  nibbles = converted(XC_INT4);
  packed = handles.make<crosscast_array>(crosscast_pack, nibbles);
  quantized = handles.make<crosscast_quantized>(crosscast_quantize, floats, "int8", nullptr);
  checkpoint = handles.make<crosscast_checkpoint>(crosscast_load, device, saved.c_str(), nullptr);
  kernel = handles.make<crosscast_kernel>(crosscast_kernel_find, runtime, "acme.scale");

  crosscast_error* error = nullptr;
  crosscast_stream_wait(nullptr, &error);
  failure.reset(error);
}

crosscast_array* Scene::on_device(const Ints& values) {
  auto* array = handles.make<crosscast_array>(crosscast_array_create, device, XC_INT32, 1,
                                              shape.data(), nullptr);
  crosscast_error* error = nullptr;
  const crosscast_status status =
      crosscast_array_write(array, XC_INT32, sizeof values, values.data(), nullptr, &error);
  require_ok(status, error);
  return array;
}

}  // namespace crosscast::testing
