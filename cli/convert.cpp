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

/// "converted 148 of 160 tensors to bfloat16 on cpu, 522.7 MiB -> 285.4 MiB in 0.21 s"
std::string describe(const formats::ConvertSummary& summary, std::optional<DType> dtype,
                     const Device& device, Seconds time) {
  const char* const tensors = summary.tensors == 1 ? " tensor" : " tensors";
  std::ostringstream line;
  if (dtype && summary.converted > 0) {
    line << "converted " << summary.converted << " of " << summary.tensors << tensors << " to "
         << *dtype << " on " << device.name();
  } else {
    line << "copied " << summary.tensors << tensors;
  }
  line << ", " << byte_size(summary.input_bytes) << " -> " << byte_size(summary.output_bytes)
       << " in " << std::fixed << std::setprecision(2) << time.count() << " s";
  return line.str();
}

}  // namespace

void run(const Runtime& runtime, const ConvertArguments& arguments) {
  formats::ConvertOptions options{
      .mode = parse_mode(arguments.mode), .only = arguments.only, .skip = arguments.skip};
  if (arguments.rounding) options.rounding = parse_rounding(*arguments.rounding, arguments.seed);
  if (arguments.dtype) options.dtype = runtime.dtype(*arguments.dtype);
  if (arguments.input_dtype) options.input_dtype = runtime.dtype(*arguments.input_dtype);
  const Device device =
      arguments.device ? runtime.device(*arguments.device) : runtime.default_device();
  options.device = device;

  const auto start = std::chrono::steady_clock::now();
  const formats::ConvertSummary summary = convert_with_progress(runtime, arguments, options);
  const Seconds time = std::chrono::steady_clock::now() - start;

  for (const std::string& warning : summary.warnings) {
    std::cerr << "crosscast: warning: " << warning << '\n';
  }
  std::cerr << formats::printable(arguments.output) << ": "
            << describe(summary, options.dtype, device, time) << '\n';
}

}  // namespace crosscast::cli
