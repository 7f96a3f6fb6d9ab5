// A program written against release 0.2.0. It exits with the number of its checks that fail.
//
// usage: program STORED_FOLDER [CONFIG]     The config names this release's plugin.
#include <crosscast/crosscast.hpp>
#include <crosscast/formats/checkpoint.hpp>
#include <crosscast/formats/convert_file.hpp>
#include <filesystem>
#include <iostream>
#include <vector>

namespace xc = crosscast;
namespace fs = std::filesystem;

namespace {

int failures = 0;

void check(bool holds, const char* subject) {
  if (!holds) std::cerr << "No longer so: " << subject << '\n';
  failures += holds ? 0 : 1;
}

bool has(const xc::Array& array, const std::vector<double>& values) {
  return array.to_vector<double>() == values;
}

void compute(const xc::Device& device) {
  const xc::Array x = xc::from_values(device, {{3.0F, 1.0F, 2.5F}, {1.0F, 7.0F, -0.5F}});
  check(has(xc::sum_along(x, {0}), {4, 8, 2}) && has(xc::argmax_along(x, {1}), {0, 1}),
        "reductions along axes");
  check(has(xc::inclusive_scan_along(x, -1), {3, 4, 6.5, 1, 8, 7.5}), "scans along an axis");
  check(has(xc::argsort(x, -1, {.descending = true}), {0, 2, 1, 1, 0, 2}), "argsort");
  check(has(xc::take(x[1], xc::from_values(device, {-1, 0})), {-0.5, 1}) &&
            has(xc::take_where(x, x > 2), {3, 2.5, 7}),
        "indexing");

  const xc::Array whole = xc::empty_like(x, xc::int4);
  xc::copy_rounded(x, whole, xc::Rounding::up);
  check(has(xc::pack(whole), {0x13, 0x13, 0x07}), "rounding and packing");
  const xc::QuantizedArray q = xc::quantize(xc::from_values(device, {{0.5F, -7.5F, 30.0F, 4.0F}}),
                                            "int4", {.group_size = 2});
  check(has(q.scales(), {1, 4}) && has(xc::dequantize(q), {0, -8, 28, 4}), "quantising");

  check(has(xc::evaluate(xc::random_uniform(device, {3}, 2)),
            {0.06426072120666504, 0.448652982711792, 0.4752974510192871}),
        "the first random values");
}

void use_files(const xc::Runtime& runtime, const fs::path& stored) {
  const xc::formats::Checkpoint model =
      xc::formats::load(runtime, stored / "nvfp4", {.dtype = xc::float32});
  const xc::Array weights = model.read("layers.0.up_proj.weight");
  const xc::Array expected = xc::formats::load(runtime, stored / "decoded.npz").read("nvfp4");
  check(weights.to_vector<float>() == expected.to_vector<float>(), "a quantised folder");

  const fs::path folder = "frozen-" + runtime.default_device().info().backend;
  fs::remove_all(folder);
  fs::create_directory(folder);
  xc::formats::save(folder / "a.safetensors", {{"a.weight", weights}},
                    {.metadata = {{"step", "1"}}, .dtype = xc::bfloat16});
  const xc::formats::ConvertSummary summary =
      xc::formats::convert_file(runtime, folder / "a.safetensors", folder / "b.safetensors",
                                {.quantize = "fp8", .scales = xc::Scales::amax});
  check(summary.quantized == 1 &&
            xc::formats::load(runtime, folder / "b.safetensors").metadata().at("step") == "1",
        "saving and converting");
}

void use_plugin(const xc::Runtime& runtime) {
  const xc::Device device = runtime.default_device();
  check(device.name() == "second:0" && device.info().description == "From 0.2.0", "the config");
  const xc::Array numbers = xc::from_values(device, {1, 2, 3}, xc::int32);
  const xc::Array same = xc::empty_like(numbers);
  check(!xc::ExpressionPlan({{same, numbers * 2}}).is_staged() &&
            !xc::Plan(numbers, xc::empty_like(numbers, xc::float16)).is_staged(),
        "the kit's kernels");
  xc::Kernel(runtime, "second.same").call({numbers}, {same});
  check(has(same, {1, 2, 3}), "a named kernel");
  const xc::QuantizedArray blocks("second.nibbles",
                                  xc::from_values<std::uint8_t>(runtime.cpu(), {0x21}));
  check(has(xc::dequantize(blocks), {1, 2}), "a block encoding");
}

}  // namespace

int main(int count, char** arguments) {
  const xc::Runtime runtime =
      count > 2 ? xc::Runtime::from_config(arguments[2]) : xc::Runtime(xc::Config());
  compute(runtime.default_device());
  use_files(runtime, arguments[1]);
  if (count > 2) use_plugin(runtime);
  return failures;
}
