#include "work/tensor_file.hpp"

#include <utility>

#include "io/output_file.hpp"
#include "work/convert_tensors.hpp"

namespace crosscast::formats {

TensorFile::TensorFile(const FileFormat& format, std::vector<OutputTensor> tensors,
                       std::size_t prefix_length, std::string_view metadata,
                       const std::filesystem::path& path)
    : format_(format), tensors_(std::move(tensors)) {
  entries_.reserve(tensors_.size());
  for (OutputTensor& tensor : tensors_) {
    const std::string_view name = std::string_view(tensor.source->name).substr(prefix_length);
    data_bytes_ += tensor.size_bytes();
    if (!tensor.encoder) {
      entries_.push_back({name, "", tensor.type, &tensor.source->shape, &tensor.offset});
      continue;
    }
    for (Encoder::Part& part : tensor.encoder->parts())
      entries_.push_back({name, part.suffix, part.type, &part.shape, &part.offset});
  }
  header_ = format.lay_out(entries_, metadata, path);
}

std::int64_t TensorFile::input_bytes() const {
  std::int64_t bytes = 0;
  for (const OutputTensor& tensor : tensors_)
    bytes += element_count(tensor.source->shape) > 0 ? tensor.source->size_bytes : 0;
  return bytes;
}

void TensorFile::write(const OutputPath& path, const Conversion& conversion, ProgressMeter& meter,
                       const std::function<void()>& check) const {
  OutputFile file(path, size());
  write_header(header_, file);
  meter.report();
  convert_tensors(tensors_, file, conversion, meter);
  check();
  if (format_.archive != nullptr)
    return format_.archive(entries_, *file.reader(), path, [&] { meter.report(); });
  file.flush();
  meter.report();
  file.commit();
}

}  // namespace crosscast::formats
