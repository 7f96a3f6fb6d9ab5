#include <algorithm>
#include <chrono>
#include <csignal>
#include <iomanip>
#include <iostream>
#include <sstream>

#include "byte_size.hpp"
#include "commands.hpp"
#include "crosscast/formats/detail/worded_conversion.hpp"
#include "crosscast/formats/printable.hpp"
#include "crosscast/sdk/detail/text.hpp"
#include "deferred_signals.hpp"
#include "progress_bar.hpp"
#include "warning.hpp"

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
  return detail::convert_for(&detail::Wording::command, runtime, arguments.input, arguments.output,
                             options);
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

bool is_scheme(const std::string& name) {
  return std::ranges::count(scheme_names(), sdk::detail::lower_case(name)) > 0;
}

// The next two are for a name that was given to the other option.

DType dtype_named(const Runtime& runtime, const std::string& name) try {
  return runtime.dtype(name);
} catch (const Error&) {
  if (!is_scheme(name)) throw;
  throw Error(ErrorCode::invalid_argument,
              name + " is a scheme, with scales, and not a dtype; use --quantize " + name);
}

void refuse_dtype_as_scheme(const std::string& name) {
  if (is_scheme(name)) return;
  try {
    parse_dtype(name);
  } catch (const Error&) {
    return;  // The conversion reports it, with the schemes that there are.
  }
  std::string message =
      name + " is a dtype, and not a scheme; use --dtype " + name + ", or one of the schemes";
  for (const std::string& scheme : scheme_names()) message.append(" ").append(scheme);
  throw Error(ErrorCode::invalid_argument, message);
}

}  // namespace

formats::ConvertOptions ConversionArguments::options(const Runtime& runtime) const {
  formats::ConvertOptions result{
      .only = only, .skip = skip, .raw = raw, .quantize = quantize, .group_size = group_size};
  if (rounding) result.rounding = parse_rounding(*rounding, seed);
  if (dtype) result.dtype = dtype_named(runtime, *dtype);
  if (quantize) refuse_dtype_as_scheme(*quantize);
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

  for (const std::string& warning : summary.warnings) warn(warning);
  for (const formats::LeftTensors& left : summary.left) std::cerr << describe(left) << '\n';
  std::cerr << formats::printable(arguments.output) << ": "
            << describe(summary, options, device, time) << '\n';
}

}  // namespace crosscast::cli
