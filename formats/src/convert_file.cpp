#include "crosscast/formats/convert_file.hpp"

#include <utility>

#include "convert_tensors.hpp"
#include "file_error.hpp"
#include "file_format.hpp"
#include "header.hpp"
#include "input_file.hpp"
#include "npy.hpp"
#include "output_file.hpp"
#include "output_path.hpp"
#include "safetensors.hpp"
#include "selection.hpp"

namespace crosscast::formats {
namespace {

Contents read_header(const InputFile& file, FileFormat format, std::optional<DType> input_dtype) {
  require_signature(file, format);
  if (format == FileFormat::npy) return read_npy_header(file, input_dtype);
  if (input_dtype) {
    fail(ErrorCode::invalid_argument, file.path(),
         "states the type of each tensor; " + option("input_dtype") +
             " is for .npy inputs, so leave it out");
  }
  return read_safetensors_header(file);
}

/// NumPy, too, reads only the first of several arrays that were saved to one open file.
void warn_of_unread_bytes(const InputFile& file, const Contents& contents,
                          std::vector<std::string>& warnings) {
  if (contents.tensors.empty()) return;
  const InputTensor& last = contents.tensors.back();
  if (const std::int64_t unread = file.size() - last.offset - last.size_bytes; unread > 0) {
    warnings.push_back(
        about(file.path(), "ignored the " + std::to_string(unread) + " bytes after its array"));
  }
}

}  // namespace

ConvertSummary convert_file(const Runtime& runtime, const std::filesystem::path& input,
                            const std::filesystem::path& output, const ConvertOptions& options) {
  const InputFile source(input);
  const OutputPath output_path = resolve_output(output);
  const FileFormat from = format_of(input);
  const FileFormat to = format_of(output);
  const Contents contents = read_header(source, from, options.input_dtype);
  auto [tensors, warnings] = select_tensors(contents.tensors, input, from, to, options);
  warn_of_unread_bytes(source, contents, warnings);
  if (output_path.is_link) {
    warnings.push_back(about(output, "is a symbolic link, so the file that was written is " +
                                         printable(output_path.target.native())));
  }
  const Device device = options.device ? *options.device : runtime.default_device();

  const Header header = to == FileFormat::npy
                            ? lay_out_npy(tensors.front())
                            : lay_out_safetensors(tensors, contents.metadata, output);
  ConvertSummary summary{.tensors = std::ssize(tensors),
                         .input_bytes = source.size(),
                         .output_bytes = header.size,
                         .warnings = std::move(warnings)};
  std::int64_t total = 0;
  for (const OutputTensor& tensor : tensors) {
    summary.converted += tensor.is_converted() ? 1 : 0;
    summary.output_bytes += tensor.size_bytes();
    total += tensor.source->size_bytes;
  }
  const auto report = [&](std::int64_t done) {
    if (options.on_progress && !options.on_progress({done, total})) {
      fail(ErrorCode::cancelled, output, "was not written: the conversion was cancelled");
    }
  };

  OutputFile destination(output_path, summary.output_bytes);
  write_header(header, destination);
  report(0);
  convert_tensors(tensors, source, destination, device,
                  {options.mode, options.rounding, from != FileFormat::npy}, report);
  source.require_unchanged();
  destination.flush();
  report(total);
  destination.commit();
  return summary;
}

}  // namespace crosscast::formats
