// What a program that calls the library sees. tests/cli checks the formats against other readers.
#include "crosscast/formats/convert_file.hpp"

#include <algorithm>
#include <cstdint>
#include <memory>
#include <numeric>
#include <stdexcept>
#include <string>
#include <thread>
#include <vector>

#include "crosscast/error.hpp"
#include "crosscast/formats/printable.hpp"
#include "crosscast/sdk/plugin.hpp"
#include "files.hpp"
#include "support/catch.hpp"
#include "support/temporary_directory.hpp"
#include "tiny_device.hpp"
#include "work/budget.hpp"

namespace crosscast::formats {
namespace {

namespace fs = std::filesystem;
namespace tiny_device = testing::tiny_device;
using testing::contents_of;

/// A .npy input, of float32 unless `descr` says what else their bytes are, and an output that
/// already exists.
struct Files {
  testing::TemporaryDirectory folder;
  fs::path input;
  fs::path output = folder.write("out.npy", "old");

  Files(const std::vector<float>& values, const std::string& shape, bool column_major = false,
        const std::string& descr = "<f4") {
    const std::string text = "{'descr':'" + descr + "','shape':(" + shape +
                             "),'fortran_order':" + (column_major ? "True}" : "False}");
    std::string bytes = "\x93NUMPY";
    bytes += {1, 0, static_cast<char>(text.size()), 0};
    bytes += text;
    bytes.append(reinterpret_cast<const char*>(values.data()), values.size() * sizeof(float));
    input = folder.write("in.npy", bytes);
  }

  ConvertSummary convert(const ConvertOptions& options, const Runtime& runtime = Runtime()) const {
    return convert_file(runtime, input, output, options);
  }

  /// Requires the conversion to fail, and to leave the folder as it was.
  template <class Exception = Error>
  Exception failure(const ConvertOptions& options, const Runtime& runtime = Runtime()) const {
    try {
      convert(options, runtime);
    } catch (const Exception& error) {
      CHECK(contents_of(output) == "old");
      CHECK(testing::files_in(folder.path()) == 2);
      return error;
    }
    throw std::logic_error("the conversion succeeded");
  }
};

TEST_CASE("a plugin's dtype may have any size, and any carrier") {
  const xc_plugin_init start = [](const xc_host* table, xc_sink* sink) {
    return sdk::initialize(table, sink, [](const sdk::Host& host) {
      host.register_plugin(std::make_unique<sdk::Plugin>());
      host.register_dtype({.name = "acme.odd", .bits = 24, .carrier = XC_INT64});
    });
  };
  const Runtime runtime(Config{.backends = {{{.name = "acme", .entry = start}}}});
  const DType odd = runtime.dtype("acme.odd");

  const Files files({1.1F, 2.2F, 3.3F}, "2,2", /*column_major=*/true, "|V3");
  files.convert({.input_dtype = odd}, runtime);
  const std::string in = contents_of(files.input).substr(fs::file_size(files.input) - 12);
  CHECK(contents_of(files.output).find("'<V3'") != std::string::npos);
  CHECK(contents_of(files.output).substr(128) ==
        in.substr(0, 3) + in.substr(6, 3) + in.substr(3, 3) + in.substr(9, 3));

  const Error error = Files({}, "0,", false, "longdouble").failure({.dtype = odd}, runtime);
  CHECK(std::string(error.what()).ends_with("convert it to int64 first"));
}

TEST_CASE("the summary counts tensors and bytes") {
  const Files files({1, 2, 3}, "3,");
  const ConvertSummary summary = files.convert({.dtype = int8});
  CHECK(summary.tensors == 1);
  CHECK(summary.converted == 1);
  CHECK(summary.input_bytes == std::ssize(contents_of(files.input)));
  CHECK(summary.output_bytes == 128 + 3);
  CHECK(summary.warnings.empty());
  CHECK(contents_of(files.output).substr(128) == "\1\2\3");
  CHECK(files.convert({.dtype = float32}).converted == 0);
}

TEST_CASE("progress rises from nothing to everything, on the caller's thread") {
  const Files files(std::vector<float>(5'000'000), "5000000,");
  const std::thread::id caller = std::this_thread::get_id();
  std::vector<std::int64_t> steps;
  files.convert({.dtype = float16, .on_progress = [&](const Progress& progress) {
                   CHECK(std::this_thread::get_id() == caller);
                   CHECK(progress.total == 20'000'000);
                   CHECK(contents_of(files.output) == "old");
                   steps.push_back(progress.done);
                   return true;
                 }});
  CHECK(steps.front() == 0);
  CHECK(steps.back() == 20'000'000);
  CHECK(std::is_sorted(steps.begin(), steps.end()));
}

TEST_CASE("the callback can stop a conversion at any point") {
  const Files files(std::vector<float>(5'000'000), "5000000,");
  const std::int64_t stop_at = GENERATE(0, 1, 20'000'000);

  const auto cancel = [&](const Progress& progress) { return progress.done < stop_at; };
  CHECK(files.failure({.on_progress = cancel}).code() == ErrorCode::cancelled);

  const auto interrupt = [&](const Progress& progress) {
    if (progress.done >= stop_at) throw std::range_error("interrupted");
    return true;
  };
  CHECK(files.failure<std::range_error>({.on_progress = interrupt}).what() ==
        std::string("interrupted"));
}

TEST_CASE("an input that shrinks or grows meanwhile is an error") {
  const Files files(std::vector<float>(1000), "1000,");
  const bool shrinks = GENERATE(true, false);
  const Error error = files.failure({.on_progress = [&](const Progress&) {
    fs::resize_file(files.input, shrinks ? 2000 : 9000);
    return true;
  }});
  CHECK(error.code() == ErrorCode::io);
  CHECK_THAT(error.what(), contains(shrinks ? "in.npy: shrank" : "in.npy: changed"));
}

TEST_CASE("a value that does not fit comes with its details") {
  const Files files({0, 1, 2, 3, 70144, 80000}, "2, 3");
  const auto error = files.failure<ConversionError>({.dtype = float16});
  CHECK(error.index() == Dims{1, 1});
  CHECK(error.value().as<float>() == 70144);
  CHECK(error.source_dtype() == float32);
  CHECK(error.destination_dtype() == float16);
  CHECK(error.mode() == Mode::checked);
}

TEST_CASE("a file larger than the device is converted on it, to the CPU's bits") {
  std::vector<float> values(std::size_t{37} * 41 * 13);
  std::iota(values.begin(), values.end(), 0.25F);
  const Files files(values, "37, 41, 13", GENERATE(false, true));
  const Runtime runtime = tiny_device::runtime();

  tiny_device::values_converted = 0;
  files.convert({.dtype = float16, .device = runtime.cpu()}, runtime);
  CHECK(tiny_device::values_converted == 0);
  const std::string expected = contents_of(files.output);

  files.convert({.dtype = float16}, runtime);
  CHECK(tiny_device::values_converted == std::ssize(values));
  CHECK(contents_of(files.output) == expected);
}

TEST_CASE("the failure is the first in row-major order, even if a later tile holds it") {
  constexpr std::size_t side = 100;
  std::vector<float> values(side * side);
  values[2 + 0 * side] = values[1 + 99 * side] = values[50 + 50 * side] = 1e9F;
  const Files files(values, "100, 100", true);
  const auto error = files.failure<ConversionError>({.dtype = float16}, tiny_device::runtime());
  CHECK(error.index() == Dims{1, 99});
}

TEST_CASE("the workers keep to the CPU backend's limit on threads") {
  const InputTensor input{.type = &element_type_of(float32), .shape = {1 << 28}};
  const std::vector<OutputTensor> tensors{{&input, input.type}};
  const auto workers = [&](const std::string& threads) {
    const BackendConfig cpu{.name = "cpu", .options = {{"threads", threads}}};
    return budget_for(tensors, Runtime(Config{.backends = {{cpu}}}).cpu()).workers;
  };
  CHECK(workers("1") == 1);
  CHECK(workers("2") == std::min(2, workers("0")));
}

TEST_CASE("names are made safe for a terminal") {
  CHECK(printable("plain, größer, 模型 🙂") == "plain, größer, 模型 🙂");
  CHECK(printable("\x1b[2J\n\x7f") == R"(\x1b[2J\x0a\x7f)");
  CHECK(printable("\u009b\u202e\u202c") == R"(\u009b\u202e\u202c)");
  CHECK(printable("\xff \xc0\xaf \xed\xa0\x80 \xe6\xa8") ==
        R"(\xff \xc0\xaf \xed\xa0\x80 \xe6\xa8)");
  CHECK(in_quotes("a\"b\\") == R"("a\"b\\")");
  CHECK(in_quotes(std::string(1000, 'x')) == '"' + std::string(200, 'x') + "\"...");
}

TEST_CASE("a program is advised of its own options, and not of the command line's") {
  const Files files({1e6F}, "1,");
  CHECK_THROWS_WITH(convert_file(Runtime(), files.input, files.output, {.dtype = float16}),
                    ::contains("use mode = saturate or dtype = bfloat16"));
}

}  // namespace
}  // namespace crosscast::formats
