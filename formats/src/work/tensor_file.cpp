#include "work/tensor_file.hpp"

#include <utility>

#include "files/elements.hpp"
#include "io/file_error.hpp"
#include "io/output_file.hpp"
#include "model/quantization.hpp"
#include "work/convert_tensors.hpp"

namespace crosscast::formats {
namespace {

[[noreturn]] void refuse(const OutputTensor& tensor, const Wording& cause) {
  fail(ErrorCode::invalid_argument, tensor.source->source->path(), cause);
}

void require_safetensors_type(const OutputTensor& tensor) {
  const ElementType& type = *tensor.type;
  if (!type.safetensors_name.empty()) return;
  if (type.is_from_plugin()) {
    refuse(tensor,
           "safetensors cannot hold " + std::string(type.name) +
               ", which is a plugin's dtype; write a .npy file, or choose a built-in type with " +
               option("dtype"));
  }
  if (type.dtype == int4 && tensor.source->type->is_ordinary_float()) {
    refuse(tensor, "safetensors cannot hold int4; for weights of 4 bits with scales, use " +
                       option("quantize", "int4") + ", or write a .npy file");
  }
  const Wording remedy =
      type.is_convertible()
          ? "choose a type with " + option("dtype") +
                (type.npy_kind == ElementType::npy_raw ? ", or write a .npy file" : "")
          : "write a .npy file";
  refuse(tensor, label(*tensor.source) + " is " + std::string(type.name) +
                     ", which safetensors cannot hold; " + remedy);
}

void require_packable(const OutputTensor& tensor) {
  const InputTensor& source = *tensor.source;
  const std::string subject =
      "safetensors packs " + std::string(tensor.type->name) + ", so " + label(source);
  if (const std::int64_t count = element_count(source.shape);
      count % 8 * tensor.type->bits % 8 != 0) {
    refuse(tensor, subject + " must fill whole bytes, which its " + std::to_string(count) +
                       " elements do not; write a .npy file");
  }
  if (needs_transposing(source))
    refuse(tensor,
           subject +
               " must be in row-major order; convert it to a .npy file first, which reorders it");
}

}  // namespace

void fit_to_format(const Device& cpu, std::span<OutputTensor> tensors, const FileFormat& format,
                   bool is_raw) {
  for (OutputTensor& tensor : tensors) {
    const InputTensor& source = *tensor.source;
    if (source.quantization != nullptr) require_decodable(cpu, source);
    if (source.block_type != nullptr && !is_raw) {
      refuse(tensor, label(source) + " is " + std::string(source.block_type->name) +
                         ", which only GGUF can hold; dequantise it with " +
                         option("dtype", "bfloat16") + ", or copy its bytes with " + raw_option());
    }
    tensor.type = &as_stored_in(*tensor.type, format.has_numpy_types);
    if (!format.has_numpy_types) require_safetensors_type(tensor);
    if (tensor.type->is_packed() && tensor.type != source.type) require_packable(tensor);
  }
}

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
