// Whichever allocation fails, no file stays open, and the output is whole or absent.
#include <filesystem>
#include <iterator>
#include <string>

#include "crosscast/crosscast.hpp"
#include "crosscast/formats/checkpoint.hpp"
#include "crosscast/formats/detail/reports.hpp"
#include "each_allocation.hpp"
#include "support/catch.hpp"
#include "support/temporary_directory.hpp"

namespace fs = std::filesystem;
namespace xc = crosscast;
namespace formats = xc::formats;
using namespace xc::testing;

namespace {

std::ptrdiff_t count_entries(const fs::path& folder) {
  return std::distance(fs::directory_iterator(folder), {});
}

struct Files {
  /// `work` writes to the path that it is given, or to none.
  int fail_each(const std::function<void()>& work, const fs::path& output = {}) const {
    const std::ptrdiff_t descriptors = count_entries("/proc/self/fd");
    return fail_each_allocation(work, [&](bool has_failed) {
      if (count_entries("/proc/self/fd") != descriptors) throw std::logic_error("a file is open");
      if (count_entries(outputs.path()) != (has_failed || output.empty() ? 0 : 1)) {
        throw std::logic_error("the output is neither whole nor absent");
      }
      if (!output.empty()) fs::remove_all(output);
    });
  }

  int fail_conversion(const fs::path& input, const std::string& output_name,
                      const formats::ConvertOptions& options) const {
    const fs::path output = outputs.path() / output_name;
    return fail_each([&] { formats::convert_file(runtime, input, output, options); }, output);
  }

  /// A folder with two shards, an index and a config.
  fs::path write_model() const {
    const xc::Array weights = xc::evaluate(xc::random_normal(runtime.cpu(), {2, 32}, 1));
    formats::save(inputs.path() / "1.safetensors", {{"layers.0.up.weight", weights}});
    formats::save(inputs.path() / "2.safetensors", {{"norm.weight", weights[0]}});
    inputs.write("model.safetensors.index.json", R"({"metadata": {"total_size": 384}, "weight_map":
        {"layers.0.up.weight": "1.safetensors", "norm.weight": "2.safetensors"}})");
    inputs.write("config.json", R"({"dtype": "float32", "architectures": ["Small"]})");
    return inputs.path() / "";  // As a shell completes it.
  }

  xc::Runtime runtime{xc::Config{.backends = {{{.name = "gguf"}}}}};
  TemporaryDirectory inputs;
  TemporaryDirectory outputs;
};

}  // namespace

TEST_CASE_METHOD(Files, "memory may run out while a file of any format is read", "[.files]") {
  const std::string format = GENERATE("npz", "safetensors", "gguf", "pytorch");
  int failures = 0;
  for (const fs::path& sample : fs::directory_iterator(fs::path(SAMPLES) / format)) {
    CAPTURE(sample);
    const fs::path file = inputs.path() / (format == "pytorch" ? "in.pt" : "in." + format);
    fs::copy_file(sample, file, fs::copy_options::overwrite_existing);
    failures += fail_each([&] {
      const formats::Checkpoint checkpoint = formats::load(runtime, file, {.dtype = xc::bfloat16});
      checkpoint.metadata();
      for (const std::string& name : checkpoint.names()) checkpoint.read(name);
    });
  }
  CHECK(failures > 100);
}

TEST_CASE_METHOD(Files, "memory may run out while a file is saved", "[.files]") {
  const fs::path output = outputs.path() / GENERATE("a.npy", "a.npz", "a.safetensors");
  CAPTURE(output);
  const formats::NamedArrays arrays{{"a", xc::zeros(runtime.cpu(), {2, 3}, xc::int8).transpose()}};
  CHECK(fail_each([&] { formats::save(output, arrays); }, output) > 20);
}

TEST_CASE_METHOD(Files, "memory may run out while a model is converted or measured", "[.files]") {
  const fs::path model = write_model();
  const formats::ConvertOptions quantize{.quantize = "nvfp4"};
  CHECK(fail_conversion(model, "small/", quantize) > 100);
  CHECK(fail_conversion(model, "small.safetensors", quantize) > 100);

  const TemporaryDirectory other;
  const fs::path small = other.path() / "small";
  REQUIRE(formats::convert_file(runtime, model, small, quantize).quantized == 1);
  CHECK(fail_conversion(small, "large", {.dtype = xc::bfloat16}) > 100);
  CHECK(fail_each([&] { xc::detail::inspect(runtime, model, quantize, true); }) > 100);
  CHECK(fail_each([&] { xc::detail::diff(runtime, model, small, {}, true); }) > 100);
}
