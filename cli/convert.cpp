#include <chrono>
#include <csignal>
#include <iomanip>
#include <iostream>
#include <sstream>

#include "byte_size.hpp"
#include "commands.hpp"
#include "crosscast/formats/convert_file.hpp"
#include "crosscast/formats/printable.hpp"
#include "deferred_signals.hpp"
#include "progress_bar.hpp"

namespace crosscast::cli {
namespace {

using Seconds = std::chrono::duration<double>;

formats::ConvertSummary convert_with_progress(const Runtime& runtime,
                                              const ConvertArguments& arguments,
                                              formats::ConvertOptions options) {
  // Passing the limit on a file's size is then an error like a full disk, rather than fatal.
  std::signal(SIGXFSZ, SIG_IGN);
  const DeferredSignals signals;
  ProgressBar bar;
  options.on_progress = [&](const formats::Progress& progress) {
    bar.update(progress);
    return !signals.is_pending();
  };
  return formats::convert_file(runtime, arguments.input, arguments.output, options);
}

std::string tensors(std::size_t count) {
  return std::to_string(count) + (count == 1 ? " tensor" : " tensors");
}

/// "converted 148 of 160 tensors to bfloat16 on cpu, 522.7 MiB -> 285.4 MiB in 0.21 s"
std::string describe(const formats::ConvertSummary& summary, const formats::ConvertOptions& options,
                     const Device& device, Seconds time) {
  const std::string all = tensors(summary.tensors);
  std::ostringstream line;
  if (options.quantize) {
    line << "quantised " << summary.quantized << " of " << all << " to " << *options.quantize
         << " on " << device.name();
  } else if (options.dtype && summary.converted > 0) {
    line << "converted " << summary.converted << " of " << all << " to " << *options.dtype << " on "
         << device.name();
    if (summary.dequantized > 0)
      line << ", " << summary.dequantized << " of them through their scales";
  } else {
    line << "copied " << all;
  }
  line << ", " << byte_size(summary.input_bytes) << " -> " << byte_size(summary.output_bytes)
       << " in " << std::fixed << std::setprecision(2) << time.count() << " s";
  return line.str();
}

/// `left 61 tensors (norms): "a", "b", "c" and 58 more`
std::string describe(const formats::LeftTensors& left) {
  return "left " + tensors(left.names.size()) + " (" + left.reason +
         "): " + detail::some_names(left.names);
}

}  // namespace

formats::ConvertOptions ConversionArguments::options(const Runtime& runtime) const {
  formats::ConvertOptions result{
      .only = only, .skip = skip, .raw = raw, .quantize = quantize, .group_size = group_size};
  if (rounding) result.rounding = parse_rounding(*rounding, seed);
  if (dtype) result.dtype = runtime.dtype(*dtype);
  if (input_dtype) result.input_dtype = runtime.dtype(*input_dtype);
  if (scales) result.scales = parse_scales(*scales);
  return result;
}

void run(const Runtime& runtime, const ConvertArguments& arguments) {
  formats::ConvertOptions options = arguments.conversion.options(runtime);
  options.mode = parse_mode(arguments.mode);
  const Device device =
      arguments.device ? runtime.device(*arguments.device) : runtime.default_device();
  options.device = device;

  const auto start = std::chrono::steady_clock::now();
  const formats::ConvertSummary summary = convert_with_progress(runtime, arguments, options);
  const Seconds time = std::chrono::steady_clock::now() - start;

  for (const std::string& warning : summary.warnings) {
    std::cerr << "crosscast: warning: " << warning << '\n';
  }
  for (const formats::LeftTensors& left : summary.left) std::cerr << describe(left) << '\n';
  std::cerr << formats::printable(arguments.output) << ": "
            << describe(summary, options, device, time) << '\n';
}

}  // namespace crosscast::cli
